"""The case-by-case algorithms, against the known answers and the definition."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cnm_bn import datasets
from cnm_bn.cnm.backpropagation import backpropagate, backpropagation_steps
from cnm_bn.cnm.contingency import contingency_steps, generate
from cnm_bn.cnm.explosion import expected_neurons, original_neurons, possible_neurons
from cnm_bn.cnm.network import describe, full_network, list_cases
from cnm_bn.cnm.penalty import punish
from cnm_bn.cnm.pruning import beliefs, prune, weights
from cnm_bn.data.limits import LimitError
from cnm_bn.plots.cnm import draw_cnm
from tests.tables_cnm import tables


@pytest.fixture
def patients():
    table = datasets.patients()
    return list_cases(table.drop(columns="disease"), table["disease"])


def test_four_patients(patients):
    rewards = generate(patients)
    assert len(rewards.accumulators) == 22
    assert len({neuron.conditions for neuron in rewards.accumulators}) == 14
    for network in (punish(rewards), backpropagate(patients)):
        assert len(prune(network, 1).accumulators) == 10
        strongest = [(describe(c), label) for c, label in prune(network, 2).accumulators]
        assert strongest == [("S1 ∧ S2", "D1"), ("S3 ∧ S4", "D2")]


@given(tables(), st.integers(1, 4))
def test_accumulators_are_net_votes(table, order):
    X, y = table
    inputs = [(name, value) for name in X for value in sorted(X[name].dropna().unique())]
    rows, expected = [set(row.items()) for row in X.to_dict("records")], {}
    for k in range(1, order + 1):
        for conditions in combinations(inputs, k):
            matching = [c for row, c in zip(rows, y) if row.issuperset(conditions)]
            for label in set(y):
                expected[conditions, label] = 2 * matching.count(label) - len(matching)
    assert backpropagate(list_cases(X, y), order).accumulators == expected


@given(tables(), st.integers(1, 4), st.sampled_from([0.01, 1, 2, 5]))
def test_trainings_agree_above_zero(table, order, threshold):
    cases = list_cases(*table)
    original, grown = backpropagate(cases, order), punish(generate(cases, order))
    assert prune(original, threshold) == prune(grown, threshold)
    assert grown.accumulators.items() <= original.accumulators.items()


def test_trainings_differ_at_zero():
    cases = list_cases({"light": ["red", "green"]}, ["stop", "go"])
    assert len(prune(backpropagate(cases), 0).accumulators) == 4
    assert len(prune(punish(generate(cases)), 0).accumulators) == 2


def test_steps_are_snapshots(patients):
    steps = list(backpropagation_steps(patients))
    assert steps[0] == full_network(patients) and steps[-1] == backpropagate(patients)
    assert [len(s.accumulators) for s in contingency_steps(patients)] == [0, 7, 11, 18, 22]


def test_pruning_removes_disconnected_inputs():
    cases = list_cases({"a": ["x", "x", "y", "z"]}, [1, 1, 0, 0])
    assert prune(backpropagate(cases), 2).inputs == (("a", "x"),)


def test_no_positive_accumulator_gives_no_belief():
    network = backpropagate(list_cases({"a": ["x"] * 3}, [0, 1, 2]))
    assert set(weights(network).values()) == {0}
    assert set(beliefs(network, {("a", "x"): 1}).values()) == {0}


def test_sizes_on_a_table_with_every_row():
    X = pd.MultiIndex.from_product([range(3)] * 3 + [range(2)]).to_frame(index=False)
    cases = list_cases(X.iloc[:, :3], X[3])
    assert len(full_network(cases, 2).accumulators) == original_neurons(3, 3, 2)
    assert len(generate(cases, 2).accumulators) == possible_neurons(3, 3, 2)
    assert expected_neurons(3, 3, 2, n_cases=10**6) == pytest.approx(possible_neurons(3, 3, 2))
    assert expected_neurons(3, 3, 2, n_cases=1) == pytest.approx(6)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda cases: list_cases(pd.DataFrame(), []), "X is empty"),
        (lambda cases: list_cases({"a": [1, 2]}, [1]), "2 rows and y has 1"),
        (lambda cases: list_cases({"a": [1, 2]}, [1, None]), "y has blank"),
        (lambda cases: backpropagate(cases, 0), "max_order"),
        (lambda cases: generate(cases, 2.5), "max_order"),
        (lambda cases: prune(generate(cases), "high"), "threshold"),
        (lambda cases: punish(backpropagate(cases)), "generate"),
        (lambda cases: original_neurons(-1, 2, 2), "n_variables"),
        (lambda cases: draw_cnm(cases), "CNMClassifier or a Network"),
    ],
)
def test_bad_input_is_named(patients, call, message):
    with pytest.raises(ValueError, match=message):
        call(patients)


@pytest.mark.parametrize("train", [backpropagate, generate])
def test_huge_layer_is_refused(train):
    cases = list_cases(np.random.default_rng(0).integers(3, size=(20, 60)), [0, 1] * 10)
    with pytest.raises(LimitError, match="Lower max_order"):
        train(cases, 9)


@pytest.mark.parametrize("threshold", [1, 99])
def test_drawing_keeps_labels_apart_and_literal(threshold):
    X = {"price": ["$5 to $10", "<b>", "a_b"] * 3, "a rather long column name": [*"xxyyzzxyz"]}
    picture = draw_cnm(prune(backpropagate(list_cases(X, ["$a$", "b", "c"] * 3)), threshold))
    picture.canvas.draw()
    texts = [text for text in picture.axes[0].texts if text.get_text()]
    assert r"\$a\$" in [text.get_text() for text in texts]
    boxes = [text.get_window_extent() for text in texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
