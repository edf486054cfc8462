"""Greedy BDeu search and the scoring of one structure, timed from a DataFrame."""

from functools import partial
from typing import Any

import pandas as pd

import cnm_bn as cb
from benchmarks.harness import OURS, Job, race
from benchmarks.peers_pybnesian import run_pybnesian
from benchmarks.peers_r import run_bnlearn, structure_in_r
from benchmarks.peers_search import agrum_search, import_peers, pgmpy_score
from tools.public_data import public_network

CASES = [
    ("insurance", 5000),
    ("alarm", 5000),
    ("hailfinder", 5000),
    ("win95pts", 5000),
    ("andes", 5000),
    ("pigs", 5000),
    ("alarm", 50_000),
    ("hepar2", 200_000),
    ("insurance", 1_000_000),
    ("alarm", 1_000_000),
]


def greedy(name: str, n_cases: int) -> dict[str, Any]:
    data = public_network(name).sample(n_cases, seed=7)
    contenders: dict[str, Job] = {
        OURS: partial(cb.learn_structure, data, search="greedy", score="bdeu", progress=False),
        "pyAgrum": partial(agrum_search, data, "greedy"),
        "PyBNesian": partial(run_pybnesian, data),
    }
    if data.size < 2_000_000 and data.shape[1] < 100:  # beyond that it is far behind
        contenders["bnlearn"] = partial(run_bnlearn, "hc(data, score='bde', iss=1)", data=data)
    size = f"{name}, {data.shape[1]} nodes, {n_cases:,} rows"
    return race("greedy search", size, contenders, repeats=7)


def scoring(name: str, n_cases: int) -> dict[str, Any]:
    gold = public_network(name)
    data = gold.sample(n_cases, seed=7)
    contenders: dict[str, Job] = {
        OURS: partial(cb.score_structure, gold, data, "bdeu"),
        "pgmpy": partial(pgmpy_score, gold.arcs, data),
        "bnlearn": partial(
            run_bnlearn,
            "score(g, data, type='bde', iss=1)",
            data=data,
            setup=f"g <- {structure_in_r(gold)}",
        ),
    }
    return race("score_structure", f"{name}, {n_cases:,} rows", contenders, repeats=3)


def run() -> dict[str, pd.DataFrame]:
    import_peers()
    scored = [("child", 1000), ("alarm", 100_000), ("alarm", 1_000_000)]
    return {
        "Greedy search": pd.DataFrame([greedy(*case) for case in CASES]),
        "Scoring a structure": pd.DataFrame([scoring(*case) for case in scored]),
    }
