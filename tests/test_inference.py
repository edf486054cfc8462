"""Queries, posteriors, predictions and explanations against the full joint and against peers."""

import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pyagrum as gum
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.peers_pyagrum import in_pyagrum
from cnm_bn import datasets
from cnm_bn.bn.files import read_network
from cnm_bn.bn.inference import marginal
from cnm_bn.bn.network import BayesNet
from cnm_bn.data.limits import LimitError, limits
from tests.oracles_bn import agreeing, full_joint, grid, holed_rows, known_cells, small_network

seeds = st.integers(0, 10**6)


def summed_to(joint, keep):
    return np.einsum(joint, range(joint.ndim), keep) / joint.sum()


@given(seeds)
def test_one_case_agrees_with_the_full_joint(seed):
    net, rng = small_network(seed), np.random.default_rng(seed)
    n = len(net.nodes)
    # Any states at all, so that some of the evidence is impossible.
    evidence = {i: int(rng.integers(net.sizes[i])) for i in range(n) if rng.random() < 0.4}
    targets = rng.permutation(n)[: rng.integers(1, 4)].tolist()
    joint = agreeing(full_joint(net), evidence)
    if joint.sum() == 0:
        for ask in (
            net.posteriors,
            net.most_probable_explanation,
            lambda e: net.query(targets, e),
        ):
            with pytest.raises(ValueError, match="impossible"):
                ask(evidence)
        return
    assert np.allclose(net.query(targets, evidence), summed_to(joint, targets).ravel())
    assert np.allclose(marginal(net, targets), summed_to(full_joint(net), targets))
    for i, answer in net.posteriors(evidence).items():
        assert np.allclose(answer, summed_to(joint, [i]))
    best = net.most_probable_explanation(evidence)
    assert joint[tuple(best.values())] == pytest.approx(joint.max())


@given(seeds)
def test_rows_agree_with_the_full_joint(seed):
    net = small_network(seed)
    rows, target = holed_rows(net, 12, seed), seed % len(net.nodes)
    joint, cases = full_joint(net), known_cells(rows)
    expected = [np.log(agreeing(joint, case).sum()) for case in cases]
    assert np.allclose(net.log_likelihood(rows), expected)
    others = [{i: k for i, k in case.items() if i != target} for case in cases]
    expected = [summed_to(agreeing(joint, case), [target]) for case in others]
    assert np.allclose(net.predict_proba(rows, target), expected)


@pytest.mark.parametrize("cells", [10_000, 400_000])
def test_the_answer_does_not_depend_on_how_rows_are_shared_out(cells, monkeypatch):
    net = datasets.alarm() if cells < 10**5 else datasets.insurance()
    rows = holed_rows(net, 60, seed=1)
    expected = net.log_likelihood(rows), net.predict_proba(rows, net.nodes[5])
    monkeypatch.setattr(limits, "inference_cells", cells)
    assert np.allclose(net.log_likelihood(rows), expected[0])
    assert np.allclose(net.predict_proba(rows, net.nodes[5]), expected[1])


@pytest.mark.parametrize("name", ["alarm", "insurance", "hailfinder", "andes", "pigs"])
def test_public_networks_agree_with_pyagrum(name, public_data):
    net = read_network(public_data / "networks" / f"{name}.bif")
    peer, target = gum.LazyPropagation(in_pyagrum(net)), net.nodes[7]
    rows = holed_rows(net, 4, seed=0).drop(columns=target)
    predicted, logs = net.predict_proba(rows, target), net.log_likelihood(rows)
    for t, row in rows.iterrows():
        peer.setEvidence({n: net.states[n].index(s) for n, s in row.dropna().items()})
        for node, answer in net.posteriors(row).items():
            assert np.allclose(answer, peer.posterior(node).toarray(), atol=1e-9)
        assert np.allclose(net.query(target, row), peer.posterior(target).toarray())
        assert np.allclose(predicted.loc[t], peer.posterior(target).toarray())
        assert logs[t] == pytest.approx(np.log(peer.evidenceProbability()))


def test_published_answers_for_asia():
    asia = datasets.asia()
    assert round(asia.query("dysp")["yes"], 6) == 0.435971
    assert round(asia.query("lung", {"xray": "yes", "dysp": "yes"})["yes"], 6) == 0.621253


def test_hundreds_of_observations_do_not_underflow():
    # 400 signs favour one cause by 10^1200, and the next 401 favour the other.
    signs = range(1, 802)
    tables = {0: [0.5, 0.5]} | dict.fromkeys(signs, [[0.999, 0.001], [0.001, 0.999]])
    net = BayesNet(dict.fromkeys(tables, (0, 1)), [(0, i) for i in signs], tables)
    evidence = {i: int(i > 400) for i in signs}
    assert np.allclose(net.query(0, evidence), [0.001, 0.999])
    assert np.allclose(net.posteriors(evidence)[0], [0.001, 0.999])
    assert np.allclose(net.predict_proba([evidence], 0), [0.001, 0.999])
    assert net.most_probable_explanation(evidence)[0] == 1
    assert net.log_likelihood([evidence])[0] == pytest.approx(
        400 * np.log(0.000999) + np.log(0.5)
    )


