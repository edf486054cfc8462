"""Tables from complete rows and by EM, against pandas, brute force and pyAgrum."""

import numpy as np
import pyagrum as gum
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.peers_pyagrum import from_pyagrum, hide, in_pyagrum, rows_in_pyagrum
from cnm_bn import datasets
from cnm_bn.bn.distances import cross_entropy
from cnm_bn.bn.expectation import Expectation, draw_completions
from cnm_bn.bn.network import BayesNet
from cnm_bn.bn.tables import learn_tables
from cnm_bn.data.encoding import Cases, encode
from cnm_bn.data.limits import LimitError, limits
from tests.oracles_bn import agreeing, full_joint, grid, holed_rows, known_cells, small_network


def test_tables_agree_with_pyagrum():
    gold = datasets.alarm()
    rows, template = gold.sample(500, seed=0), in_pyagrum(gold)
    learner = gum.BNLearner(rows_in_pyagrum(rows), template)
    learner.useBDeuPrior(7.0)
    theirs = from_pyagrum(learner.learnParameters(template, False), gold)
    assert all(map(np.allclose, learn_tables(gold, rows, ess=7).arrays, theirs.arrays))


def test_a_prior_network_spreads_the_pseudo_counts():
    states = {"a": ["y", "x", "z"], "b": [0, 1]}
    prior = BayesNet(states, [], {"a": [0.5, 0.25, 0.25], "b": [0.9, 0.1]})
    net = learn_tables([("a", "b")], {"b": [1, 1, 0], "a": ["x", "x", "y"]}, ess=4, prior=prior)
    assert net.states["a"] == ("y", "x", "z")
    assert np.allclose(net.table("b")[1], [0.2 / 3, 2.1 / 3, 0.1])


def test_a_given_network_keeps_its_states_and_plain_arcs_do_not():
    asia = datasets.asia()
    rows = asia.sample(10, seed=0).astype(str).iloc[:, ::-1]
    assert learn_tables(asia, rows).states == asia.states
    assert learn_tables(asia.arcs, rows).states["asia"] == ("no",)


def test_default_tables_hold_no_zero_and_rival_the_best_ess_in_hindsight():
    for gold in datasets.child(), datasets.insurance(), datasets.alarm():
        rows = gold.sample(500, seed=3)
        net = learn_tables(gold, rows)
        assert all(array.all() for array in net.arrays)
        fixed = [cross_entropy(gold, learn_tables(gold, rows, ess)) for ess in (1, 10, 100)]
        assert cross_entropy(gold, net) < min(1.1 * min(fixed), np.median(fixed))


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_expected_counts_agree_with_the_full_joint(seed):
    net = small_network(seed)
    rows = holed_rows(net, 10, seed).iloc[[*range(10), 4, 4]]
    joint, counts = full_joint(net), Expectation(net, encode(rows)).counts(net)
    each = [agreeing(joint, case) for case in known_cells(rows)]
    total = sum(posterior / posterior.sum() for posterior in each)
    for family, table, ours in zip(net.families, net.arrays, counts):
        # Barren blanks are left out, and they would have added a multiple of each row.
        rest = np.einsum(total, range(total.ndim), family) - ours
        assert rest.min() > -1e-9 and np.allclose(rest, table * rest.sum(-1, keepdims=True))
        assert ours.sum() > rows[family[-1]].count() - 1e-9


def test_em_finds_the_peak_that_a_general_optimiser_finds():
    gold = datasets.sprinkler()
    rows = hide(gold.sample(200, seed=0), 0.3)
    codes, cuts = encode(rows).codes, np.cumsum([a.size for a in gold.arrays])
    every = np.indices(gold.sizes).reshape(4, 1, -1)
    fits = ((codes[:, :, None] == every) | (codes[:, :, None] < 0)).all(axis=0)

    def tables(x):
        return [softmax(v.reshape(a.shape), -1) for v, a in zip(np.split(x, cuts), gold.arrays)]

    def loss(x):
        joint = np.einsum("c,cs,cr,srw->csrw", *tables(x)).ravel()
        return -np.log(fits @ joint).sum() - sum(4 * np.log(t).mean() for t in tables(x))

    best = tables(minimize(loss, np.zeros(cuts[-1])).x)
    for ours, expected in zip(learn_tables(gold, rows, ess=4).arrays, best):
        assert np.allclose(ours, expected, atol=2e-3)


