"""Where tests and benchmarks find the public data, which the repository does not hold."""

import os
from pathlib import Path

import cnm_bn

VARIABLE = "CNM_BN_DATA"


def public_data_folder() -> Path:
    beside_checkout = Path(__file__).resolve().parents[2] / "shared" / "data"
    return Path(os.environ.get(VARIABLE, beside_checkout)).resolve()


def network_path(name: str) -> Path:
    return public_data_folder() / "networks" / f"{name}.bif"


def public_network(name: str) -> cnm_bn.BayesNet:
    return cnm_bn.read_network(network_path(name))
