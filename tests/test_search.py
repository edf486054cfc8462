"""Every search against brute force, and the promises that they all share."""

import itertools
import math
import os
import subprocess
import sys
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cnm_bn as cb
from cnm_bn import datasets
from cnm_bn.bn import scorer, structure
from cnm_bn.bn.distances import equivalence_distance
from cnm_bn.bn.sampling import sample
from cnm_bn.bn.scores import score_structure
from cnm_bn.bn.simulation import perturb, random_network
from cnm_bn.bn.structure import learn_structure
from cnm_bn.bn.trace import mark_trace, replay
from cnm_bn.data.limits import LimitError, limits

SEARCHES = ["greedy", "tabu", "orderings", "exact", "auto"]
SCORES = ["auto", "bdeu", "k2", "bic"]


def problem(n_nodes, seed, n_cases=500, arc_probability=0.4):
    gold = random_network(n_nodes, 3, arc_probability, seed=seed)
    return gold, sample(gold, n_cases, seed=seed), perturb(gold, 0.5, 0.3, seed=seed)


def is_acyclic(arcs):
    return nx.is_directed_acyclic_graph(nx.DiGraph(list(arcs)))


def most_parents(arcs):
    return max(dict(nx.DiGraph(list(arcs)).in_degree).values(), default=0)


def every_structure(nodes):
    choices = [([], [(a, b)], [(b, a)]) for a, b in itertools.combinations(nodes, 2)]
    return filter(is_acyclic, (sum(arcs, []) for arcs in itertools.product(*choices)))


def neighbours(arcs, nodes):
    for a, b in itertools.permutations(nodes, 2):
        changed = set(arcs) - {(b, a)} ^ {(a, b)}
        if is_acyclic(changed):
            yield sorted(changed)


@pytest.mark.parametrize("score", ["auto", "bdeu"])
def test_exact_search_equals_the_best_of_every_structure(score):
    gold, data, start = problem(4, seed=3, arc_probability=0.7)
    scores = {
        tuple(s): score_structure(s, data, score, start=start) for s in every_structure(data)
    }
    assert len(scores) == 543
    assert learn_structure(data, start, "exact", score).score == pytest.approx(
        max(scores.values())
    )

    required, forbidden = gold.arcs[0][::-1], gold.arcs[1]
    legal = [s for s in scores if required in s and forbidden not in s and most_parents(s) <= 2]
    found = learn_structure(
        data, start, "exact", score, required=[required], forbidden=[forbidden], max_parents=2
    )
    assert found.score == pytest.approx(max(scores[s] for s in legal))


@pytest.mark.parametrize("score", SCORES)
def test_greedy_makes_the_best_move_until_none_gains(score):
    _, data, start = problem(5, seed=1)
    settings = {"score": score, "kappa": 0.5, "start": start}
    found = learn_structure(data, search="greedy", **settings)
    assert len(found.trace) >= 2
    for arcs, after in zip(replay(found.trace, start), [*found.trace.score, None]):
        best = max(score_structure(s, data, **settings) for s in neighbours(arcs, data))
        assert best == pytest.approx(after) if after else best <= found.score + 1e-6


def test_stronger_searches_close_the_gap_to_exact_search():
    reached = dict.fromkeys(["greedy", "tabu", "orderings", "auto"], 0)
    for seed in range(12):
        data = problem(9, seed, 1000)[1]
        best = learn_structure(data, search="exact", score="bdeu").score
        scores = {s: learn_structure(data, search=s, score="bdeu").score for s in reached}
        assert scores["greedy"] - 1e-6 <= min(scores["tabu"], scores["auto"])
        for search, score in scores.items():
            assert score <= best + 1e-6
            reached[search] += score >= best - 1e-6
    assert reached["greedy"] < reached["tabu"] <= reached["auto"]
    assert min(reached["auto"], reached["orderings"]) >= 11


@given(
    st.integers(0, 10**6), st.sampled_from(SEARCHES), st.sampled_from(SCORES), st.integers(1, 3)
)
def test_constraints_hold_and_the_trace_leads_from_the_start(seed, search, score, cap):
    gold, data, start = problem(7, seed, 200)
    rng = np.random.default_rng(seed)
    a, b, c = rng.permutation(gold.nodes).tolist()[:3]
    required = [(a, b), (b, c)]
    pairs = [arc for arc in itertools.permutations(gold.nodes, 2) if arc not in required]
    forbidden = [arc for arc in pairs if rng.random() < 0.3]
    found = learn_structure(
        data, start, search, score, required=required, forbidden=forbidden, max_parents=cap
    )
    assert set(required) <= set(found.arcs) and not set(forbidden) & set(found.arcs)
    assert most_parents(found.arcs) <= cap and found.finished

    steps = replay(found.trace, start)
    assert set(steps[-1]) == set(found.arcs) and all(map(is_acyclic, steps))
    scores = [score_structure(arcs, data, score, start=start) for arcs in steps]
    assert np.allclose(found.trace.score, scores[1:]) and np.isclose(found.score, scores[-1])
    assert np.allclose(found.trace.gain, np.diff(scores), atol=1e-6)


