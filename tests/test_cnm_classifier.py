"""The fast classifiers, against the case-by-case algorithms and PyFIM."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

from cnm_bn import datasets
from cnm_bn.cnm import counting, matching, tallying
from cnm_bn.cnm.backpropagation import backpropagate
from cnm_bn.cnm.classifier import CNMClassifier
from cnm_bn.cnm.contingency import generate
from cnm_bn.cnm.fuzzy import Trapezoid, grade
from cnm_bn.cnm.fuzzy_classifier import FuzzyCNMClassifier
from cnm_bn.cnm.network import activation, list_cases
from cnm_bn.cnm.penalty import punish
from cnm_bn.cnm.pruning import beliefs, prune, weights
from cnm_bn.cnm.thresholds import threshold_curve
from cnm_bn.data.limits import LimitError, limits
from cnm_bn.loading import load
from tests.tables_cnm import tables

TEXTBOOK = {
    "backpropagation": backpropagate,
    "contingency": lambda cases, order: punish(generate(cases, order)),
}
methods, orders = st.sampled_from(list(TEXTBOOK)), st.integers(1, 5)
thresholds = st.sampled_from([-np.inf, -1, 0, 0.5, 1, 3])


def split(table):
    return table.iloc[:, :-1], table.iloc[:, -1]


def reloaded(model, path):
    model.save(path)
    return load(path)


@given(tables(80), orders, thresholds, methods)
def test_same_network_and_beliefs_as_the_textbook(table, order, threshold, method):
    cases = list_cases(*table)
    network = prune(TEXTBOOK[method](cases, order), threshold)
    model = CNMClassifier(order, threshold, method).fit(*table)
    assert model.to_network() == network
    assert {(r.conditions, r.label): r.weight for r in model.rules().itertuples()} == weights(
        network
    )
    expected = [beliefs(network, case.evidence) for case in cases[:8]]
    assert model.beliefs(table[0][:8]).to_dict("records") == expected


@given(tables(200), orders, st.tuples(st.floats(0, 1), st.floats(0, 1)), st.booleans())
def test_every_plan_and_block_size_counts_alike(table, order, shares, weighted):
    X, y = table
    copies = np.arange(len(y)) % 3 + 1 if weighted else np.ones(len(y), int)
    repeated = list_cases(X.loc[X.index.repeat(copies)], np.repeat(y, copies))

    def plan(job):
        return sorted(round(share * len(job.rarest_first)) for share in shares)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "plan", plan)
        patch.setattr(counting, "_BLOCK", 40)
        patch.setattr(tallying, "_BLOCK", 20)
        model = CNMClassifier(order, -np.inf).fit(X, y, copies if weighted else None)
    assert model.to_network() == punish(generate(repeated, order))


def test_counts_match_pyfim(public_data):
    fim = pytest.importorskip("fim")
    X, y = split(pd.read_csv(public_data / "tables" / "house-votes.csv"))
    rules = CNMClassifier(3, -np.inf).fit(X, y).rules()
    for label, own in rules.groupby("label"):
        baskets = [list(row.dropna().items()) for _, row in X[y == label].iterrows()]
        mined = {frozenset(s): n for s, n in fim.eclat(baskets, supp=-1, zmax=3)}
        assert (
            dict(zip(map(frozenset, own["conditions"]), (own["support"] * len(y)).round()))
            == mined
        )


def test_many_inputs_classes_and_long_rules():
    """More than 127 inputs and classes, and keys beyond 64 bits."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice([f"v{k}" for k in range(20)], (135, 9)))
    y = np.arange(135) % 130
    model = CNMClassifier(9, -np.inf).fit(X, y)
    chunked = CNMClassifier(9, -np.inf).partial_fit(X[:70], y[:70]).partial_fit(X[70:], y[70:])
    assert chunked.to_network() == model.to_network()
    assert (
        model.to_network().accumulators.keys()
        == generate(list_cases(X, y), 9).accumulators.keys()
    )
    assert model.score(X, y) == 1


@given(tables(60), thresholds)
def test_explain_lists_exactly_what_fired(table, threshold):
    model, cases = CNMClassifier(threshold=threshold).fit(*table), list_cases(*table)
    why, strengths = model.explain(table[0]), weights(model.to_network())
    expected = {
        (k, *neuron, weight)
        for k, case in enumerate(cases)
        for neuron, weight in strengths.items()
        if activation(neuron.conditions, case.evidence)
    }
    fired = why[why["rule"] != "no rule fired"]
    assert (
        set(zip(fired["case"], fired["conditions"], fired["label"], fired["contribution"]))
        == expected
    )
    assert set(why["case"]) == set(range(len(cases)))


