"""Fitting tables, from complete rows and by EM, and `learn` on real tables."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
import pyagrum as gum

import cnm_bn.bn.em  # noqa: F401 (loaded here, so that no timing includes an import)
from benchmarks.harness import OURS, measure, race
from benchmarks.peers_pyagrum import from_pyagrum, hide, in_pyagrum, rows_in_pyagrum
from benchmarks.peers_r import run_bnlearn
from cnm_bn.bn.distances import cross_entropy
from cnm_bn.bn.learning import learn
from cnm_bn.bn.network import BayesNet
from cnm_bn.bn.tables import learn_tables
from cnm_bn.data.encoding import encode
from cnm_bn.data.reading import read_table
from tools.public_data import network_path, public_data_folder, public_network

COMPLETE = [("alarm", 1_000), ("alarm", 100_000), ("alarm", 1_000_000), ("hepar2", 100_000)]
# Network, rows, share of the cells left blank, and whether pyAgrum can finish in time.
HOLED = [
    ("alarm", 1_000, 0.1, True),
    ("alarm", 500, 0.3, True),
    ("child", 1_000, 0.2, True),
    ("alarm", 10_000, 0.1, False),
    ("alarm", 10_000, 0.3, False),
    ("alarm", 100_000, 0.3, False),
]
REAL = ["house-votes", "soybean", "heart-cleveland", "adult"]
ESS = 5.0
Row = dict[str, Any]


def _pyagrum_tables(template: gum.BayesNet, rows: pd.DataFrame, em: bool) -> gum.BayesNet:
    learner = gum.BNLearner(rows, template, ["?"])
    learner.useBDeuPrior(ESS)
    if em:
        learner.useEM(1e-4)
    # Given the network and not its graph, EM would start from the true tables.
    return learner.learnParameters(template.dag(), False)


def _complete(name: str, n_rows: int) -> Iterator[Row]:
    gold = public_network(name)
    rows, size = gold.sample(n_rows, seed=0), f"{name}, {n_rows:,} rows"
    job = f"bn.fit(dag, data, method = 'bayes', iss = {ESS})"
    peers = {
        "bnlearn": partial(run_bnlearn, job, rows, network_path(name), "dag <- bn.net(net)")
    }
    if n_rows <= 100_000:
        peers["pyAgrum"] = partial(
            _pyagrum_tables, in_pyagrum(gold), rows_in_pyagrum(rows), False
        )
    ours = partial(learn_tables, gold.arcs, rows)
    yield race("learn_tables", size, {OURS: ours} | peers, repeats=3, budget=1)
    if n_rows == 1_000:
        ours = partial(learn_tables, gold.arcs, rows, ESS)
        yield race("learn_tables, ess given", size, {OURS: ours} | peers, repeats=3)
    if n_rows == 100_000:
        ours = partial(learn_tables, gold.arcs, rows.astype(str))
        text = {OURS: ours, "pyAgrum": peers["pyAgrum"]}
        yield race("learn_tables, from text columns", size, text, repeats=3, budget=1)


def _holed(name: str, n_rows: int, share: float, with_peer: bool) -> Row:
    """Each way's cross-entropy from the gold network; the two EMs have the same prior."""
    gold = public_network(name)
    rows = hide(gold.sample(n_rows, seed=0), share)

    def error(data: Any, ess: float | None = ESS) -> float:
        return cross_entropy(gold, learn_tables(gold, data, ess))

    def error_of(arrays: tuple[Any, ...]) -> float:
        return cross_entropy(
            gold, BayesNet(gold.variables, gold.arcs, dict(zip(gold.nodes, arrays)))
        )

    ours = measure(lambda: learn_tables(gold, rows, ESS).arrays, repeats=3)
    row = {
        "input": f"{name}, {n_rows:,} rows, {share:.0%} blank",
        "drop rows": error(encode(rows).take(rows.notna().all(axis=1).to_numpy())),
        "fill in the mode": error(rows.fillna(rows.mode().iloc[0])),
        "EM": error_of(ours.value),
        "EM, default prior": error(rows, None),
        "seconds": ours.seconds,
        "MB": ours.megabytes,
    }
    if with_peer:
        fit = partial(_pyagrum_tables, in_pyagrum(gold), rows_in_pyagrum(rows), True)
        peer = measure(lambda: from_pyagrum(fit(), gold).arrays, repeats=1, timeout=35)
        if peer.failure:
            return row | {"note": f"pyAgrum: {peer.failure}"}
        row |= {"pyAgrum EM": error_of(peer.value), "pyAgrum seconds": peer.seconds}
        row["times faster"] = peer.seconds / ours.seconds
    return row


def _real(name: str) -> Row:
    """Learn from four rows in five; judge on the fifth, beside a network with no arcs."""
    table = read_table(public_data_folder() / "tables" / f"{name}.csv")
    test, target = table.sample(frac=0.2, random_state=0), table.columns[-1]
    train = table.drop(test.index)
    timed = measure(lambda: (learn(train, progress=False),), repeats=1)
    (net,) = timed.value
    empty = learn_tables([], train)
    return {
        "table": f"{name}, {len(train):,} rows",
        "seconds": timed.seconds,
        "MB": timed.megabytes,
        "arcs": len(net.arcs),
        "held-out log-likelihood": net.log_likelihood(test, "blank").mean(),
        "with no arcs": empty.log_likelihood(test, "blank").mean(),
        "accuracy": (net.predict(test, target, "blank") == test[target]).mean(),
        "commonest class": (empty.predict(test, target, "blank") == test[target]).mean(),
    }


def run() -> dict[str, pd.DataFrame]:
    return {
        "Fitting tables": pd.DataFrame(row for case in COMPLETE for row in _complete(*case)),
        "Tables with blanks": pd.DataFrame(_holed(*case) for case in HOLED),
        "Networks for real tables": pd.DataFrame(map(_real, REAL)),
    }