@pytest.mark.parametrize("search", SEARCHES)
def test_a_tiny_kappa_keeps_the_start_network(search):
    _, data, start = problem(6, seed=2, n_cases=100)
    found = learn_structure(data, start, search, kappa=1e-200)
    assert set(found.arcs) == set(start.arcs) and found.trace.empty


@pytest.mark.parametrize("search", ["greedy", "tabu", "orderings", "auto"])
@pytest.mark.parametrize("score", ["auto", "bdeu"])
def test_the_order_of_columns_and_rows_changes_nothing(search, score):
    data = problem(12, seed=4, arc_probability=0.25)[1]
    data["copy"] = data["X1"]
    shuffled = data.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    one, other = (learn_structure(d, search=search, score=score) for d in (data, shuffled))
    assert set(one.arcs) == set(other.arcs) and one.trace.equals(other.trace)
    assert other.nodes == tuple(shuffled.columns)


def test_a_seed_gives_the_same_result_in_another_process():
    code = (
        "from cnm_bn import datasets; from cnm_bn.bn.structure import learn_structure;"
        "print(learn_structure(datasets.child().sample(300, seed=0), score='bdeu', seed=5).arcs)"
    )
    other = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"PYTHONHASHSEED": "17"},
        capture_output=True,
        text=True,
        check=True,
    )
    here = learn_structure(sample(datasets.child(), 300, seed=0), score="bdeu", seed=5)
    assert other.stdout.strip() == str(here.arcs)


def test_the_defaults_recover_alarm_where_greedy_search_does_not():
    gold = datasets.alarm()
    data = sample(gold, 5000, seed=77)
    assert equivalence_distance(learn_structure(data), gold) <= 5
    assert (
        equivalence_distance(learn_structure(data, search="greedy", score="bdeu"), gold) >= 15
    )


def count_scorings(monkeypatch, interrupt_at=None):
    calls, score_additions = itertools.count(1), scorer.score_additions

    def counted(*arguments):
        if next(calls) == interrupt_at:
            raise KeyboardInterrupt
        return score_additions(*arguments)

    monkeypatch.setattr(scorer, "score_additions", counted)
    return calls


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("moment", [1, 14, 18])
def test_an_interrupt_returns_the_best_structure_so_far(monkeypatch, search, moment):
    data = problem(10, seed=0, n_cases=1000)[1]
    count_scorings(monkeypatch, moment)
    found = learn_structure(data, search=search)
    assert not found.finished and "unfinished" in repr(found)
    assert found.score == pytest.approx(score_structure(found, data))
    assert set(replay(found.trace)[-1]) == set(found.arcs)
    assert found.arcs or moment == 1 or search == "orderings"


def test_effort_buys_work(monkeypatch):
    data, work = problem(16, seed=0, arc_probability=0.2)[1], []
    for effort in (0.01, 1, 4):
        with monkeypatch.context() as patch:
            calls = count_scorings(patch)
            work.append((learn_structure(data, effort=effort).score, next(calls)))
    assert work[0][1] < work[1][1] < work[2][1] and work[0][0] <= work[2][0] + 1e-6


@pytest.mark.parametrize("progress", [True, False])
def test_only_a_long_search_shows_progress(monkeypatch, capsys, progress):
    data, tqdm = problem(6, seed=0)[1], structure.tqdm
    monkeypatch.setattr(
        structure, "tqdm", lambda **kw: tqdm(**kw | {"delay": 0, "mininterval": 0})
    )
    learn_structure(data, progress=progress)
    assert ("best score" in capsys.readouterr().err) == progress


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("score", SCORES)
def test_odd_tables(search, score):
    def arcs(data):
        return {frozenset(arc) for arc in learn_structure(data, None, search, score).arcs}

    assert not arcs({"only": ["a", "b", "b"]})
    assert not arcs({"a": ["one row"], "b": [1]})
    assert arcs({1: [0, 1] * 20, "same": ["x"] * 40, 2.5: [True, False] * 20}) == {
        frozenset([1, 2.5])
    }


