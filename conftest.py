"""Set-up shared by tests/ and by the examples in docstrings."""

import os
from pathlib import Path
from typing import Any

import pytest
from hypothesis import settings

from tools.public_data import VARIABLE, public_data_folder

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data() -> Path:
    """The folder of public networks/, formats/ and tables/. Skips when absent; fails in CI."""
    folder = public_data_folder()
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CNM_BN_REQUIRE_DATA") else pytest.skip
        stop(f"no public data: set {VARIABLE} to its folder")
    return folder


def _public_names() -> dict[str, Any]:
    import importlib
    import pkgutil

    import numpy
    import pandas

    import cnm_bn

    names = {"np": numpy, "pd": pandas}
    for info in pkgutil.walk_packages(cnm_bn.__path__, "cnm_bn."):
        if "._" not in info.name:
            module = importlib.import_module(info.name)
            names |= {n: getattr(module, n) for n in getattr(module, "__all__", [])}
            if info.name == "cnm_bn.datasets":
                names["datasets"] = module
    return names


@pytest.fixture(autouse=True)
def _example_names(request: pytest.FixtureRequest, doctest_namespace: dict[str, Any]) -> None:
    """Run each docstring example in an empty folder, with the public names imported."""
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
        doctest_namespace.update(_public_names())
