"""Sampling, distances, drawing, the bootstrap and studies, beside the peers that offer them."""

import math
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyagrum as gum
from joblib.externals.loky import get_reusable_executor
from pgmpy.base import DAG
from pgmpy.readwrite import BIFReader
from pgmpy.sampling import BayesianModelSampling

from benchmarks.harness import OURS, Job, race
from benchmarks.peers_r import run_bnlearn, structure_in_r
from cnm_bn.bn.confidence import bootstrap_arcs
from cnm_bn.bn.distances import cross_entropy, equivalence_distance, structural_difference
from cnm_bn.bn.equivalence import d_separated
from cnm_bn.bn.experiment import REPORTED, run_experiment
from cnm_bn.bn.sampling import sample
from cnm_bn.bn.simulation import perturb, random_network
from cnm_bn.bn.studies import run_study
from cnm_bn.bn.tables import learn_tables
from cnm_bn.plots.experiments import draw_experiment
from cnm_bn.plots.networks import draw_network
from cnm_bn.plots.posteriors import draw_posteriors
from tools.public_data import network_path, public_network

Row = dict[str, Any]
GREEDY: dict[str, Any] = {"search": "greedy", "score": "bdeu"}


def sampling(name: str, n: int) -> Row:
    """Each library has its network loaded, and returns a labelled table."""
    net, agrum = public_network(name), gum.loadBN(str(network_path(name)))

    def with_pyagrum() -> pd.DataFrame:
        generator = gum.BNDatabaseGenerator(agrum)
        generator.drawSamples(n)
        return generator.to_pandas()

    contenders: dict[str, Job] = {
        OURS: partial(sample, net, n, 0),
        "bnlearn": partial(run_bnlearn, f"rbn(net, {n})", network=network_path(name)),
    }
    if n * len(net.nodes) < 5_000_000:  # beyond that, these two take many seconds
        pgmpy = BayesianModelSampling(BIFReader(str(network_path(name))).get_model())
        contenders["pyAgrum"] = with_pyagrum
        contenders["pgmpy"] = partial(pgmpy.forward_sample, n, show_progress=False)
    return race("sample", f"{name}, {n:,} rows", contenders, repeats=3, budget=1)


def distances(name: str, folder: Path) -> list[Row]:
    """A public network against a perturbed copy with tables learned from 5,000 cases."""
    gold = public_network(name)
    other = learn_tables(perturb(gold, 0.2, seed=0), gold.sample(5000, seed=0))
    other.save(saved := folder / f"{name}.bif")
    p, q = gum.loadBN(str(network_path(name))), gum.loadBN(str(saved))
    size, (x, y, *known) = f"{name}, {len(gold.nodes)} nodes", gold.nodes[::2][:4]
    setup = f"p <- {structure_in_r(gold)}; q <- {structure_in_r(other)}"
    bnlearn = partial(run_bnlearn, setup=setup, timeout=10)
    entropy: dict[str, Job] = {OURS: partial(cross_entropy, gold, other)}
    if math.prod(gold.sizes) < 10**6:  # pyAgrum's exact method sums over every case
        entropy["pyAgrum"] = lambda: gum.ExactBNdistance(p, q).compute()
    jobs: dict[str, dict[str, Job]] = {
        "structural_difference": {
            OURS: partial(structural_difference, gold, other),
            "bnlearn": partial(bnlearn, "compare(p, q)"),
        },
        "equivalence_distance": {
            OURS: partial(equivalence_distance, gold, other),
            "bnlearn": partial(bnlearn, "shd(p, q)"),
            "pgmpy": lambda: [DAG(net.arcs).to_pdag() for net in (gold, other)],
        },
        "cross_entropy": entropy,
        "d_separated": {
            OURS: partial(d_separated, gold, x, y, known),
            "pyAgrum": lambda: p.isIndependent([x], [y], known),
        },
    }
    return [race(job, size, calls, repeats=3, budget=0.5) for job, calls in jobs.items()]


def bootstrap(name: str, n: int, resamples: int) -> Row:
    """Greedy BDeu search on resamples that keep repeated rows, as bnlearn's do, in one process."""
    data = public_network(name).sample(n, seed=0)
    arguments = "algorithm='hc', algorithm.args=list(score='bde', iss=1)"
    contenders: dict[str, Job] = {
        OURS: partial(bootstrap_arcs, data, resamples, repeats=True, progress=False, **GREEDY),
        "bnlearn": partial(
            run_bnlearn, f"boot.strength(data, R={resamples}, {arguments})", data=data
        ),
    }
    size = f"{name}, {n:,} rows, {resamples} resamples"
    return race("bootstrap_arcs", size, contenders, repeats=1)


def without_peers() -> list[Row]:
    """Features that no peer offers. A picture is timed once, from no cached layout to its PNG."""
    rows = []
    for n in (10, 100, 1000):
        gold = random_network(n, 3, seed=0)
        run = run_experiment(gold, n_cases=500, progress=False, **GREEDY) if n < 1000 else None
        jobs: dict[str, Job] = {
            "random_network": partial(random_network, n, 3, seed=0),
            "perturb": partial(perturb, gold, seed=0),
            "draw_network": lambda gold=gold: draw_network(gold)._repr_png_(),
        }
        if run:
            jobs["run_experiment"] = partial(run_experiment, gold, progress=False, **GREEDY)
            jobs["draw_experiment"] = lambda run=run: draw_experiment(run)._repr_png_()
            jobs["draw_posteriors"] = lambda gold=gold: draw_posteriors(gold)._repr_png_()
        rows += [race(job, f"{n} nodes", {OURS: call}, repeats=1) for job, call in jobs.items()]
    return sorted(rows, key=lambda row: row["job"])


def study(seeds: int, n_jobs: int) -> Row:
    """The first reported experiment at three sample sizes, workers' start-up included."""
    settings = {
        k: v for k, v in REPORTED["9 nodes"].settings.items() if k != "n_cases"
    } | GREEDY

    def job() -> None:
        grid = {"n_cases": [400, 4000, 40_000]}
        run_study(grid, seeds, n_jobs=n_jobs, progress=False, **settings)
        if n_jobs > 1:  # the harness kills this process, which would orphan its workers
            get_reusable_executor(reuse=True).shutdown(kill_workers=True)

    return race("run_study", f"{3 * seeds} runs, n_jobs={n_jobs}", {OURS: job}, repeats=1)


def run() -> dict[str, pd.DataFrame]:
    samples = [("alarm", 100), ("alarm", 100_000), ("alarm", 1_000_000), ("alarm", 10_000_000)]
    samples += [("insurance", 1000), ("hepar2", 1_000_000), ("win95pts", 100_000)]
    with TemporaryDirectory() as folder:
        measures = [
            row for name in ("asia", "alarm", "pigs") for row in distances(name, Path(folder))
        ]
    resampled = [("asia", 1000, 100), ("alarm", 2000, 10), ("alarm", 20_000, 10)]
    tables = {
        "Sampling": [sampling(*case) for case in samples],
        "Distances between networks": sorted(measures, key=lambda row: row["job"]),
        "Bootstrap": [bootstrap(*case) for case in resampled],
        "Experiments and drawings": without_peers(),
        "Studies": [study(10, 1), study(100, 1), study(100, 2)],
    }
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}
