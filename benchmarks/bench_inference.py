"""Queries, posteriors, explanations and predictions, beside pyAgrum, pgmpy and bnlearn."""

import copy
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyagrum as gum
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork

from benchmarks.harness import OURS, race
from benchmarks.peers_pyagrum import hide, in_pyagrum
from benchmarks.peers_r import run_bnlearn
from cnm_bn.bn.network import BayesNet
from tools.public_data import network_path, public_network

NETWORKS = ["alarm", "hailfinder", "andes", "pigs"]
QUESTIONS = 8
# Network, rows, share of the cells left blank.
TABLES = [
    ("alarm", 1_000, 0.0),
    ("alarm", 10_000, 0.0),
    ("alarm", 10_000, 0.3),
    ("hailfinder", 10_000, 0.1),
    ("alarm", 100_000, 0.0),
]
Row = dict[str, Any]


def _in_pgmpy(net: BayesNet) -> DiscreteBayesianNetwork:
    model = DiscreteBayesianNetwork(net.arcs)
    model.add_nodes_from(net.nodes)
    for node, family, array in zip(net.nodes, net.families, net.arrays):
        names = [net.nodes[i] for i in family]
        values = array.reshape(-1, array.shape[-1]).T
        states = {name: list(net.states[name]) for name in names}
        model.add_cpds(
            TabularCPD(node, len(values), values, names[:-1], array.shape[:-1], states)
        )
    return model


def _questions(name: str, n_observed: int) -> Iterator[Row]:
    """Each job is run for every one of several sets of evidence."""
    net, rng = public_network(name), np.random.default_rng(0)
    picks = [rng.permutation(net.nodes)[: n_observed + 1].tolist() for _ in range(QUESTIONS)]
    rows, targets = net.sample(QUESTIONS, seed=0), [pick.pop() for pick in picks]
    labels = [{node: rows.at[t, node] for node in pick} for t, pick in enumerate(picks)]
    codes = [{node: net.states[node].index(s) for node, s in own.items()} for own in labels]
    peer, pgmpy = in_pyagrum(net), VariableElimination(_in_pgmpy(net))
    size = f"{name}, {n_observed} observed, {QUESTIONS} times"

    def all_nodes(engine: Any, evidence: dict[str, int]) -> list[Any]:
        engine.setEvidence(evidence)
        engine.makeInference()
        return [engine.posterior(node) for node in net.nodes]

    def one_node(engine: Any) -> None:
        for target, evidence in zip(targets, codes):
            engine.setEvidence(evidence)
            engine.setTargets({target})
            engine.posterior(target)

    lazy, shafer = gum.LazyPropagation(peer), gum.ShaferShenoyInference(peer)
    repeated = {
        OURS: lambda: [len(net.posteriors(evidence)) for evidence in labels],
        "pyAgrum lazy": lambda: [len(all_nodes(lazy, evidence)) for evidence in codes],
        "pyAgrum Shafer-Shenoy": lambda: [
            len(all_nodes(shafer, evidence)) for evidence in codes
        ],
    }
    yield race("posteriors, repeated", size, repeated, budget=1, timeout=5)
    fresh = [copy.copy(net) for _ in range(3 * QUESTIONS)]
    first = {
        OURS: lambda: [len(fresh.pop().posteriors(evidence)) for evidence in labels],
        "pyAgrum": lambda: [len(all_nodes(gum.LazyPropagation(peer), e)) for e in codes],
    }
    yield race("posteriors, first call", size, first, repeats=3, budget=0.5)
    single = {
        OURS: lambda: [len(net.query(*question)) for question in zip(targets, labels)],
        "pyAgrum lazy": partial(one_node, lazy),
        "pyAgrum elimination": partial(one_node, gum.VariableElimination(peer)),
        "pgmpy": lambda: len(
            [pgmpy.query([t], e, show_progress=False) for t, e in zip(targets, labels)]
        ),
    }
    yield race("query", size, single, budget=0.5, timeout=3)
    explanations = {
        OURS: lambda: [len(net.most_probable_explanation(evidence)) for evidence in labels],
        "pyAgrum": lambda: len(
            [lazy.setEvidence(evidence) or lazy.mpe() for evidence in codes]
        ),
    }
    yield race("most probable explanation", size, explanations, budget=0.5, timeout=5)


def _tables(name: str, n_rows: int, share: float) -> Iterator[Row]:
    net = public_network(name)
    rows, target = hide(net.sample(n_rows, seed=0), share), net.nodes[len(net.nodes) // 2]
    given, peer, pgmpy = rows.drop(columns=target), in_pyagrum(net), _in_pgmpy(net)
    size = f"{name}, {n_rows:,} rows, {share:.0%} blank"
    # pyAgrum has no call for a whole table. It is handed codes, which are made outside the timing.
    codes = np.array([column.cat.codes for _, column in given.items()]).T.tolist()

    def row_by_row(kind: Any) -> None:
        engine = kind(peer)
        engine.setTargets({target})
        names = list(given.columns)
        for row in codes:
            engine.setEvidence({node: code for node, code in zip(names, row) if code >= 0})
            engine.posterior(target)

    contenders = {
        OURS: lambda: net.predict_proba(given, target),
        "pyAgrum": partial(row_by_row, gum.VariableElimination),
    }
    if not share and n_rows <= 10_000:
        contenders["pgmpy"] = lambda: pgmpy.predict_probability(given)
    yield race(
        "predict_proba", size, contenders, budget=1, timeout=20 if n_rows > 10_000 else 8
    )
    if not share and n_rows == 10_000:
        text = given.astype(str)
        ours = {OURS: lambda: net.predict(text, target), "pyAgrum": contenders["pyAgrum"]}
        yield race("predict, from text columns", size, ours, budget=1)
    likelihood = {OURS: lambda: net.log_likelihood(rows)}
    if not share:
        job = "logLik(net, data, by.sample = TRUE)"
        likelihood["bnlearn"] = lambda: run_bnlearn(job, rows, network_path(name))
    yield race("log_likelihood", size, likelihood, repeats=2)


def run() -> dict[str, pd.DataFrame]:
    # Load the modules here, so that no timing includes an import.
    asia = public_network("asia")
    asia.predict({"xray": ["yes"]}, "lung")
    questions = [
        row
        for name in NETWORKS
        for n_observed in (5, len(public_network(name).nodes) // 4)
        for row in _questions(name, n_observed)
    ]
    tables = [row for case in TABLES for row in _tables(*case)]
    questions.sort(key=lambda row: row["job"])
    tables.sort(key=lambda row: row["job"])
    return {"Inference": pd.DataFrame(questions), "Prediction": pd.DataFrame(tables)}
