"""Where tests and benchmarks find the public data, which the repository does not hold."""

import os
from pathlib import Path

VARIABLE = "CNM_BN_DATA"


def public_data_folder() -> Path:
    beside_checkout = Path(__file__).resolve().parents[2] / "shared" / "data"
    return Path(os.environ.get(VARIABLE, beside_checkout)).resolve()