def test_em_climbs_at_least_as_high_as_pyagrums():
    gold = datasets.sprinkler()
    rows, template = hide(gold.sample(300, seed=0), 0.2), in_pyagrum(gold)
    learner = gum.BNLearner(rows_in_pyagrum(rows), template, ["?"])
    learner.useBDeuPrior(0.001)
    learner.useEMWithDiffCriterion(1e-8, 0.0)
    theirs = from_pyagrum(learner.learnParameters(template.dag(), False), gold)
    ours = learn_tables(gold, rows, ess=0.001)
    assert 0 < (ours.log_likelihood(rows) - theirs.log_likelihood(rows)).sum() + 1e-3 < 1


@pytest.mark.parametrize("share", [0.1, 0.3])
def test_em_beats_dropping_rows_and_filling_in_the_mode(share):
    gold = datasets.alarm()
    rows = hide(gold.sample(3000, seed=5), share)
    dropped = encode(rows).take(rows.notna().all(axis=1).to_numpy())
    em, *others = (
        cross_entropy(gold, learn_tables(gold, data))
        for data in (rows, dropped, rows.fillna(rows.mode().iloc[0]))
    )
    assert 3 * em < min(others)


def test_sampling_stands_in_for_rows_too_dear_to_sum_over(monkeypatch):
    gold = datasets.child()
    rows = hide(gold.sample(1500, seed=0), 0.3)
    exact = learn_tables(gold, rows)
    monkeypatch.setattr(limits, "inference_cells", 8)
    assert not Expectation(gold, encode(rows)).exact
    sampled = learn_tables(gold, rows)
    assert sampled == learn_tables(gold, rows)
    monkeypatch.undo()
    assert cross_entropy(exact, sampled) < cross_entropy(gold, exact) / 10


def test_em_copes_with_an_intractable_graph():
    gold = grid(20)
    cases = encode(holed_rows(gold, 200, seed=0))
    expectation = Expectation(gold, cases)
    assert not expectation.exact
    for counts, column in zip(expectation.counts(gold), cases.codes):
        assert np.count_nonzero(column >= 0) - 1e-9 <= counts.sum() <= 200 + 1e-9


@pytest.mark.parametrize("cells", [8, 10**8])
def test_completions_are_drawn_from_the_posterior(cells, monkeypatch):
    net = datasets.sprinkler()
    expected = net.query(["cloudy", "sprinkler", "rain"], {"wet_grass": "yes"})
    monkeypatch.setattr(limits, "inference_cells", cells)
    cases = Cases(net.variables, np.tile(np.int8([[-1, 0], [-1, 1], [-1, 0], [1, 0]]), 1000))
    codes = draw_completions(net, cases, 4, np.random.default_rng(0)).codes
    assert (codes[:, 1::2].T == [0, 1, 0, 0]).all() and (codes[3, ::2] == 1).all()
    shares = np.bincount([4, 2, 1] @ codes[:3, ::2], minlength=8) / 4000
    assert np.allclose(shares, expected, atol=0.03)


def test_a_prior_with_zeros_rules_out_no_row():
    asia = datasets.asia()
    rows = hide(asia.sample(40, seed=0), 0.5)
    rows.loc[0, ["lung", "tub", "either"]] = ["yes", None, "no"]
    assert np.isfinite(learn_tables(asia, rows, ess=1, prior=asia).log_likelihood(rows)).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ess": -1}, "ess must be"),
        ({"ess": np.nan}, "ess must be"),
        ({"seed": -1}, "seed must be"),
        ({"prior": [("a", "b")]}, "prior must be a BayesNet"),
        ({"arcs": [("a", "c")]}, "'c'"),
        ({"data": {"a": [0, 1], "b": [None, None]}}, "'b' has no values"),
        ({"data": {"a": [], "b": []}}, "empty"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        learn_tables(**{"arcs": [("a", "b")], "data": {"a": [0, 1], "b": [1, 1]}} | options)


def test_a_huge_table_is_refused():
    with pytest.raises(LimitError, match="'x0', with 39 parents"):
        learn_tables([(f"x{i}", "x0") for i in range(1, 40)], np.eye(40, dtype=bool))
