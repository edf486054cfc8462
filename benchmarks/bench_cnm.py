"""The published CNM: training beside PyFIM, then everything done with a trained model."""

import importlib.util
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import OURS, race
from cnm_bn.cnm.classifier import CNMClassifier
from cnm_bn.cnm.fuzzy_classifier import FuzzyCNMClassifier
from cnm_bn.cnm.thresholds import threshold_curve
from tools.public_data import public_data_folder

Table = tuple[pd.DataFrame, pd.Series]

PUBLIC = [
    ("titanic", 3),
    ("tic-tac-toe", 3),
    ("house-votes", 4),
    ("nursery", 5),
    ("soybean", 3),
    ("mushroom", 3),
    ("mushroom", 5),
    ("kr-vs-kp", 4),
    ("splice", 3),
]
# rows, columns, values in a column, dtype
RANDOM = [
    (100_000, 12, 5, "category"),
    (1_000_000, 12, 5, "category"),
    (100_000, 12, 5, "int64"),
    (50_000, 5, 500, "object"),
]


def public_table(name: str) -> Table:
    table = pd.read_csv(public_data_folder() / "tables" / f"{name}.csv")
    return table.iloc[:, :-1], table.iloc[:, -1]


def random_table(rows: int, columns: int, values: int, dtype: str) -> Table:
    rng = np.random.default_rng(0)
    cells = rng.integers(values, size=(rows, columns))
    if dtype == "object":
        cells = np.array([f"v{k}" for k in range(values)], object)[cells]
    return pd.DataFrame(cells).add_prefix("c").astype(dtype), pd.Series(
        rng.integers(2, size=rows)
    )


def resampled(table: Table, rows: int) -> Table:
    drawn = np.random.default_rng(0).integers(len(table[1]), size=rows)
    return table[0].iloc[drawn], table[1].iloc[drawn]


def mine(miner: str, X: pd.DataFrame, y: pd.Series, order: int) -> int:
    """Count each class's combinations with PyFIM, given its quickest input: lists of integers."""
    import fim

    columns, start = [], 0
    for _, column in X.items():
        codes, values = pd.factorize(column)
        columns.append(np.where(codes < 0, -1, codes + start))
        start += len(values)
    items, (target, classes) = np.column_stack(columns), pd.factorize(y)
    blanks, found = items.min() < 0, []
    for label in range(len(classes)):
        baskets = items[target == label].tolist()
        if blanks:
            baskets = [[item for item in basket if item >= 0] for basket in baskets]
        found.append(getattr(fim, miner)(baskets, supp=-1, zmax=order))
    return sum(map(len, found))


def race_fit(name: str, table: Table, order: int) -> dict[str, Any]:
    def ours() -> int:
        return CNMClassifier(order).fit(*table).n_neurons_

    contenders: dict[str, Callable[[], int]] = {OURS: ours}
    installed = importlib.util.find_spec("fim") is not None
    for miner in ("eclat", "fpgrowth") if installed else ():
        contenders[f"PyFIM {miner}"] = partial(mine, miner, *table, order)
    row = race(f"fit, order {order}", name, contenders, repeats=9, budget=1, timeout=20)
    note = {} if installed else {"other peers": "PyFIM is not installed"}
    return row | {"neurons": ours()} | note


def training() -> pd.DataFrame:
    rows = [race_fit(name, public_table(name), order) for name, order in PUBLIC]
    for shape in RANDOM:
        name = "random {:,} × {}, {} values, {}".format(*shape)
        rows.append(race_fit(name, random_table(*shape), 3))
    table = pd.DataFrame(rows)
    if "times faster" in table:
        mean = np.exp(np.log(table["times faster"]).mean())
        table = pd.DataFrame([*rows, {"job": "geometric mean", "times faster": mean}])
    return table


def in_chunks(X: pd.DataFrame, y: pd.Series, size: int) -> int:
    model = CNMClassifier()
    for start in range(0, len(y), size):
        model.partial_fit(X.iloc[start : start + size], y.iloc[start : start + size])
    return model.n_neurons_


def alone(job: str, size: str, call: Callable[[], Any], repeats: int = 3) -> dict[str, Any]:
    return race(job, size, {OURS: call}, repeats=repeats, budget=1)


def using_a_model() -> pd.DataFrame:
    """A model sorts its rules when first asked, so each of these is timed on its first call."""
    mushroom, rows = public_table("mushroom"), []
    new = {n: resampled(mushroom, n)[0] for n in (100, 100_000, 1_000_000)}
    for order, threshold in ((3, 1000), (3, 1), (5, 1)):
        model = CNMClassifier(order, threshold).fit(*mushroom)
        jobs = {f"predict {n:,} rows": partial(model.predict, X) for n, X in new.items()}
        jobs["explain 100 rows"] = partial(model.explain, new[100])
        jobs["rules"] = model.rules
        jobs["pruned"] = partial(model.pruned, 2000)
        jobs["threshold_curve"] = partial(threshold_curve, model, *mushroom)
        size = f"mushroom, order {order}, {model.n_rules_:,} rules"
        rows += [alone(job, size, call, repeats=1) for job, call in jobs.items()]
    return pd.DataFrame(rows).drop(columns="other peers")


def other_trainings() -> pd.DataFrame:
    adult, rows = public_table("adult"), []
    for n in (300, 30_000, 300_000):
        X, y = resampled(adult, n)
        weights = np.random.default_rng(0).random(len(y))
        jobs = {
            "fit, with measurements": partial(CNMClassifier().fit, X, y),
            "fit, backpropagation": partial(CNMClassifier(method="backpropagation").fit, X, y),
            "fit, every weight different": partial(CNMClassifier().fit, X, y, weights),
            "partial_fit, ten chunks": partial(in_chunks, X, y, n // 10),
            "fuzzy fit": partial(FuzzyCNMClassifier().fit, X, y),
            "fuzzy predict": partial(
                FuzzyCNMClassifier().fit(*resampled(adult, 3000)).predict, X
            ),
        }
        rows += [alone(job, f"adult, {n:,} rows", call) for job, call in jobs.items()]
    return pd.DataFrame(rows).drop(columns="other peers")


def run() -> dict[str, pd.DataFrame]:
    return {
        "Training the published CNM": training(),
        "Using a published CNM": using_a_model(),
        "Weights, chunks and fuzzy evidence": other_trainings(),
    }
