"""Times PyBNesian's greedy search, in the Python named by CNM_BN_PYBNESIAN_PYTHON.

PyBNesian's wheel needs an old pyarrow, so it lives in an environment of its own:

    python3.11 -m venv pybnesian-env
    pybnesian-env/bin/pip install pybnesian==0.5.1 pyarrow==17.0.0 "pandas<3"
    export CNM_BN_PYBNESIAN_PYTHON=$PWD/pybnesian-env/bin/python
"""

import json
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Measurement
from benchmarks.peers_r import run_program

VARIABLE = "CNM_BN_PYBNESIAN_PYTHON"

_SCRIPT = """
import json, resource, sys, time
import numpy as np, pandas as pd, pybnesian

labels, kind = json.load(open("labels.json")), sys.argv[1]
columns = zip(labels.items(), np.load("codes.npy"))
data = pd.DataFrame({name: pd.Categorical.from_codes(codes, own) for (name, own), codes in columns})
if kind != "category":
    data = data.astype(object)
before, began = resource.getrusage(0).ru_maxrss, time.perf_counter()
data = data.astype("category")
net = pybnesian.GreedyHillClimbing().estimate(
    pybnesian.ArcOperatorSet(), pybnesian.BDe(data, 1), pybnesian.DiscreteBN(list(labels)),
    epsilon=1e-6,
)
seconds = time.perf_counter() - began
megabytes = (resource.getrusage(0).ru_maxrss - before) / (1e6 if sys.platform == "darwin" else 1e3)
json.dump([seconds, megabytes, net.arcs()], open("result.json", "w"))
"""


def run_pybnesian(data: pd.DataFrame, timeout: float = 50) -> Measurement:
    """Greedy BDeu search (equivalent sample size 1), as a job for `measure`; the value is its arcs.

    PyBNesian reads only categoricals of text. Turning a table of strings into those is timed;
    integer columns are handed over ready made, in its favour.
    """
    if VARIABLE not in os.environ:
        raise RuntimeError(f"skipped, as PyBNesian is not installed: set {VARIABLE}")
    columns = {name: pd.Categorical(column) for name, column in data.items()}
    labels = {name: list(map(str, own.categories)) for name, own in columns.items()}
    kind = "text" if data.dtypes.iloc[0] in (object, "str") else "category"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "labels.json").write_text(json.dumps(labels))
        np.save(folder / "codes.npy", [own.codes for own in columns.values()])
        run_program(
            [os.path.abspath(os.environ[VARIABLE]), "-c", _SCRIPT, kind], folder, timeout
        )
        seconds, megabytes, arcs = json.loads((folder / "result.json").read_text())
    return Measurement(seconds, megabytes, [tuple(arc) for arc in arcs])
