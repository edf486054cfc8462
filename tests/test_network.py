"""Building a BayesNet: what is refused, and that the result is a value."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from cnm_bn import datasets
from cnm_bn.bn.network import BayesNet
from cnm_bn.data.limits import LimitError

STATES = {"rain": ["no", "yes"], "wet": ["no", "yes"]}
TABLES = {"rain": [0.8, 0.2], "wet": [[0.9, 0.1], [0.2, 0.8]]}
GOOD = {"states": STATES, "arcs": [("rain", "wet")], "tables": TABLES}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"states": {}}, "at least one node"),
        ({"states": ["rain", "wet"]}, "must map each node"),
        ({"states": STATES | {"wet": "ny"}}, "'wet' must be a list"),
        ({"states": STATES | {"wet": {"no", "yes"}}}, "'wet' must be a list"),
        ({"states": STATES | {"wet": []}}, "'wet' has no values"),
        ({"states": STATES | {"wet": ["no", "no"]}}, "distinct.*'no'"),
        ({"states": STATES | {"wet": ["no", None]}}, "not blank"),
        ({"arcs": [("rain", "wet"), ("wet", "rain")]}, "cycle"),
        ({"arcs": [("rain", "mud")]}, "'mud'"),
        ({"tables": [[0.8, 0.2]]}, "must map each node"),
        ({"tables": {"rain": [0.8, 0.2]}}, "none for 'wet'"),
        ({"tables": TABLES | {"mud": [1]}}, "'mud'"),
        ({"tables": TABLES | {"wet": [0.5, 0.5]}}, r"'wet' has shape \(2,\)"),
        ({"tables": TABLES | {"wet": [[0.5, 0.5], [1]]}}, "'wet' must be rows of 2"),
        ({"tables": TABLES | {"rain": [1.2, -0.2]}}, r"'rain'.*outside \[0, 1\]"),
        ({"tables": TABLES | {"rain": [np.nan, 1]}}, r"'rain'.*outside \[0, 1\]"),
        ({"tables": TABLES | {"rain": [0.5, 0.6]}}, "'rain' sums to 1.1"),
        ({"tables": TABLES | {"rain": pd.Series({"no": 0.5, "so": 0.5})}}, "labels 'no', 'so'"),
    ],
)
def test_mistakes_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        BayesNet(**GOOD | change)


def test_a_huge_table_is_refused_before_it_is_read():
    with pytest.raises(LimitError, match="40 parents"):
        BayesNet(dict.fromkeys(range(41), (0, 1)), [(i, 40) for i in range(40)], {})


def test_labelled_tables_are_placed_by_label():
    net, tables = datasets.alarm(), {}
    for node in net.nodes:
        table = net.table(node).iloc[::-1, ::-1]
        tables[node] = table.swaplevel() if table.index.nlevels > 1 else table
    assert BayesNet(net.states, net.arcs, tables) == net
    backwards = pd.Series({"yes": 0.2, "no": 0.8})
    assert BayesNet(**GOOD | {"tables": TABLES | {"rain": backwards}}) == BayesNet(**GOOD)


def test_nothing_a_user_holds_can_change_a_network():
    rain = np.array([0.8, 0.2])
    net = BayesNet(**GOOD | {"tables": TABLES | {"rain": rain}})
    table, answer = net.table("wet"), net.posteriors()["rain"]
    rain[0] = table.iloc[0, 0] = answer.iloc[0] = 0
    answer.index.name = "other"
    net.states.clear()
    assert net == BayesNet(**GOOD) and net.states["rain"] == ("no", "yes")
    again = net.posteriors()["rain"]
    assert again.index.name == "rain" and again["no"] == pytest.approx(0.8)
    with pytest.raises(ValueError, match="read-only"):
        net.arrays[0][0] = 0
    with pytest.raises(AttributeError):
        net.arcs = ()


def test_copies_are_equal_and_carry_no_cache():
    net = BayesNet(**GOOD)
    size = len(pickle.dumps(net))
    net.posteriors()
    assert len(pickle.dumps(net)) == size
    assert len({net, pickle.loads(pickle.dumps(net)), copy.deepcopy(net)}) == 1
    assert net != BayesNet(**GOOD | {"tables": TABLES | {"rain": [0.7, 0.3]}}) and net != "net"


def test_labels_may_be_numbers_booleans_and_tuples():
    states = {0: [True, False], ("a", 1): np.array([1.5, 2.5])}
    net = BayesNet(states, [(0, ("a", 1))], dict(zip(states, TABLES.values())))
    assert net.query(("a", 1), {0: False}).to_dict() == pytest.approx({1.5: 0.2, 2.5: 0.8})
    assert net.query(0).to_dict() == pytest.approx({True: 0.8, False: 0.2})
    assert net.predict({0: [False, None]}, ("a", 1)).tolist() == [2.5, 1.5]
    assert list(net.to_networkx().edges) == [(0, ("a", 1))]