def test_prediction_in_batches_and_blocks(monkeypatch):
    X, y = split(datasets.tic_tac_toe())
    model = CNMClassifier(4, min_confidence=0.9).fit(X, y)
    rows = np.random.default_rng(0).integers(len(X), size=40_000)
    expected = np.zeros((len(X), 2))
    flags = {(name, v): (X[name] == v).to_numpy() for name in X for v in X[name].unique()}
    for rule in model.rules().itertuples():
        fires, k = np.all([flags[c] for c in rule.conditions], axis=0), int(rule.label == "yes")
        expected[:, k] = np.maximum(expected[:, k], rule.weight * fires)
    monkeypatch.setattr(matching, "_BLOCK", 2048)
    assert (model.beliefs(X.iloc[rows]).to_numpy() == expected[rows]).all()


def test_silence_and_ties_go_to_the_commoner_class():
    X = {"a": ["x", None, None, None], "b": [None, "y", None, None]}
    model = CNMClassifier().fit(X, ["few", "many", "many", "many"])
    new = {"a": ["x", "x", "new", None], "b": [None, "y", None, None]}
    assert model.predict(new).tolist() == ["few", "many", "many", "many"]
    assert model.predict_proba(new)[2] == pytest.approx([0.25, 0.75])
    assert model.explain(new)["rule"].tolist()[-2:] == ["no rule fired"] * 2


@given(
    tables(60), st.sampled_from([0, 0.05, 0.2]), st.sampled_from([0, 0.5, 2 / 3, 1]), methods
)
def test_support_and_confidence_are_floors(table, support, confidence, method):
    every = CNMClassifier(2, -np.inf, method).fit(*table).rules().drop(columns="weight")
    model = CNMClassifier(2, -np.inf, method, min_support=support, min_confidence=confidence)
    expected = every[(every["support"] >= support) & (every["confidence"] >= confidence)]
    assert (
        model.fit(*table).rules().drop(columns="weight").values.tolist()
        == expected.values.tolist()
    )


@given(tables(60), thresholds)
def test_redundant_rules_by_definition(table, threshold):
    full = CNMClassifier(4, threshold).fit(*table)
    every = [(set(c), label, a) for (c, label), a in full.to_network().accumulators.items()]
    expected = [
        r for r in every if not any(c < r[0] and k == r[1] and a >= r[2] for c, k, a in every)
    ]
    short = CNMClassifier(4, threshold, drop_redundant=True).fit(*table)
    assert [(set(c), k, a) for (c, k), a in short.to_network().accumulators.items()] == expected


@given(tables(60), thresholds, thresholds, methods)
def test_pruned_equals_refitting(table, first, second, method):
    model = CNMClassifier(2, first, method).fit(*table)
    before = model.rules()
    assert (
        model.pruned(second)
        .rules()
        .equals(CNMClassifier(2, second, method).fit(*table).rules())
    )
    assert model.rules().equals(before) and model.threshold == first


@given(tables(60), st.booleans())
def test_threshold_curve_equals_pruning(table, drop):
    model = CNMClassifier(threshold=3, drop_redundant=drop).fit(*table)
    for row in threshold_curve(model, *table, [-1, 0, 1, 2.5, 100]).itertuples():
        pruned = model.pruned(row.threshold)
        assert (row.accuracy, row.rules) == (pruned.score(*table), pruned.n_rules_)
        assert row.coverage == (pruned.beliefs(table[0]).max(axis=1) > 0).mean()


def test_fractional_weights_reach_a_whole_threshold():
    assert CNMClassifier().fit({"a": ["x"] * 10}, [1] * 10, [0.1] * 10).n_rules_ == 1


def in_chunks(model, X, y, size, sample_weight=None):
    for start in range(0, len(y), size):
        rows = slice(start, start + size)
        share = None if sample_weight is None else sample_weight[rows]
        model.partial_fit(X[rows], y[rows], sample_weight=share)
    return model


@given(tables(40), st.integers(3, 20), thresholds, methods, st.booleans())
def test_chunks_equal_one_fit(table, size, threshold, method, weighted):
    X, y = table[0], sorted(table[1], reverse=True)  # classes arrive late, the first one last
    shares = np.arange(len(y)) % 4 / 2 + 0.5 if weighted else None
    chunked = in_chunks(CNMClassifier(3, threshold, method), X, y, size, shares)
    whole = CNMClassifier(3, threshold, method).fit(X, y, shares)
    assert chunked.rules().equals(whole.rules())
    assert (chunked.predict_proba(X) == whole.predict_proba(X)).all()


