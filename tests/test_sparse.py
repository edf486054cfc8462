import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from cnm_bn import datasets
from cnm_bn.cnm.conditions import encode_finely, make_tally
from cnm_bn.cnm.reports import Comparison
from cnm_bn.cnm.selection import sweep, swept
from cnm_bn.cnm.sparse_classifier import SparseCNMClassifier
from cnm_bn.cnm.styles import thinned
from cnm_bn.cnm.training import check_training
from cnm_bn.cnm.weights import fit_weights
from cnm_bn.data.reading import read_table


def meets(X, conditions):
    """Which rows meet the conditions, read from their text as a person would."""
    met = np.ones(len(X), bool)
    for column, value in conditions:
        if not isinstance(value, Comparison):
            met &= X[column] == value
        elif value.startswith("("):
            met &= X[column].between(*map(float, value[1:-1].split(",")), inclusive="right")
        else:
            met &= X.eval(f"`{column}` {value}")
    return np.asarray(met)


def mixed_table(seed, n=150):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"x": rng.normal(size=n), "k": rng.integers(0, 6, n), "c": rng.choice(list("abc"), n)}
    )
    y = np.select([X.x.abs() < 0.5, (X.k > 2) & (X.c != "a")], ["p", "q"], "r")
    return X.mask(rng.random(X.shape) < 0.1), np.where(rng.random(n) < 0.1, "p", y)


@pytest.mark.parametrize("seed, style", [*enumerate(["auto", "strict", "sharp", "smooth"])])
def test_the_rule_table_is_the_whole_model(seed, style):
    X, y = mixed_table(seed)
    model = SparseCNMClassifier(style=style).fit(X, y)
    new, _ = mixed_table(seed + 10)
    new["k"] *= 1.25  # numbers that training never saw
    scores = np.tile(model.baseline_, (len(new), 1))
    for rule in model.rules().itertuples():
        met = meets(X, rule.conditions)
        hits = np.sum(met & (y == rule.label))
        assert (rule.accumulator, rule.support) == (2 * hits - met.sum(), hits / len(X))
        assert rule.confidence == hits / met.sum() and rule.weight > 0
        scores[:, list(model.classes_).index(rule.label)] += rule.weight * meets(
            new, rule.conditions
        )
    assert np.allclose(softmax(scores, axis=1), model.predict_proba(new))
    explained = model.explain(new).pivot_table("contribution", "case", "label", aggfunc="sum")
    assert np.allclose(explained, scores)


def test_an_unknown_value_scores_as_the_average_over_its_column():
    X = datasets.titanic()
    model = SparseCNMClassifier().fit(X.drop(columns="survived"), X["survived"])

    def log_odds(table):
        return np.diff(np.log(model.predict_proba(table))).ravel()

    adults = X.assign(status="third", age="adult")
    unknown = adults.head(1).assign(sex=None)
    assert np.isclose(log_odds(unknown)[0], log_odds(adults).mean())
    scores = model.explain(unknown).groupby("label").contribution.sum()
    assert np.isclose(scores["yes"] - scores["no"], log_odds(unknown)[0])


def test_weights_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    features, y = rng.random((200, 4)) < 0.4, rng.integers(0, 3, 200)
    peer = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-10).fit(features, y)
    fired, labels = np.tile(features.T, (3, 1)), np.repeat(np.arange(3), 4)
    fit = fit_weights(fired, labels, np.eye(3)[y].T, np.full(12, 2.0), np.zeros(12))
    assert np.allclose(fit.weights, peer.coef_.ravel(), atol=1e-5)


@given(st.lists(st.integers(0, 4), max_size=12), st.integers(0, 5))
def test_sweeps_solve_the_equations_of_whoever_is_in(moves, n):
    root = np.random.default_rng(len(moves)).normal(size=(9, 6))
    original = root.T @ root
    table, inside = swept(original, n), np.arange(5) < n
    for k in moves:
        sweep(table, k)
        inside[k] ^= True
    own = np.flatnonzero(inside)
    assert np.allclose(
        table[5, own], np.linalg.solve(original[np.ix_(own, own)], original[own, 5])
    )


