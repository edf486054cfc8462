"""What both classifiers promise, as scikit-learn estimators and on awkward tables."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from cnm_bn.cnm.classifier import CNMClassifier
from cnm_bn.cnm.sparse_classifier import SparseCNMClassifier
from cnm_bn.loading import load
from cnm_bn.plots.explanation import plot_explanation
from cnm_bn.plots.rules import plot_rules

both = pytest.mark.parametrize("make", [CNMClassifier, SparseCNMClassifier])


@pytest.fixture
def clinic():
    rng, n = np.random.default_rng(0), 120
    X = pd.DataFrame(
        {
            "patient": np.arange(n),
            "age": np.tile(np.arange(18, 58), 3),
            "smoker": rng.random(n) < 0.5,
            "ward": rng.integers(1, 4, n),
            "fee": rng.choice(["$5 to $10", "=1+1", None], n),
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, n), "D"),
            "constant": 1,
            "empty": np.nan,
        }
    )
    return X, np.where(X.age > 37, "ill", "well")


@parametrize_with_checks([CNMClassifier(), SparseCNMClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@both
def test_numbers_are_cut_and_identifiers_ignored(make, clinic):
    X, y = clinic
    model = make().fit(X, y)
    assert model.ignored_columns_ == ("patient",)
    assert {"age > 37.5", "age <= 37.5"} & set(model.rules().rule)
    assert model.predict(X.head(2).assign(age=[37.4, 200])).tolist() == ["well", "ill"]


@both
def test_columns_match_by_name_or_else_by_position(make, clinic):
    X, y = clinic
    model = make().fit(X, y)
    expected = model.predict_proba(X)
    shuffled = X.iloc[:, ::-1].drop(columns="patient").assign(extra=0)
    for same in (shuffled, X.to_numpy(), X.to_dict("records"), X.astype({"age": str})):
        assert np.array_equal(model.predict_proba(same), expected)
    with pytest.raises(ValueError, match="no column 'age'"):
        model.predict(X.drop(columns="age"))


@both
def test_blank_and_unseen_values_fire_nothing(make, clinic):
    X, y = clinic
    model = make().fit(X, y)
    strangers = pd.DataFrame([[value] * 8 for value in (None, "", "new")], columns=X.columns)
    probabilities = model.predict_proba(strangers)
    assert np.allclose(probabilities, probabilities[0]) and np.allclose(probabilities.sum(1), 1)
    assert (model.explain(strangers).rule == "no rule fired").sum() == 3


@both
@pytest.mark.parametrize("labels", [(False, True), (7, 3), (1.0, 2.0), ("a", "b"), (1, "one")])
def test_labels_come_back_as_given_and_survive_saving(make, labels, clinic, tmp_path):
    X, _ = clinic
    y = [labels[old] for old in X.age > 37]
    model = make(max_order=1).fit(X, y)
    model.save(tmp_path / "model.json")
    for copy in (model, load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert [(type(v), v) for v in copy.predict(X).tolist()] == [(type(v), v) for v in y]
        pd.testing.assert_frame_equal(copy.explain(X), model.explain(X))
        pd.testing.assert_frame_equal(copy.rules(), model.rules())
    assert model.score(X, y) == 1


@both
def test_weights_are_repeats(make, clinic):
    X, y = clinic
    X, y = X.drop(columns="patient"), np.where(X.smoker & (X.ward > 1), "odd", y)
    weights = np.random.default_rng(1).integers(0, 4, len(X))
    repeated = make().fit(X.loc[X.index.repeat(weights)], y.repeat(weights))
    weighted = make().fit(X, y, sample_weight=weights)
    assert np.allclose(weighted.predict_proba(X), repeated.predict_proba(X))


@both
def test_pipeline_and_grid_search(make, clinic):
    X, y = clinic
    pipeline = make_pipeline(SimpleImputer(), make())
    grid = {f"{make.__name__.lower()}__max_order": [1, 2]}
    assert GridSearchCV(pipeline, grid, cv=2).fit(X[["age", "ward"]], y).best_score_ > 0.9


@both
@pytest.mark.parametrize("columns", [["constant"], ["empty"], ["name"]])
def test_a_table_with_nothing_to_learn_gives_the_commonest_class(make, columns, clinic):
    X = clinic[0].assign(name=[f"person {k}" for k in range(120)])[columns]
    model = make().fit(X, ["a"] * 30 + ["b"] * 90)
    assert set(model.predict(X)) == set(model.explain(X).prediction) == {"b"}
    assert plot_rules(model)._repr_png_() and plot_explanation(model, X)._repr_png_()


@both
def test_a_refused_fit_names_the_fault_and_keeps_the_old_model(make, clinic):
    X, y = clinic
    with pytest.raises(NotFittedError):
        make().rules()
    model = make().fit(X, y)
    faults = {
        "120 rows but y has 119": (X, y[1:]),
        "X is empty": (X.head(0), y[:0]),
        "y is blank": (X, [None, *y[1:]]),
        "continuous": (X, X.age / 7),
        "sample_weight": (X, y, -np.ones(120)),
    }
    for message, arguments in faults.items():
        with pytest.raises(ValueError, match=message):
            model.fit(*arguments)
    assert model.score(X, y) == 1


@both
def test_pictures_and_rule_files_keep_text_as_text(make, tmp_path):
    X, y = pd.DataFrame({"=fee": ["$5 to $10", "free"] * 20}), ["$a$", "$b$"] * 20
    model = make().fit(X, y)
    texts = [
        text.get_text()
        for picture in (
            plot_explanation(model, X),
            plot_explanation(model, X.iloc[1]),
            plot_rules(model),
        )
        for text in (
            *picture.axes[0].get_yticklabels(),
            *picture.axes[0].texts,
            picture.axes[0].title,
        )
    ]
    assert r"Prediction: \$a\$" in " ".join(texts) and "$" not in "".join(texts).replace(
        r"\$", ""
    )
    model.save_rules(tmp_path / "rules.csv")
    assert pd.read_csv(tmp_path / "rules.csv").rule.tolist() == [
        f"'{r}" for r in model.rules().rule
    ]
