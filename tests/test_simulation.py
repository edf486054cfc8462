"""Sampling, gold networks and perturbation."""

import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare, kstest

from cnm_bn import datasets
from cnm_bn.bn.distances import cross_entropy, mark_arcs
from cnm_bn.bn.network import BayesNet
from cnm_bn.bn.sampling import (
    SLOTS,
    SPLIT,
    cuts_of,
    sample,
    sample_cases,
    slot_owners,
    throw_darts,
)
from cnm_bn.bn.simulation import perturb, random_network
from cnm_bn.data.limits import LimitError

seeds, chances = st.integers(0, 10**6), st.floats(0, 1)


def one_node(probabilities):
    return BayesNet({"x": range(len(probabilities))}, [], {"x": probabilities})


@pytest.mark.parametrize("n", [400, 2500, 200_000])
def test_whole_cases_follow_the_joint_distribution(n):
    net = random_network(4, max_states=3, arc_probability=0.7, seed=5)
    terms = [x for i, t in enumerate(net.arrays) for x in (t, [*net.parents[i], i])]
    joint = np.einsum(*terms, range(4))
    codes = np.hstack([sample_cases(net, n, seed).codes for seed in range(200_000 // n)])
    counts = np.bincount(np.ravel_multi_index(codes, joint.shape), minlength=joint.size)
    assert chisquare(counts, joint.ravel() * 200_000).pvalue > 0.001


def test_nodes_with_no_arcs_are_independent():
    coins = BayesNet(dict.fromkeys(range(40), [0, 1]), [], dict.fromkeys(range(40), [0.3, 0.7]))
    correlations = np.corrcoef(sample_cases(coins, 50_000, 0).codes) - np.eye(40)
    assert np.abs(correlations).max() < 4.5 / math.sqrt(50_000)


@pytest.mark.parametrize("row", [[1e-5, 1 - 1e-5], [1 - 1e-5, 1e-5], [0.4, 1e-5, 0.6 - 1e-5]])
def test_tiny_probabilities_are_honoured(row):
    codes = sample_cases(one_node(row), 10_000_000, seed=0).codes
    assert 65 < (codes == np.argmin(row)).sum() < 135


@given(st.lists(st.just(0.0) | st.floats(1e-9, 1), min_size=1, max_size=12).filter(any))
def test_no_dart_can_draw_an_impossible_state(weights):
    row = np.array(weights) / sum(weights)
    cuts = cuts_of(row)
    darts = np.r_[0, cuts.ravel(), np.nextafter(cuts.ravel(), 0), 1].clip(0, 1 - 2**-53)
    assert row[throw_darts(cuts, np.zeros(len(darts), int), darts)].all()
    owners = slot_owners(cuts, np.zeros(SLOTS, int), np.arange(SLOTS))
    assert row[owners[owners != SPLIT]].all()


def test_hundreds_of_states_do_not_overflow():
    shift = np.roll(np.eye(300), 1, axis=1)
    net = BayesNet(
        {"a": range(300), "b": range(300)},
        [("a", "b")],
        {"a": np.full(300, 1 / 300), "b": shift},
    )
    a, b = sample_cases(net, 5000, seed=0).codes
    assert len(set(a)) == 300 and (b == (a + 1) % 300).all()


def test_samples_keep_labels_and_extend_one_another():
    net = datasets.child()
    large = sample(net, 30_000, seed=3)
    assert {node: tuple(large[node].cat.categories) for node in large} == net.states
    for n in (0, 1, 700, 2001, 2500):
        pd.testing.assert_frame_equal(sample(net, n, seed=3), large.head(n))
    assert not sample(net, 50).equals(sample(net, 50))


def test_gold_networks_follow_their_recipe():
    nets = [random_network(8, max_states=4, arc_probability=0.3, seed=s) for s in range(150)]
    assert np.mean([len(net.arcs) for net in nets]) == pytest.approx(0.3 * 28, abs=0.6)
    sizes = Counter(len(states) for net in nets for states in net.states.values())
    assert set(sizes) == {2, 3, 4} and chisquare(list(sizes.values())).pvalue > 0.001
    firsts = [t[..., 0].ravel() for net in nets for t in net.arrays if t.shape[-1] == 3]
    assert kstest(np.concatenate(firsts), "beta", (1, 2)).pvalue > 0.001
    assert np.mean([a < b for net in nets for a, b in net.arcs]) == pytest.approx(0.5, abs=0.07)


def differences(gold, p_change, p_add, seed):
    marks = mark_arcs(gold, perturb(gold, p_change, p_add, seed))
    return {(arc, mark) for arc, mark in marks.items() if mark}


@given(seeds, chances, chances, chances, chances)
def test_raising_a_probability_only_adds_changes(seed, density, first, second, other):
    gold, (low, high) = random_network(7, 2, density, seed), sorted([first, second])
    assert differences(gold, other, low, seed) <= differences(gold, other, high, seed)
    few, many = (
        {(frozenset(arc), mark) for arc, mark in differences(gold, p, other, seed)}
        for p in (low, high)
    )
    assert few <= many


def test_the_extremes_of_perturbation():
    gold = datasets.asia()
    assert perturb(gold, 0, 0, seed=1) == gold
    assert not set(perturb(gold, 1, 0, seed=1).arcs) & set(gold.arcs)
    assert len(perturb(gold, 0, 1, seed=1).arcs) == 28


def test_start_tables_stay_close_to_the_truth():
    gold = datasets.alarm()
    assert cross_entropy(gold, perturb(gold, p_change=0, p_add=0.02, seed=0)) < 0.15
    assert cross_entropy(gold, perturb(gold, p_change=1, seed=0)) > 1


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: sample(datasets.asia(), -1), "n must"),
        (lambda: sample(datasets.asia(), 5, seed="x"), "seed must"),
        (lambda: random_network(0), "n_nodes"),
        (lambda: random_network(3, max_states=1), "max_states"),
        (lambda: random_network(3, arc_probability=1.5), "arc_probability"),
        (lambda: perturb(datasets.asia(), p_change=-0.1), "p_change"),
        (lambda: perturb(datasets.asia(), p_add=float("nan")), "p_add"),
        (lambda: perturb([("a", "b")]), "net must be a BayesNet"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize(
    "call, advice",
    [
        (lambda: sample(datasets.asia(), 10**12), "Lower n"),
        (lambda: random_network(5000, arc_probability=0.5), "arc_probability"),
        (lambda: perturb(datasets.alarm(), p_add=1), "p_add"),
        (lambda: perturb(datasets.alarm(), p_add=0.5, seed=0), "p_add"),
        (lambda: perturb(random_network(1000, seed=0), p_add=1), "p_add"),
    ],
)
def test_huge_jobs_are_refused(call, advice):
    with pytest.raises(LimitError, match=advice):
        call()