def test_seventy_one_state_nodes_need_no_axes():
    states = dict.fromkeys(range(70), ["only"]) | {"a": [0, 1], "b": [0, 1]}
    arcs = [(i, "a" if i % 2 else "b") for i in range(70)] + [("a", "b")]
    tables = dict.fromkeys(range(70), [1]) | {"a": [[0.5, 0.5]], "b": [[1, 0], [0.2, 0.8]]}
    net = BayesNet(states, arcs, tables)
    assert np.allclose([net.query("b"), net.posteriors()["b"]], [0.6, 0.4])


def test_impossible_evidence_is_found_even_where_it_cannot_change_the_answer():
    asia = datasets.asia()
    rows = pd.DataFrame({"smoke": "no", "lung": "yes", "either": ["yes", "no"]}, ["Al", "Bo"])
    with pytest.raises(ValueError, match="impossible.*either = no"):
        asia.query("bronc", rows.loc["Bo"])
    with pytest.raises(ValueError, match="Row 'Bo' is impossible"):
        asia.predict(rows, "bronc")
    assert np.isfinite(asia.log_likelihood(rows)).tolist() == [True, False]


def test_an_intractable_question_is_refused_before_allocating():
    net = grid(30)
    corner, rows = net.nodes[-1], pd.DataFrame({net.nodes[-1]: [0, 1]})
    asks = [
        lambda: net.query(corner),
        lambda: net.posteriors(),
        lambda: net.most_probable_explanation(),
        lambda: net.predict(rows, net.nodes[0]),
        lambda: net.log_likelihood(rows),
        lambda: net.query(list(net.nodes[:40])),
    ]
    tracemalloc.start()
    try:
        for ask in asks[::5]:
            with pytest.raises(LimitError, match="cnm_bn.limits"):
                ask()
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    for ask in asks[1:5]:
        with pytest.raises(LimitError, match="inference_cells"):
            ask()


def test_an_intractable_network_answers_small_questions():
    net = grid(30)
    near = [i * 30 + j for i, j in itertools.product(range(2), repeat=2)]
    corner = BayesNet(
        dict.fromkeys(near, (0, 1)),
        [arc for arc in net.arcs if arc[1] in near],
        {i: net.arrays[i] for i in near},
    )
    assert np.allclose(net.query(0, {31: 1}), corner.query(0, {31: 1}))
    # The rest of the grid hangs on node 899, but nodes 1 and 30 screen node 0 from it.
    cut_off = {1: 0, 30: 1, 899: 1}
    assert np.allclose(net.query(0, cut_off), corner.query(0, {1: 0, 30: 1}))
    mixed = net.predict_proba([cut_off, {31: 1}], 0)
    assert np.allclose(mixed, [net.query(0, cut_off), net.query(0, {31: 1})])
    # Scattered blanks fall into small groups.
    rows = (
        net.sample(5, seed=0)
        .mask(np.random.default_rng(0).random((5, 900)) < 0.2)
        .drop(columns=450)
    )
    assert np.allclose(net.predict_proba(rows, 450).iloc[0], net.posteriors(rows.iloc[0])[450])


def test_posteriors_go_node_by_node_when_only_the_whole_is_intractable():
    pairs = list(itertools.combinations(range(30), 2))
    either = [[1, 0], [0, 1], [0, 1], [0, 1]]
    tables = dict.fromkeys(range(30), [0.9, 0.1]) | dict.fromkeys(pairs, either)
    arcs = [(cause, pair) for pair in pairs for cause in pair]
    answers = BayesNet(dict.fromkeys(tables, (0, 1)), arcs, tables).posteriors({(0, 1): 1})
    assert answers[0][1] == pytest.approx(0.1 / 0.19) and answers[2, 3][1] == pytest.approx(
        0.19
    )


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda net: net.query("lungs"), "'lungs' is not a node.*'lung'"),
        (lambda net: net.query([]), "one or more"),
        (lambda net: net.query(["lung", "lung"]), "different nodes"),
        (lambda net: net.query("lung", {"xray": "grey"}), "'grey' is not a state of 'xray'"),
        (lambda net: net.query("lung", {"xray": ["yes"]}), "one state"),
        (lambda net: net.posteriors([("xray", "yes")]), "must be a dict"),
        (lambda net: net.posteriors({"x": "yes"}), "'x' is not a node"),
        (lambda net: net.predict({"xray": ["no", "grey"]}, "lung"), "Row 1 has 'grey'.*'xray'"),
        (lambda net: net.predict({"X-ray": ["no"], "tub": ["no"]}, "lung"), "node is 'xray'"),
        (lambda net: net.predict({"age": [3]}, "lung"), "No column"),
        (lambda net: net.predict({"xray": ["no"]}, "lung", unseen="drop"), "unseen must be"),
        (lambda net: net.log_likelihood(pd.DataFrame()), "empty"),
    ],
)
def test_bad_questions_are_named(ask, message):
    with pytest.raises(ValueError, match=message):
        ask(datasets.asia())


def test_rows_keep_their_index_and_the_target_column_is_ignored():
    asia = datasets.asia()
    rows = pd.DataFrame(
        {"id": [7, 8], "bronc": ["no", "?!"], "dysp": ["YES", "grey"]}, ["b", "b"]
    )
    answers = asia.predict_proba(rows, "bronc", unseen="blank")
    assert np.allclose(answers, [asia.query("bronc", {"dysp": "yes"}), asia.query("bronc")])
    predicted = asia.predict(rows, "bronc", unseen="blank")
    assert list(predicted.items()) == [("b", "yes"), ("b", "no")]
