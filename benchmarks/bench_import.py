"""The time from starting Python to being ready to work."""

import subprocess
import sys
from functools import partial

import pandas as pd

from benchmarks.harness import OURS, Measurement, race

IMPORTS = {
    "the package": {
        OURS: "import cnm_bn",
        "pgmpy": "import pgmpy",
        "pyAgrum": "import pyagrum",
    },
    "networks, learning and inference": {
        OURS: "from cnm_bn import BayesNet, learn, read_network; import cnm_bn.bn.inference",
        "pgmpy": "import pgmpy.estimators, pgmpy.inference, pgmpy.models, pgmpy.readwrite",
    },
    "a classifier": {
        OURS: "from cnm_bn import SparseCNMClassifier",
        "scikit-learn": "from sklearn.ensemble import RandomForestClassifier",
    },
}


def timed_import(statement: str) -> Measurement:
    clock = "time.perf_counter()"
    program = f"import time; start = {clock}; {statement}; print({clock} - start)"
    return Measurement(
        float(subprocess.check_output([sys.executable, "-Wignore", "-c", program]))
    )


def run() -> dict[str, pd.DataFrame]:
    rows = [
        race("import", what, {name: partial(timed_import, code) for name, code in each.items()})
        for what, each in IMPORTS.items()
    ]
    return {"Import": pd.DataFrame(rows).dropna(axis="columns", how="all")}
