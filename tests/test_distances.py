"""Equivalence classes, d-separation and the three distances."""

import math
from collections import defaultdict
from itertools import combinations, permutations, product

import numpy as np
import pyagrum as gum
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cnm_bn import datasets
from cnm_bn.bn.distances import (
    cross_entropy,
    equivalence_distance,
    mark_arcs,
    structural_difference,
)
from cnm_bn.bn.equivalence import d_separated, equivalence_class
from cnm_bn.bn.files import read_network
from cnm_bn.bn.network import BayesNet
from cnm_bn.bn.simulation import perturb, random_network
from cnm_bn.bn.tables import learn_tables

seeds = st.integers(0, 10**6)


def v_structures(arcs):
    joined = set(map(frozenset, arcs))
    return frozenset(
        (frozenset((a, b)), c)
        for (a, c), (b, d) in combinations(arcs, 2)
        if c == d and frozenset((a, b)) not in joined
    )


def joint(net):
    """Each case, as a set of (node, state) pairs, and its probability."""
    cases = {}
    for codes in product(*(range(len(v.states)) for v in net.variables)):
        cells = (
            t[tuple(codes[j] for j in (*net.parents[i], i))] for i, t in enumerate(net.arrays)
        )
        case = frozenset((v.name, v.states[k]) for v, k in zip(net.variables, codes))
        cases[case] = math.prod(cells)
    return cases


@given(seeds, st.floats(0.2, 0.9))
def test_directed_arcs_are_those_of_every_equivalent_graph(seed, density):
    arcs = random_network(6, 2, density, seed).arcs
    members = {
        frozenset(tuple(sorted(arc, key=order.index)) for arc in arcs)
        for order in permutations({end for arc in arcs for end in arc})
    }
    members = [m for m in members if v_structures(m) == v_structures(arcs)]
    assert set(equivalence_class(arcs).directed) == frozenset.intersection(*members)
    assert {equivalence_distance(arcs, member) for member in members[:10]} == {0}


def test_a_known_direction_forces_others():
    chain = [("a", "b"), ("b", "c")]
    assert equivalence_class(chain, known=[("a", "b")]).directed == tuple(chain)
    assert equivalence_class(chain, known=[("b", "c")]).undirected == (("a", "b"),)


@pytest.mark.parametrize("name", ["alarm", "insurance", "hailfinder", "win95pts"])
def test_equivalence_classes_agree_with_pgmpy(public_data, name):
    from pgmpy.base import DAG

    net = read_network(public_data / "networks" / f"{name}.bif")
    found, theirs = equivalence_class(net), set(DAG(net.arcs).to_pdag().directed_edges)
    assert set(found.directed) == theirs


@given(seeds, st.permutations(["X1", "X2", "X3", "X4", "X5"]), st.integers(0, 3))
def test_d_separation_is_independence_in_a_random_network(seed, order, n_known):
    net, (x, y, *rest) = random_network(5, 2, 0.4, seed), order
    tables = defaultdict(lambda: np.zeros((2, 2)))
    for case, p in joint(net).items():
        is_first = {node: int(state == "s1") for node, state in case}
        tables[tuple(is_first[node] for node in rest[:n_known])][is_first[x], is_first[y]] += p
    independent = all(abs(np.linalg.det(t / t.sum())) < 1e-13 for t in tables.values())
    assert d_separated(net, x, y, rest[:n_known]) == independent


@given(seeds)
def test_structural_difference_counts_marks(seed):
    gold = random_network(8, seed=seed)
    start = perturb(gold, 0.5, 0.2, seed)
    marks = list(mark_arcs(gold, start).values())
    by_parents = sum(len(set(p) ^ set(q)) for p, q in zip(gold.parents, start.parents))
    assert structural_difference(gold, start) == by_parents
    assert by_parents == marks.count("A") + marks.count("D") + 2 * marks.count("R")


