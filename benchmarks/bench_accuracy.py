"""SparseCNMClassifier beside a forest, a tree, FIGS and the published CNM, on the same folds."""

import time
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api
from imodels import FIGSClassifier
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import OURS, race
from cnm_bn import datasets
from cnm_bn.cnm.classifier import CNMClassifier
from cnm_bn.cnm.sparse_classifier import SparseCNMClassifier
from cnm_bn.data.binning import encode_binned
from cnm_bn.data.reading import read_table
from tools.public_data import public_data_folder

CATEGORICAL = [
    "mushroom",
    "house-votes",
    "tic-tac-toe",
    "car",
    "nursery",
    "zoo",
    "breast-cancer-ljubljana",
    "breast-cancer-wisconsin",
    "kr-vs-kp",
    "soybean",
    "lymphography",
    "titanic",
]
NUMERIC = ["heart-cleveland", "adult", "wine", "breast-cancer-diagnostic", "digits"]
# Public tables that ship with statsmodels: the column whose sign is the class, and any to drop.
UNSEEN = {
    "anes96": ("vote", []),
    "fair": ("affairs", []),
    "modechoice": ("choice", ["individual"]),
    "randhie": ("mdvis", []),
}
SPARSE = "sparse CNM"

# name: (a new model, its size once fitted, whether it needs numbers only)
Contender = tuple[Callable[[], Any], Callable[[Any], int], bool]
MODELS: dict[str, Contender] = {
    SPARSE: (SparseCNMClassifier, lambda m: len(m.rules()), False),
    "forest": (
        lambda: RandomForestClassifier(random_state=0),
        lambda m: sum(tree.get_n_leaves() for tree in m),
        True,
    ),
    "tree": (lambda: DecisionTreeClassifier(random_state=0), lambda m: m.get_n_leaves(), True),
    "FIGS": (lambda: FIGSClassifier(max_rules=28), lambda m: m.complexity_, True),
    "published CNM": (CNMClassifier, lambda m: m.n_rules_, False),
}


def load(name: str) -> tuple[pd.DataFrame, np.ndarray]:
    if name in UNSEEN:
        target, unfair = UNSEEN[name]
        table = getattr(statsmodels.api.datasets, name).load_pandas().data.drop(columns=unfair)
        return table.drop(columns=target), (table[target] > 0).to_numpy(int)
    bundled = {
        "wine": datasets.wine,
        "breast-cancer-diagnostic": datasets.breast_cancer,
        "digits": lambda: load_digits(as_frame=True).frame,
    }
    path = public_data_folder() / "tables" / f"{name}.csv"
    table = bundled[name]() if name in bundled else read_table(path)
    table = table.drop(columns="animal", errors="ignore")
    return table.iloc[:, :-1], pd.factorize(table.iloc[:, -1], sort=True)[0]


def as_numbers(X: pd.DataFrame) -> pd.DataFrame:
    """One column for each label, as the peers need; a blank number becomes the median."""
    numbers = pd.get_dummies(X).astype(float)
    return numbers.fillna(numbers.median())


def cross_validate(name: str, seed: int) -> list[dict[str, Any]]:
    X, y = load(name)
    numbers, rows = as_numbers(X), []
    with warnings.catch_warnings(action="ignore"):  # a class with fewer than five cases
        folds = list(StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y))
    for model_name, (make, size, needs_numbers) in MODELS.items():
        if model_name in ("FIGS", "published CNM") and name in ("adult", "digits"):
            continue  # to keep the run short
        table = numbers if needs_numbers else X
        for train, test in folds:
            start = time.perf_counter()
            model = make().fit(table.iloc[train], y[train])
            seconds = time.perf_counter() - start
            given = model.predict_proba(table.iloc[test])
            truth = (given * (np.unique(y[train]) == y[test, None])).sum(axis=1)
            scores = {
                "accuracy %": 100 * np.mean(model.predict(table.iloc[test]) == y[test]),
                "log loss": -np.log(np.maximum(truth, 1e-3)).mean(),
            }
            sizes = {"size": size(model), "fit seconds": seconds}
            rows.append({"table": name, "model": model_name} | scores | sizes)
    return rows


def compare(title: str, names: Iterable[str], seed: int = 0) -> dict[str, pd.DataFrame]:
    """Means over the tables that every model finished, and each table's accuracy and size."""
    folds = pd.DataFrame([row for name in names for row in cross_validate(name, seed)])
    each = folds.groupby(["table", "model"], sort=False).mean()
    wide = each.unstack("model", sort=False)
    detail = wide["accuracy %"].assign(
        **{"rules": wide["size"][SPARSE], "tree leaves": wide["size"]["tree"]},
        **{"fit seconds": wide["fit seconds"][SPARSE]},
    )
    means = each.groupby("model", sort=False).mean()
    complete = each.groupby("model", sort=False).size() == len(detail)
    return {
        f"{title}, means": means[complete].reset_index(),
        f"{title}, each": detail.rename_axis(columns=None).reset_index(),
    }


def timings() -> pd.DataFrame:
    """Each call on a small, a large and a ten-times table, beside the forest."""
    rng, rows = np.random.default_rng(0), []
    adult, income = load("adult")
    tenfold = pd.concat([adult] * 10, ignore_index=True)
    tenfold["fnlwgt"] += rng.integers(-50_000, 50_000, len(tenfold))
    tenfold["age"] += rng.integers(-2, 3, len(tenfold))
    tables = {"heart": load("heart-cleveland"), "adult": (adult, income)}
    tables["adult x 10"] = tenfold, np.tile(income, 10)
    ours = SparseCNMClassifier().fit(adult, income)
    forest = MODELS["forest"][0]().fit(as_numbers(adult), income)

    def add(name: str, X: pd.DataFrame, y: np.ndarray) -> None:
        size, numbers = f"{name}, {len(X):,} rows", as_numbers(X)
        jobs = {
            "fit": {
                OURS: lambda: SparseCNMClassifier().fit(X, y),
                "forest": lambda: MODELS["forest"][0]().fit(numbers, y),
            },
            "encode_binned": {OURS: lambda: encode_binned(X)},
        }
        if name == "heart":  # on the others FIGS takes minutes
            jobs["fit"]["FIGS"] = lambda: MODELS["FIGS"][0]().fit(numbers, y)
        else:
            jobs["predict"] = {
                OURS: lambda: ours.predict(X),
                "forest": lambda: forest.predict(numbers),
            }
            jobs["explain"] = {OURS: lambda: ours.explain(X)}
        rows.extend(race(job, size, calls, budget=1, timeout=30) for job, calls in jobs.items())

    for name, (X, y) in tables.items():
        add(name, X, y)
    return pd.DataFrame(rows)


def run() -> dict[str, pd.DataFrame]:
    return (
        compare("Twelve categorical tables", CATEGORICAL)
        | compare("Five numeric and mixed tables", NUMERIC)
        | compare("Four tables not used in development", UNSEEN)
        | {"Using the sparse CNM": timings()}
    )
