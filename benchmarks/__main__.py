"""`python -m benchmarks [TOPIC ...]` prints each topic's tables and stores them for the manual."""

import importlib
import re
import subprocess
import sys
from pathlib import Path

from tools.project import NOTEBOOKS

FOLDER = Path(__file__).parent
RESULTS = NOTEBOOKS / "manual" / "results"


def run_topic(topic: str) -> None:
    for name, table in importlib.import_module(f"benchmarks.bench_{topic}").run().items():
        print(f"\n{name}\n{table.to_string(index=False, float_format='{:.4g}'.format)}")
        file = "_".join(re.findall(r"\w+", name.lower()))
        table.to_csv(RESULTS / f"{file}.csv", index=False, float_format="%.4g")


def main(topics: list[str]) -> None:
    known = sorted(path.stem.removeprefix("bench_") for path in FOLDER.glob("bench_*.py"))
    if unknown := set(topics) - set(known):
        sys.exit(f"No topic {', '.join(sorted(unknown))}. The topics are {', '.join(known)}.")
    if len(topics) == 1:
        return run_topic(topics[0])
    # A process for each, or memory freed by one topic would hide what the next one needs.
    for topic in topics or known:
        subprocess.run([sys.executable, "-m", "benchmarks", topic], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
