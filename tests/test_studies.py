"""The experiment, studies and the bootstrap, alone and on several workers."""

from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config

from cnm_bn import datasets
from cnm_bn.bn import confidence as confidence_module
from cnm_bn.bn.confidence import Confidence, bootstrap_arcs
from cnm_bn.bn.distances import cross_entropy, equivalence_distance, structural_difference
from cnm_bn.bn.equivalence import EquivalenceClass, equivalence_class
from cnm_bn.bn.experiment import REPORTED, run_experiment
from cnm_bn.bn.graph import parents_of
from cnm_bn.bn.learning import learn
from cnm_bn.bn.simulation import random_network
from cnm_bn.bn.structure import learn_structure
from cnm_bn.bn.studies import run_study
from cnm_bn.bn.trace import replay

seeds = st.integers(0, 10**6)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"search": "greedy", "ess": 5},
        {"score": "k2"},
        {"score": "bdeu"},
        {"score": "bde", "ess": 8},
    ],
)
def test_an_experiment_learns_what_learn_does(options):
    run = run_experiment(**REPORTED["5 nodes"].settings, seed=2, **options)
    prior = {"prior": run.start} if options.get("score") == "bde" else {}
    assert run.learned == learn(run.data, run.start, seed=2, **options, **prior)
    assert set(replay(run.trace, run.start)[-1]) == set(run.learned.arcs)
    summary = run.summary()
    assert summary.loc["learned", "cross_entropy"] == cross_entropy(run.gold, run.learned)
    assert summary.loc["start", "structural_difference"] == structural_difference(
        run.gold, run.start
    )


def test_a_state_missing_from_the_sample_keeps_the_cross_entropy_finite():
    run = run_experiment(datasets.alarm(), n_cases=5, search="greedy")
    assert run.learned.states == run.gold.states
    assert 1 < run.summary().loc["learned", "cross_entropy"] < 100


def test_each_row_of_a_study_is_one_experiment():
    results = run_study({"n_cases": [50, 500], "search": ["greedy", "tabu"]}, [7, 3], n_nodes=5)
    assert len(results.drop_duplicates(["n_cases", "search", "seed"])) == 8
    for row in results.to_dict("records"):
        settings = {name: row[name] for name in ("n_cases", "search", "seed")}
        expected = run_experiment(n_nodes=5, **settings).summary().loc["learned"].to_dict()
        assert {name: row[name] for name in expected} == expected


def study_and_bootstrap(**workers):
    study = run_study({"kappa": [0.1, 1]}, seeds=4, n_nodes=5, n_cases=200, **workers)
    return study, bootstrap_arcs(datasets.asia().sample(200, seed=0), 8, **workers).table


def test_worker_processes_change_nothing():
    for alone, shared in zip(study_and_bootstrap(), study_and_bootstrap(n_jobs=2)):
        pd.testing.assert_frame_equal(alone, shared, check_exact=True)


def test_a_local_dask_cluster_changes_nothing():
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster) as client:
        with parallel_config(backend="dask"):
            results = study_and_bootstrap()
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    for alone, shared in zip(study_and_bootstrap(), results):
        pd.testing.assert_frame_equal(alone, shared, check_exact=True)


def test_an_interrupted_search_stops_the_bootstrap(monkeypatch):
    def interrupted(*args, **options):
        return replace(learn_structure(*args, **options), finished=False)

    monkeypatch.setattr(confidence_module, "learn_structure", interrupted)
    with pytest.raises(KeyboardInterrupt):
        bootstrap_arcs(datasets.titanic(), 3)


def test_the_bootstrap_is_sure_of_exactly_what_data_can_tell():
    gold = datasets.sprinkler()
    found = bootstrap_arcs(gold.sample(20_000, seed=0), 20)
    assert equivalence_distance(gold, found.averaged()) == 0
    strong = found.table[found.table["strength"] > 0.5]
    assert (strong["strength"] == 1).all()
    assert ((strong["direction"] > 0.9) == (strong["child"] == "wet_grass")).all()


def test_the_bootstrap_invents_no_arcs_between_unrelated_columns():
    tables = [random_network(8, 4, 0, seed).sample(120, seed=seed) for seed in range(4)]
    assert sum(len(bootstrap_arcs(t, 10, search="greedy").averaged()) for t in tables) <= 1


def test_the_bootstrap_keeps_directions_that_the_user_fixed():
    days = datasets.sprinkler().sample(2000, seed=0)
    for arc in [("rain", "cloudy"), ("cloudy", "rain")]:
        assert arc in bootstrap_arcs(days, 4, required=[arc]).averaged()
        assert arc in bootstrap_arcs(days, 4, forbidden=[arc[::-1]]).averaged()


def test_the_bootstrap_takes_numbers_blanks_and_unrelated_columns():
    flowers = datasets.iris()
    flowers.iloc[::7, 2] = None
    assert len(bootstrap_arcs(flowers, 3, search="greedy").averaged()) >= 3
    unrelated = pd.DataFrame({0: [1, 1, 2, 2] * 200, 1: ["a", "b"] * 400})
    assert bootstrap_arcs(unrelated, 3).averaged() == ()


@given(seeds, st.floats(0.1, 0.9))
def test_unanimous_resamples_average_to_an_equivalent_network(seed, density):
    net = random_network(9, 2, density, seed)
    assert (
        equivalence_distance(net, Confidence(net.nodes, (equivalence_class(net),)).averaged())
        == 0
    )


@given(seeds, st.floats(0, 1))
def test_quarrelling_resamples_average_to_an_acyclic_network(seed, threshold):
    nets = [random_network(7, 2, 0.5, seed + k) for k in range(4)]
    found = Confidence(nets[0].nodes, tuple(map(equivalence_class, nets)))
    arcs = found.averaged(threshold)
    parents_of(arcs, found.nodes)  # raises on a cycle
    for a, b in arcs:
        assert sum((a, b) in net.arcs or (b, a) in net.arcs for net in nets) >= 4 * threshold


def test_the_weakest_arc_of_a_cycle_is_left_out():
    votes = [["ab", "bc"], ["ab", "bc"], ["ab", "ca"], ["bc", "ca"]]
    classes = tuple(EquivalenceClass(tuple(map(tuple, arcs)), ()) for arcs in votes)
    assert Confidence(("a", "b", "c"), classes).averaged() == (("a", "b"), ("b", "c"))


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: run_experiment(datasets.asia(), n_nodes=4), "either gold or 'n_nodes'"),
        (lambda: run_experiment(n_cases=0), "n_cases"),
        (lambda: run_experiment(9), "gold must be a BayesNet"),
        (lambda: run_study({"cases": [10]}), "'cases' is not a setting.*'n_cases'"),
        (lambda: run_study({"n_cases": 10}), "must be a list"),
        (lambda: run_study({"n_cases": []}), "must be a list"),
        (lambda: run_study({"ess": [1]}, ess=2), "only once"),
        (lambda: run_study({"ess": [1]}, seeds=0), "seeds"),
        (lambda: run_study({"ess": [1]}, n_jobs=0), "n_jobs"),
        (lambda: bootstrap_arcs(datasets.titanic(), 0), "n_resamples"),
        (lambda: bootstrap_arcs(datasets.titanic(), 1).averaged(50), "threshold"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