@pytest.mark.parametrize("size", [7, 50])
def test_chunks_reach_the_same_reading_of_each_column(size, tmp_path):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(
        {
            "town": rng.choice([f"town {k}" for k in range(40)], 200),
            "code": rng.choice(np.arange(100, 1300, 100), 200),
            "dose": rng.choice(np.linspace(0.1, 2.3, 12), 200),
            "name": [f"person {k}" for k in range(200)],
            "late": [None] * 100 + [True, False] * 50,
            "day": pd.to_datetime("2020-01-01") + pd.to_timedelta(np.arange(200) // 50, "D"),
            "grade": pd.Categorical(rng.choice(["low", "high"], 200), ["low", "mid", "high"]),
        }
    )
    y = (X["dose"] > 1) ^ (rng.random(200) < 0.1)
    chunked, whole = in_chunks(CNMClassifier(2), X, y, size), CNMClassifier(2).fit(X, y)
    assert chunked.variables_ == whole.variables_ and chunked.ignored_columns_ == ("name",)
    assert chunked.rules().equals(whole.rules())
    loaded = reloaded(chunked, tmp_path / "model.json")
    assert "person" not in (tmp_path / "model.json").read_text()
    assert (
        loaded.partial_fit(X, y)
        .rules()
        .equals(CNMClassifier(2).fit(X, y, [2] * 200).rules().astype(loaded.rules().dtypes))
    )


def test_chunks_may_spell_a_number_differently_but_not_a_word():
    model = CNMClassifier(1).partial_fit({"n": [1, 2], "gene": ["AA", "AA"]}, [0, 1])
    model.partial_fit({"gene": ["Aa", "Aa"], "n": ["1", "many"]}, [0, 1])
    assert [v.states for v in model.variables_] == [(1, 2, "many"), ("AA", "Aa")]


def test_a_stream_does_not_grow_with_its_rows():
    rng, model, sizes = np.random.default_rng(0), CNMClassifier(2), []
    for k in range(6):
        X = {
            "id": np.arange(3000) + 3000 * k,
            "x": rng.random(3000),
            "c": rng.integers(3, size=3000),
        }
        model.partial_fit(X, X["x"] > 0.5, classes=[False, True])
        sizes.append(len(pickle.dumps(model)))
    assert sizes[-1] < 1.1 * sizes[1] < 10_000 and model.class_count_.sum() == 18_000


@pytest.mark.parametrize(
    "settings",
    [
        {"max_order": 0},
        {"threshold": float("nan")},
        {"method": "magic"},
        {"min_support": 2},
        {"min_confidence": -0.1},
        {"drop_redundant": "yes"},
    ],
)
@pytest.mark.parametrize("train", ["fit", "partial_fit"])
def test_bad_settings_are_named(settings, train):
    model = CNMClassifier(**settings)
    with pytest.raises(ValueError, match=next(iter(settings))):
        getattr(model, train)(*split(datasets.patients()))
    with pytest.raises(NotFittedError):
        model.rules()


def test_a_refused_chunk_loses_nothing(monkeypatch):
    X, y = split(datasets.patients())
    model = CNMClassifier().partial_fit(X[:2], y[:2])
    with pytest.raises(ValueError, match="no column 'S2'"):
        model.partial_fit(X[2:].drop(columns="S2"), y[2:])
    with pytest.raises(ValueError, match="max_order was 3"):
        model.set_params(max_order=2).partial_fit(X[2:], y[2:])
    with monkeypatch.context() as patch, pytest.raises(LimitError):
        patch.setattr(limits, "neurons", 21)
        model.set_params(max_order=3).partial_fit(X[2:], y[2:])
    assert model.partial_fit(X[2:], y[2:]).rules().equals(CNMClassifier().fit(X, y).rules())


@pytest.mark.parametrize("method", TEXTBOOK)
@pytest.mark.parametrize("train", ["fit", "partial_fit"])
def test_huge_network_is_refused_before_counting(method, train, monkeypatch):
    monkeypatch.setattr(counting, "plan", None)
    X = np.random.default_rng(0).integers(4, size=(500, 40))
    with pytest.raises(LimitError, match="Lower max_order"):
        getattr(CNMClassifier(7, method=method), train)(X, X[:, 0] > 1)


def test_the_limit_is_on_the_real_size(monkeypatch):
    X, y = split(datasets.tic_tac_toe())
    monkeypatch.setattr(limits, "neurons", 5164)
    assert CNMClassifier().fit(X, y).n_neurons_ == 5164
    monkeypatch.setattr(limits, "neurons", 5163)
    with pytest.raises(LimitError):
        CNMClassifier().fit(X, y)


TERMS = {
    "low": Trapezoid(-np.inf, -np.inf, 0, 4),
    "mid": Trapezoid(0, 4, 4, 8),
    "high": Trapezoid(4, 8, np.inf, np.inf),
}


@given(tables(), st.integers(1, 3), thresholds, methods)
def test_fuzzy_equals_graded_reward_and_punishment(table, order, threshold, method):
    X, y = table
    X = X.assign(t=np.resize([1, 7, np.nan, 4, 2, 9, 5], len(y)))  # degrees in exact quarters
    model = FuzzyCNMClassifier(order, threshold, method, memberships={"t": TERMS}).fit(X, y)
    cases = grade(X, model.variables_, model.memberships_).training_file(y)
    network = prune(TEXTBOOK[method](cases, order), threshold)
    assert model.to_network() == network
    found = model.beliefs(X)
    assert found[:8].to_dict("records") == [beliefs(network, c.evidence) for c in cases[:8]]
    best = model.explain(X).groupby("case")["contribution"].max().clip(lower=0)
    assert best.tolist() == found.max(axis=1).tolist()


@given(tables(), thresholds, methods)
def test_fuzzy_on_crisp_input_is_crisp(table, threshold, method):
    fuzzy, crisp = (
        c(3, threshold, method).fit(*table) for c in (FuzzyCNMClassifier, CNMClassifier)
    )
    assert fuzzy.rules().equals(crisp.rules())
    assert fuzzy.explain(table[0]).equals(crisp.explain(table[0]))


def test_abstention():
    X, y = {"t": [0, 8]}, [0, 1]
    terms = {"low": Trapezoid(0, 0, 0, 8), "high": Trapezoid(0, 8, 8, 8)}
    model = FuzzyCNMClassifier(memberships={"t": terms}, acceptance=0.75).fit(X, y)
    new = pd.DataFrame({"t": [2, 3, 7, None, "warm"]}, index=[*"aabcd"])
    assert model.predict(new).tolist() == [0, None, 1, None, None]
    assert model.explain(new)["prediction"].tolist() == [0, 0, None, None, 1, 1, None, None]
    assert model.score(new, [0, 0, 1, 1, 1]) == 0.4


def test_fuzzy_model_is_saved_whole(tmp_path):
    X, y = split(datasets.iris())
    model = FuzzyCNMClassifier(memberships={X.columns[0]: TERMS}, acceptance=0.7).fit(X, y)
    loaded = reloaded(model, tmp_path / "model.json")
    assert loaded.get_params() == model.get_params()
    assert loaded.explain(X[::9]).equals(model.explain(X[::9]))


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"memberships": {"height": TERMS}}, "names 'height'"),
        ({"memberships": {"t": {"low": (0, 1, 2, 3)}}}, "Trapezoid"),
        ({"memberships": {"word": TERMS}}, "needs numbers"),
        ({"memberships": {"t": {"double": lambda x: 2 * x}}}, r"\[0, 1\]"),
        ({"acceptance": 1.5}, "acceptance"),
        ({"acceptance": 0.5, "abstain": 0}, "one of the classes"),
        ({"overlap": -1}, "overlap"),
    ],
)
def test_bad_fuzzy_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        FuzzyCNMClassifier(**settings).fit({"t": [0, 8], "word": ["a", "b"]}, [0, 1])


@pytest.mark.parametrize(
    "corners", [(2, 1, 3, 4), (-np.inf, 0, 1, 2), (0, 1, 2, np.nan), "abcd"]
)
def test_bad_trapezoid(corners):
    with pytest.raises(ValueError, match="a <= b <= c <= d"):
        Trapezoid(*corners)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_fuzzy_passes_the_estimator_checks():
    check_estimator(FuzzyCNMClassifier(max_order=2))


def test_a_stream_may_begin_with_one_measurement():
    X, y = pd.DataFrame({"x": [3.7, 1.5, 2.5, 8.5, 9.5, 7.25]}), [0, 0, 0, 1, 1, 1]
    assert in_chunks(CNMClassifier(), X, y, 1).rules().equals(CNMClassifier().fit(X, y).rules())


def test_the_file_holds_the_model_as_fitted(tmp_path):
    model = CNMClassifier().fit(*split(datasets.patients())).set_params(threshold=2)
    assert reloaded(model, tmp_path / "model.json").rules().equals(model.rules())