def test_totals_equal_direct_sums():
    training = check_training(*mixed_table(0))
    tally = make_tally(training, encode_finely(training))
    direct = tally.counts @ np.array([c.holds(tally.codes) for c in tally.menu]).T
    assert np.array_equal(tally.totals(tally.counts), direct)


def test_thinning_spares_the_rare_class():
    rng = np.random.default_rng(0)
    training = check_training(rng.integers(0, 9, (3000, 8)), np.arange(3000) < 100)
    tally = thinned(make_tally(training, encode_finely(training)), 600, rng)
    common, rare = tally.counts.sum(axis=1)
    assert rare == 100 and 430 < common < 570


@pytest.mark.parametrize("seed", range(3))
def test_planted_rules_are_recovered_through_label_noise(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.choice(list("abc"), (1500, 8)), columns=list("stuvwxyz"))
    planted = {
        (("s", "a"), ("t", "b")),
        (("u", "c"), ("v", "a"), ("w", "a")),
        (("x", "b"), ("y", "b")),
    }
    y = np.any([meets(X, rule) for rule in planted], axis=0) ^ (rng.random(1500) < 0.04)
    found = set(SparseCNMClassifier().fit(X, y).rules().conditions)
    # Weights add, so one more rule may rightly lower the odds where two planted ones overlap.
    assert planted <= found and len(found) <= 4


def test_a_pair_that_is_useless_singly_is_found():
    X = np.random.default_rng(0).integers(0, 2, (600, 12))
    y = X[:, 3] ^ X[:, 9]
    assert SparseCNMClassifier().fit(X[:300], y[:300]).score(X[300:], y[300:]) == 1


def test_pure_noise_gives_the_class_shares():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 3, (1400, 10)), rng.random(1400) < 0.3
    model = SparseCNMClassifier().fit(X[:400], y[:400])
    assert (
        log_loss(y[400:], model.predict_proba(X[400:])) < log_loss(y[400:], [0.3] * 1000) + 0.03
    )


def test_an_ordered_category_gives_thresholds():
    sizes = pd.Categorical(list("SMLX") * 10, list("SMLX"), ordered=True)
    rules = SparseCNMClassifier().fit({"size": sizes}, sizes > "M").rules()
    assert set(rules.rule) <= {"size > M", "size <= M"} and len(rules) > 0


def test_row_order_and_the_scale_of_fractional_weights_do_not_matter():
    X, y = mixed_table(3)
    weights = np.random.default_rng(0).choice([0.25, 0.5, 1], len(y))
    model = SparseCNMClassifier().fit(X, y, weights)
    other = SparseCNMClassifier().fit(X[::-1], y[::-1], weights[::-1] / 1024)
    assert model.n_rules_ > 1 and np.allclose(model.predict_proba(X), other.predict_proba(X))


@pytest.mark.parametrize("table", [datasets.patients, datasets.weather])
def test_tiny_tables_are_learned(table):
    X = table()
    y = X.pop(X.columns[-1])
    assert SparseCNMClassifier().fit(X, y).score(X, y) > 0.9


def test_limits_are_kept_and_checked():
    X, y = mixed_table(0)
    rules = SparseCNMClassifier(max_order=1, max_rules=3).fit(X, y).rules()
    assert 0 < len(rules) <= 3 and set(rules.conditions.map(len)) == {1}
    for name, value in {"max_order": 0, "max_rules": 2.5, "style": "bold", "seed": -1}.items():
        with pytest.raises(ValueError, match=name):
            SparseCNMClassifier(**{name: value}).fit(X, y)


@pytest.mark.parametrize(
    "name, least", [("mushroom", 0.999), ("car", 0.96), ("kr-vs-kp", 0.98)]
)
def test_public_tables(public_data, name, least):
    X = read_table(public_data / f"tables/{name}.csv").sample(frac=1, random_state=0)
    y, cut = X.pop(X.columns[-1]), len(X) * 3 // 4
    model = SparseCNMClassifier().fit(X[:cut], y[:cut])
    assert model.score(X[cut:], y[cut:]) >= least and model.n_rules_ < 50
