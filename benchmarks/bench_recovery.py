"""How near each library's structure search comes to the network that its data were drawn from."""

import statistics
from functools import partial
from typing import Any

import pandas as pd

import cnm_bn as cb
from benchmarks.harness import OURS, Job, measure
from benchmarks.peers_pybnesian import run_pybnesian
from benchmarks.peers_r import run_bnlearn
from benchmarks.peers_search import agrum_search, import_peers, pgmpy_search
from cnm_bn.bn.experiment import REPORTED
from tools.public_data import public_network

SEEDS = (101, 102, 103)
N_CASES = 5000
# The defaults were chosen on other samples of these six.
FAMILIAR = ("alarm", "insurance", "hailfinder", "hepar2", "win95pts", "andes")


def searches(data: pd.DataFrame) -> dict[str, Job]:
    """Each returns its arcs."""
    jobs: dict[str, Job] = {
        OURS: lambda: list(cb.learn_structure(data, progress=False).arcs),
        "pyAgrum MIIC": partial(agrum_search, data, "miic"),
        "pyAgrum tabu": partial(agrum_search, data, "tabu"),
        "PyBNesian greedy": partial(run_pybnesian, data, timeout=110),
        "bnlearn tabu": partial(run_bnlearn, "tabu(data)", data=data, timeout=110),
    }
    if data.shape[1] <= 40:  # beyond that it takes minutes
        jobs["pgmpy greedy"] = partial(pgmpy_search, data)
    return jobs


def recovery(name: str, golds: list[cb.BayesNet]) -> dict[str, Any]:
    """The mean distance between equivalence classes; blank for a peer that failed on a sample."""
    distances, seconds = [], []
    for gold, seed in zip(golds, SEEDS):
        jobs = searches(gold.sample(N_CASES, seed=seed))
        found = {peer: measure(job, repeats=1, timeout=120) for peer, job in jobs.items()}
        seconds.append(found[OURS].seconds)
        distances.append(
            {
                p: cb.equivalence_distance(gold, m.value)
                for p, m in found.items()
                if not m.failure
            }
        )
    row = {"network": name, "nodes": len(golds[0].nodes), "seconds": max(seconds)}
    return row | pd.DataFrame(distances).mean(skipna=False).to_dict()


def with_sum(networks: dict[str, list[cb.BayesNet]]) -> pd.DataFrame:
    table = pd.DataFrame([recovery(name, golds) for name, golds in networks.items()])
    total = table.drop(columns=["network", "nodes", "seconds"]).sum(skipna=False)
    return pd.DataFrame([*table.to_dict("records"), {"network": "sum", **total}])


def reported_experiments() -> pd.DataFrame:
    """The median structural difference over 100 gold networks, from their start networks."""
    rows = []
    for name, reported in REPORTED.items():
        row = {"experiment": name, "reported": reported.structural_difference}
        for label, options in {
            "greedy": {"search": "greedy", "score": "bdeu"},
            "default": {},
        }.items():
            runs = (
                cb.run_experiment(**reported.settings, **options, seed=seed, progress=False)
                for seed in range(1000, 1100)
            )
            row[label] = statistics.median(
                cb.structural_difference(r.gold, r.learned) for r in runs
            )
        rows.append(row)
    return pd.DataFrame(rows)


def run() -> dict[str, pd.DataFrame]:
    import_peers()
    others = {name: [public_network(name)] * len(SEEDS) for name in ("sachs", "child")}
    for n_nodes, max_states in (15, 5), (30, 3), (60, 4), (100, 2):
        others[f"random, up to {max_states} states"] = [
            cb.random_network(n_nodes, max_states, 3 / n_nodes, seed=seed) for seed in SEEDS
        ]
    return {
        "Recovery of six networks": with_sum(
            {name: [public_network(name)] * len(SEEDS) for name in FAMILIAR}
        ),
        "Recovery of other networks": with_sum(others),
        "The reported experiments": reported_experiments(),
    }
