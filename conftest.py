"""Set-up shared by tests/ and by the examples in docstrings."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import cnm_bn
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


@pytest.fixture(autouse=True)
def _example_names(request: pytest.FixtureRequest, doctest_namespace: dict[str, Any]) -> None:
    """Run each docstring example in an empty folder, with the public names imported."""
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
        public = {name: getattr(cnm_bn, name) for name in cnm_bn.__all__}
        doctest_namespace.update(public, np=np, pd=pd)
