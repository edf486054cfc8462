"""The peers' structure searches, each as a job that returns its arcs."""

import logging
import warnings
from typing import Any

import pandas as pd

Arcs = list[tuple[str, str]]


def import_peers() -> None:
    """Import the peers before any job is forked, so that no job is charged for it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import pgmpy.estimators  # noqa: F401
        import pyagrum  # noqa: F401
    logging.getLogger("pgmpy").setLevel(logging.ERROR)


def agrum_learner(data: pd.DataFrame) -> Any:
    import pyagrum

    return pyagrum.BNLearner(data)


def agrum_search(data: pd.DataFrame, method: str) -> Arcs:
    """pyAgrum's "miic" (its default), or its "greedy" or "tabu" search with BDeu."""
    learner = agrum_learner(data)
    if method == "miic":
        learner.useMIIC()
    else:
        learner.useScoreBDeu()
        learner.useNoPrior()
        if method == "greedy":
            learner.useGreedyHillClimbing()
        else:
            learner.useLocalSearchWithTabuList()
    return [
        (learner.nameFromId(a), learner.nameFromId(b)) for a, b in learner.learnDAG().arcs()
    ]


def pgmpy_search(data: pd.DataFrame) -> Arcs:
    """pgmpy's hill climbing with BDeu, at an equivalent sample size of 1."""
    from pgmpy.estimators import BDeu, HillClimbSearch

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        score = BDeu(data, equivalent_sample_size=1)
        return list(HillClimbSearch(data).estimate(score, show_progress=False).edges())


def pgmpy_score(arcs: Arcs, data: pd.DataFrame) -> float:
    """pgmpy's BDeu score of a structure, at an equivalent sample size of 1."""
    from pgmpy.base import DAG
    from pgmpy.estimators import BDeu

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return BDeu(data, equivalent_sample_size=1).score(DAG(arcs))
