"""Times R's bnlearn. Rscript is the one named by CNM_BN_RSCRIPT, or else the one on PATH."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Measurement
from cnm_bn.bn.network import BayesNet

VARIABLE = "CNM_BN_RSCRIPT"

# The table travels as raw codes, because a million rows of CSV take longer than the job.
_READ_TABLE = """
labels <- strsplit(readLines("labels.txt", encoding = "UTF-8"), "\\t", fixed = TRUE)
stream <- file("codes.bin", "rb")
data <- lapply(labels, function(own) {{
  codes <- readBin(stream, "integer", {rows}, size = 2) + 1L
  structure(replace(codes, codes == 0L, NA), levels = own[-1], class = "factor")
}})
close(stream)
data <- data.frame(setNames(data, sapply(labels, `[`, 1)), check.names = FALSE)
"""

_TIME_JOB = """
before <- sum(gc(reset = TRUE)[, 2])
began <- Sys.time()
result <- {{ {job} }}
seconds <- as.numeric(Sys.time() - began, units = "secs")
used <- gc()
lines <- c(seconds, sum(used[, ncol(used)]) - before)
if (inherits(result, "bn")) lines <- c(lines, paste(arcs(result)[, 1], arcs(result)[, 2], sep = "\\t"))
if (is.numeric(result) && length(result) == 1) lines <- c(lines, format(result, digits = 17))
writeLines(as.character(lines), "result.txt", useBytes = TRUE)
"""


def _write_table(data: pd.DataFrame, folder: Path) -> str:
    columns = {name: pd.Categorical(column) for name, column in data.items()}
    lines = ["\t".join(map(str, [name, *own.categories])) for name, own in columns.items()]
    (folder / "labels.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    np.array([own.codes for own in columns.values()], np.int16).tofile(folder / "codes.bin")
    return _READ_TABLE.format(rows=len(data))


def structure_in_r(net: BayesNet) -> str:
    """R code for a network's arcs. bnlearn takes many seconds over a large BIF file."""
    families = [[node, *(a for a, b in net.arcs if b == node)] for node in net.nodes]
    parts = [f"[{node}|{':'.join(own)}]" if own else f"[{node}]" for node, *own in families]
    return "model2network(paste0(" + ",\n".join(f"'{part}'" for part in parts) + "))"


def run_bnlearn(
    job: str,
    data: pd.DataFrame | None = None,
    network: Path | None = None,
    setup: str = "",
    timeout: float = 50,
) -> Measurement:
    """Time one R expression, such as `rbn(net, 1000)` or `hc(data)`, as a job for `measure`.

    R sees the table as `data` and the BIF file as `net`; loading them and `setup` are not timed.
    The value holds a learned structure's arcs, or a single number, as tuples of text.
    Keep `timeout` below that of `measure`, which cannot stop R.
    """
    rscript = shutil.which(os.environ.get(VARIABLE, "Rscript"))
    if rscript is None:
        raise RuntimeError(f"skipped, as R is not installed: set {VARIABLE}")
    with tempfile.TemporaryDirectory() as name:
        folder, script = Path(name), ["suppressMessages(library(bnlearn))"]
        if data is not None:
            script.append(_write_table(data, folder))
        if network is not None:
            shutil.copy(network, folder / "net.bif")
            script.append('net <- read.bif("net.bif")')
        (folder / "job.R").write_text("\n".join([*script, setup, _TIME_JOB.format(job=job)]))
        run_program([os.path.abspath(rscript), "job.R"], folder, timeout)
        seconds, megabytes, *rest = (folder / "result.txt").read_text("utf-8").splitlines()
    return Measurement(float(seconds), float(megabytes), [tuple(r.split("\t")) for r in rest])


def run_program(command: list[str], folder: Path, timeout: float) -> None:
    """Run a peer's program in `folder`; a failure becomes a short error for the table."""
    try:
        run = subprocess.run(
            command, cwd=folder, timeout=timeout, capture_output=True, text=True
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError(f"over {timeout:g} s") from None
    if run.returncode:
        raise RuntimeError(" ".join(run.stderr.split())[-100:])
