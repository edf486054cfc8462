"""`python -m benchmarks [TOPIC ...]` prints each topic's tables and stores them in results/."""

import importlib
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def main(topics: list[str]) -> None:
    known = sorted(path.stem.removeprefix("bench_") for path in FOLDER.glob("bench_*.py"))
    if unknown := set(topics) - set(known):
        sys.exit(f"No topic {', '.join(sorted(unknown))}. The topics are {', '.join(known)}.")
    (FOLDER / "results").mkdir(exist_ok=True)
    for topic in topics or known:
        for name, table in importlib.import_module(f"benchmarks.bench_{topic}").run().items():
            print(f"\n{name}\n{table.to_string(index=False, float_format='{:.4g}'.format)}")
            table.to_csv(FOLDER / "results" / f"{name}.csv", index=False, float_format="%.4g")
        sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1:])
