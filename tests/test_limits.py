"""Jobs past a limit are refused before their memory is asked for."""

import gzip
import io
import itertools
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import cnm_bn
from cnm_bn import LimitError, datasets, limits, read_network, read_table

SPARE_MEMORY = 300_000_000


def huge_file(folder):
    with (path := folder / "huge.csv").open("wb") as file:
        file.truncate(limits.file_bytes + 1)  # sparse: it takes no room on disk
    return path


def gzip_that_claims(size):
    return io.BytesIO(gzip.compress(bytes(2_000_000), 0)[:-4] + size.to_bytes(4, "little"))


def workbook_that_claims(size):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.filelist[0].file_size = size
    return io.BytesIO(content.getvalue())


def workbook_with_a_far_cell():
    book = openpyxl.Workbook()
    book.active["XFD1048576"] = "stray"
    book.save(content := io.BytesIO())
    return io.BytesIO(content.getvalue())


def bif_with_parents(n):
    names = [f"v{i}" for i in range(n + 1)]
    variables = "".join(f"variable {v} {{ type discrete [2] {{a, b}}; }}\n" for v in names)
    return io.StringIO(variables + f"probability ({', '.join(names)}) {{ default 0.5 0.5; }}")


def tangled_network():
    """Small tables, but every pair of 40 roots has a child, and every child is observed."""
    pairs = list(itertools.combinations(range(40), 2))
    tables = dict.fromkeys(map(str, range(40)), (0.5, 0.5))
    tables |= {str(pair): [[0.1, 0.9], [0.2, 0.8], [0.3, 0.7], [0.6, 0.4]] for pair in pairs}
    arcs = [(str(root), str(pair)) for pair in pairs for root in pair]
    return cnm_bn.BayesNet(dict.fromkeys(tables, ("a", "b")), arcs, tables), dict.fromkeys(
        map(str, pairs), "a"
    )


def jobs(folder):
    """For each job, the limit that it passes and a call that starts it."""
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (300, 60))).add_prefix("x")
    star, y = [(name, "x0") for name in X.columns[1:]], X["x0"]
    net, evidence = tangled_network()
    path, cnm = huge_file(folder), cnm_bn.CNMClassifier
    return {
        "table file": ("file_bytes", lambda: read_table(path)),
        "open file": ("file_bytes", lambda: read_table(path.open("rb"))),
        "network file": ("file_bytes", lambda: read_network(path)),
        "model file": ("file_bytes", lambda: cnm_bn.load(path)),
        "gzip": ("file_bytes", lambda: read_network(gzip_that_claims(2 * 10**9))),
        "workbook": ("file_bytes", lambda: read_table(workbook_that_claims(2 * 10**9))),
        "far cell": ("table_cells", lambda: read_table(workbook_with_a_far_cell())),
        "default row": ("table_cells", lambda: read_network(bif_with_parents(40))),
        "tables": ("table_cells", lambda: cnm_bn.learn_tables(star, X)),
        "random network": ("table_cells", lambda: cnm_bn.random_network(80, arc_probability=1)),
        "joint": ("table_cells", lambda: net.query(list(net.nodes[:40]))),
        "contingency": ("neurons", lambda: cnm(max_order=9).fit(X, y)),
        "backpropagation": ("neurons", lambda: cnm(9, method="backpropagation").fit(X, y)),
        "query": ("inference_cells", lambda: net.query("0", evidence)),
        "posteriors": ("inference_cells", lambda: net.posteriors(evidence)),
        "explanation": ("inference_cells", lambda: net.most_probable_explanation(evidence)),
        "prediction": ("inference_cells", lambda: net.predict(pd.DataFrame([evidence]), "0")),
        "sample": ("sample_cells", lambda: datasets.alarm().sample(10**9)),
    }


def run_capped():
    """Print what each job gives when it has little memory to spare."""
    import resource
    import time

    with tempfile.TemporaryDirectory() as folder:
        calls, results = jobs(Path(folder)), {}
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_MEMORY,) * 2)
        for name, (limit, call) in calls.items():
            start, message = time.process_time(), "not refused"
            try:
                call()
            except (LimitError, MemoryError) as error:
                message = repr(error)
            results[name] = limit, message, round(time.process_time() - start, 2)
    print(json.dumps(results, indent=1))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on address space")
def test_every_limit_refuses_under_a_memory_cap():
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    command, root = [sys.executable, "-m", "tests.test_limits"], Path(__file__).parents[1]
    run = subprocess.run(command, cwd=root, env=environment, capture_output=True, timeout=120)
    assert run.returncode == 0, run.stderr.decode()
    results = json.loads(run.stdout)
    assert {limit for limit, _, _ in results.values()} == set(type(limits).__slots__)
    for name, (limit, message, _) in results.items():
        assert f"or raise cnm_bn.limits.{limit}" in message, (name, message)


def test_streams_are_counted_and_a_limit_can_be_raised(monkeypatch):
    text = b"a,b\n" + b"x,y\n" * 1000
    sources = [text, gzip.compress(text), gzip.compress(text) + gzip.compress(b"x,y\n")]
    for content in sources:
        monkeypatch.setattr(limits, "file_bytes", 4000)
        with pytest.raises(LimitError, match="the limit is 4,000"):
            read_table(io.BytesIO(content))
        limits.file_bytes = 5000
        assert len(read_table(io.BytesIO(content))) >= 1000


def test_a_file_cannot_pass_the_limit_with_many_tables(monkeypatch):
    monkeypatch.setattr(limits, "table_cells", 500)  # above any one table of ALARM
    with pytest.raises(LimitError, match="alarm.bif: Line .* The network"):
        datasets.alarm()


if __name__ == "__main__":
    run_capped()
