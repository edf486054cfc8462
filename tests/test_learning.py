"""`learn` from end to end: blanks, numbers and real tables."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.peers_pyagrum import hide
from cnm_bn import datasets
from cnm_bn.bn import structural_em
from cnm_bn.bn.distances import cross_entropy
from cnm_bn.bn.learning import learn
from cnm_bn.bn.structure import learn_structure
from cnm_bn.bn.tables import learn_tables
from cnm_bn.data.encoding import encode
from cnm_bn.data.reading import read_table


@pytest.mark.parametrize("share", [0.1, 0.3])
def test_structural_em_beats_dropping_rows_and_filling_in_the_mode(share):
    gold = datasets.alarm()
    rows = hide(gold.sample(2000, seed=4), share)
    # Even with the true arcs handed to them, the shortcuts do worse.
    dropped = encode(rows).take(rows.notna().all(axis=1).to_numpy())
    shortcuts = [
        learn_tables(gold, data) for data in (dropped, rows.fillna(rows.mode().iloc[0]))
    ]
    net = learn(rows, effort=0.1)
    assert net.states == gold.states
    assert 2 * cross_entropy(gold, net) < min(cross_entropy(gold, other) for other in shortcuts)


@pytest.mark.parametrize(
    ("name", "accuracy"),
    [("house-votes", 0.9), ("soybean", 0.85), ("heart-cleveland", 0.7), ("adult", 0.82)],
)
def test_real_tables_give_sound_networks(name, accuracy, public_data):
    table = read_table(public_data / "tables" / f"{name}.csv")
    test, target = table.sample(frac=0.2, random_state=1), table.columns[-1]
    train = table.drop(test.index)
    net = learn(train, effort=0.1 if name == "soybean" else 1)  # keeps the test short
    assert net.nodes == tuple(table.columns) and max(net.sizes) < 50
    assert not any(
        pd.isna(s) or s in ("", "?", "nan") for own in net.states.values() for s in own
    )
    logs = net.log_likelihood(test, unseen="blank")
    assert (
        logs.mean() > learn_tables([], train).log_likelihood(test, unseen="blank").mean() + 0.3
    )
    assert (net.predict(test, target, unseen="blank") == test[target]).mean() > accuracy
    assert all(answer.sum() == pytest.approx(1) for answer in net.posteriors().values())


def test_the_order_of_the_columns_changes_nothing_with_blanks():
    rows = hide(datasets.asia().sample(300, seed=0), 0.2)
    forwards, backwards = learn(rows, seed=3), learn(rows.iloc[:, ::-1], seed=3)
    assert set(forwards.arcs) == set(backwards.arcs) and forwards == learn(rows, seed=3)
    assert np.allclose(forwards.log_likelihood(rows), backwards.log_likelihood(rows))


def test_constraints_hold_with_blanks():
    rows = hide(datasets.asia().sample(500, seed=0), 0.2)
    net = learn(rows, required=[("xray", "asia")], forbidden=[("bronc", "dysp")], max_parents=1)
    assert ("xray", "asia") in net.arcs and ("bronc", "dysp") not in net.arcs
    assert max(map(len, net.parents)) == 1


def test_an_interrupt_between_searches_keeps_the_latest_arcs(monkeypatch):
    complete = structural_em.complete

    def only_once(cases, parents, *rest):
        if any(parents):
            raise KeyboardInterrupt
        return complete(cases, parents, *rest)

    monkeypatch.setattr(structural_em, "complete", only_once)
    rows = hide(datasets.sprinkler().sample(500, seed=0), 0.1)
    found = learn_structure(rows)
    assert found.arcs and not found.finished
    with pytest.warns(UserWarning, match="interrupted"):
        assert learn(rows).arcs == found.arcs


@pytest.mark.parametrize(
    ("options", "alpha"), [({"score": "k2"}, 1), ({"score": "bdeu"}, 1 / 4), ({"ess": 8}, 2)]
)
def test_the_tables_share_the_scores_pseudo_counts(options, alpha):
    net = learn({"a": [0, 0, 0, 1], "b": [0, 0, 0, 1]}, required=[("a", "b")], **options)
    assert net.table("b").loc[0, 0] == pytest.approx((3 + alpha) / (3 + 2 * alpha))


def test_numbers_are_binned_and_evidence_may_be_a_number():
    iris = datasets.iris()
    net, column = learn(hide(iris, 0.05)), "petal length (cm)"
    low, high = net.states[column][0], net.states[column][-1]
    rows = pd.DataFrame({column: [-5, 1.4, 6.5, np.inf, np.nan]})
    expected = [net.query("species", {column: state}) for state in (low, low, high, high, None)]
    assert np.allclose(net.predict_proba(rows, "species"), expected)
    assert np.allclose([net.query("species", {column: x}) for x in rows[column]], expected)
    assert learn_tables(net, iris[:60]).variables == net.variables
    assert learn(iris[:60], prior=net).variables == net.variables


def test_an_identifier_is_refused_by_name():
    with pytest.raises(ValueError, match="'passenger' looks like an identifier"):
        learn(datasets.titanic().assign(passenger=range(2201)))