def test_columns_with_many_states():
    rng = np.random.default_rng(0)
    town, noise = rng.integers(0, 300, (2, 6000))
    data = pd.DataFrame({"town": town, "county": town // 20, "noise": noise}).astype("category")
    assert [set(arc) for arc in learn_structure(data).arcs] == [{"town", "county"}]


def test_no_search_builds_a_table_past_the_limit(monkeypatch):
    data = problem(6, seed=0, n_cases=3000, arc_probability=0.9)[1]
    assert most_parents(learn_structure(data).arcs) > 2
    monkeypatch.setattr(limits, "table_cells", 12)
    for search in ("greedy", "tabu", "orderings"):
        assert most_parents(learn_structure(data, search=search).arcs) <= 2


def test_marks_name_errors_corrections_and_the_right_move():
    moves = [("add", "b", "a"), ("add", "a", "c"), ("reverse", "b", "a"), ("delete", "c", "d")]
    moves += [("delete", "a", "c"), ("add", "b", "c"), ("delete", "e", "d")]
    trace = pd.DataFrame(moves, columns=["move", "parent", "child"])
    gold = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")]
    marked = mark_trace(trace, [("c", "d"), ("e", "d")], gold)
    assert marked["mark"].tolist() == ["E", "E", "C", "E", "C", "", "E"]
    wrong = marked.right_move[marked["mark"] == "E"].tolist()
    assert wrong == ["add a → b", "leave alone", "leave alone", "reverse e → d"]
    with pytest.raises(ValueError, match="start must be"):
        mark_trace(trace, None, gold)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"search": "best"}, "search must be one of"),
        ({"score": "aic"}, "score must be one of"),
        ({"score": "bde"}, "needs prior"),
        ({"score": "k2", "prior": datasets.sprinkler()}, "takes no prior"),
        ({"kappa": 0}, "kappa"),
        ({"kappa": 2}, "kappa"),
        ({"ess": 0}, "ess"),
        ({"effort": -1}, "effort"),
        ({"seed": "x"}, "seed"),
        ({"max_parents": -1}, "max_parents"),
        ({"start": [("a", "z")]}, "start names 'z'"),
        ({"forbidden": [("a", "z")]}, "forbidden names 'z'"),
        ({"required": [("a", "b"), ("b", "a")]}, "required has a cycle"),
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "both required and forbidden"),
        ({"required": [("a", "b")], "max_parents": 0}, "max_parents is 0"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        learn_structure({"a": [0, 1], "b": [0, 1]}, **settings)


@pytest.mark.parametrize("n_nodes", [18, 60])
def test_exact_search_refuses_a_large_network(n_nodes):
    with pytest.raises(LimitError, match="search='auto'"):
        learn_structure(np.eye(n_nodes, dtype=int), search="exact")


def mixture_by_prediction(data, node, parents):
    """The mixture's definition: each kind predicts the cases one at a time."""

    def in_turn(rows, alpha):
        seen, total = Counter(), 0.0
        for row, state in zip(rows, data[node]):
            total += math.log(
                (seen[row, state] + alpha[state]) / (seen[row] + sum(alpha.values()))
            )
            seen.update([(row, state), row])
        return total

    totals = data[node].value_counts()
    shares, size = (totals + 1) / (totals + 1).sum(), len(totals)
    fee = np.log(shares) @ totals - in_turn([0] * len(data), dict.fromkeys(totals.index, 1))
    rows = [str(row) for row in data[parents].to_numpy().tolist()]
    kinds = [in_turn(rows, dict.fromkeys(totals.index, a)) for a in (0.03, 0.2, 1)]
    kinds += [in_turn(rows, (s * size * shares).to_dict()) - fee for s in (2, 20)]
    return np.logaddexp.reduce([*kinds, -len(data) * math.log(size)]) - math.log(6)


@pytest.mark.parametrize("n_cases", [7, 300, 50_001])  # the last is too long for look-up tables
def test_the_mixture_score_is_its_definition(n_cases):
    gold = cb.random_network(3, 3, arc_probability=1, seed=n_cases)
    data = gold.sample(n_cases, seed=0)
    families = {node: [a for a, b in gold.arcs if b == node] for node in gold.nodes}
    expected = sum(mixture_by_prediction(data, *family) for family in families.items())
    assert cb.score_structure(gold, data, "mixture") == pytest.approx(expected, rel=1e-9)


def test_repeated_rows_do_not_make_the_default_memorise_them():
    noise = pd.DataFrame(np.random.default_rng(0).integers(4, size=(1000, 12)))
    net = cb.learn(pd.concat([noise, noise[:300]]), progress=False)
    assert max(table.size for table in net.arrays) < 4 * 1300