def shuffled(net, rng):
    """The same distribution, with nodes, parents and states in another order."""
    orders = [rng.permutation(len(v.states)) for v in net.variables]
    states, tables = {}, {}
    for i in rng.permutation(len(orders)):
        states[net.nodes[i]] = [net.variables[i].states[k] for k in orders[i]]
        table = net.arrays[i][np.ix_(*(orders[j] for j in (*net.parents[i], i)))]
        tables[net.nodes[i]] = np.moveaxis(table.T, 0, -1)
    return BayesNet(states, net.arcs[::-1], tables)


@given(seeds)
def test_cross_entropy_is_the_sum_over_all_cases_in_any_order(seed):
    gold = random_network(5, 3, 0.5, seed)
    other = shuffled(perturb(gold, 0.6, 0.4, seed), np.random.default_rng(seed))
    q = joint(other)
    expected = sum(p * math.log(p / q[case]) for case, p in joint(gold).items())
    assert cross_entropy(gold, other) == pytest.approx(expected, abs=1e-12)


def test_cross_entropy_agrees_with_pyagrum(tmp_path):
    gold = datasets.asia()
    learned = learn_tables(perturb(gold, 0.5, 0.2, seed=0), gold.sample(300, seed=0))
    gold.save(tmp_path / "p.bif")
    learned.save(tmp_path / "q.bif")
    p, q = (gum.loadBN(str(tmp_path / name)) for name in ("p.bif", "q.bif"))
    bits = gum.ExactBNdistance(p, q).compute()["klPQ"]
    assert cross_entropy(gold, learned) == pytest.approx(bits * math.log(2), rel=1e-5)


@pytest.mark.parametrize("name", ["alarm", "hailfinder", "andes", "pigs"])
def test_cross_entropy_of_large_networks_agrees_with_sampling(public_data, name):
    gold = read_network(public_data / "networks" / f"{name}.bif")
    learned = learn_tables(perturb(gold, 0.1, seed=0), gold.sample(1000, seed=0))
    fresh = gold.sample(20_000, seed=1)
    ratios = gold.log_likelihood(fresh) - learned.log_likelihood(fresh)
    assert cross_entropy(gold, learned) == pytest.approx(ratios.mean(), abs=4 * ratios.sem())
    assert cross_entropy(gold, gold) == 0


def die(**faces):
    return BayesNet({"die": list(faces)}, [], {"die": list(faces.values())})


def test_cross_entropy_is_infinite_only_if_a_possible_case_is_ruled_out():
    assert cross_entropy(die(a=1 - 1e-30, b=1e-30), die(a=1, b=0)) == math.inf
    assert cross_entropy(die(a=0.5, b=0.5), die(b=0.5, c=0.5)) == math.inf
    assert cross_entropy(die(a=1, b=0), die(a=1)) == 0
    assert cross_entropy(die(a=1, b=0), die(c=0.5, a=0.5)) == pytest.approx(math.log(2))
    copy = {"x": [1, 0], "y": [[1, 0], [0, 1]]}
    stuck = {"x": [1, 0], "y": [[1, 0], [1, 0]]}  # differs only in a row that never applies
    p, q = (
        BayesNet({"x": [0, 1], "y": [0, 1]}, [("x", "y")], tables) for tables in (copy, stuck)
    )
    assert cross_entropy(p, q) == 0


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: cross_entropy(datasets.asia(), datasets.sprinkler()), "same nodes"),
        (lambda: cross_entropy(die(a=1), die(b=1)), "states of 'die'"),
        (lambda: cross_entropy(die(a=1), []), "learned must be a BayesNet"),
        (lambda: structural_difference(datasets.asia(), [("smoke", "fire")]), "'fire'"),
        (lambda: structural_difference(datasets.asia(), iter([])), "wrap it in list"),
        (lambda: equivalence_distance([(1, 2), (2, 1)], []), "cycle"),
        (lambda: d_separated(datasets.asia(), "tub", "fire"), "'fire'"),
        (lambda: d_separated(datasets.asia(), "tub", "lung", given="tub"), "only one"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
