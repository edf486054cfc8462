"""Reading and saving tables, networks and models, beside pandas, pyAgrum and pgmpy."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyagrum as gum
from pgmpy import readwrite
from scipy.io import arff

from benchmarks.harness import OURS, Job, race
from cnm_bn import CNMClassifier, datasets, load, random_network, read_network, read_table
from tools.public_data import public_data_folder

Row = dict[str, Any]
PGMPY = {".bif": "BIF", ".net": "NET", ".bifxml": "XMLBIF", ".xdsl": "XDSL"}
QUICK: dict[str, Any] = {"budget": 0.5, "timeout": 20}


def described(name: str, path: Path) -> str:
    return f"{name}, {path.stat().st_size / 1000:,.0f} kB"


def with_pgmpy(path: Path) -> Any:
    return getattr(readwrite, f"{PGMPY[path.suffix]}Reader")(str(path)).get_model()


def network_reading(name: str, path: Path) -> Row:
    contenders: dict[str, Job] = {
        OURS: partial(read_network, path),
        "pyAgrum": partial(gum.loadBN, str(path)),
    }
    if path.stat().st_size < 25_000:  # beyond this pgmpy needs seconds
        contenders["pgmpy"] = partial(with_pgmpy, path)
    return race(f"read {path.suffix}", described(name, path), contenders, **QUICK)


def networks(folder: Path, sizes: tuple[int, ...] = (300, 3000)) -> Iterator[Row]:
    public = public_data_folder()
    for path in [public / "networks/pigs.bif", public / "formats/water_latin1_comments.bif"]:
        yield network_reading(path.stem.partition("_")[0].title(), path)
    nets = {"ALARM": datasets.alarm()}
    for n in sizes:
        nets[f"{n:,} random nodes"] = random_network(
            n, max_states=4, arc_probability=3 / n, seed=1
        )
    for name, net in nets.items():
        net.save(folder / "net.bif")
        theirs = gum.loadBN(str(folder / "net.bif"))
        for ending in PGMPY:
            net.save(path := folder / f"net{ending}")
            yield network_reading(name, path)
            contenders = {
                OURS: partial(net.save, path),
                "pyAgrum": partial(gum.saveBN, theirs, str(folder / f"theirs{ending}")),
            }
            yield race(f"save {ending}", described(name, path), contenders, **QUICK)


def table_reading(name: str, path: Path, peer: Job, peer_name: str = "pandas") -> Row:
    contenders = {OURS: partial(read_table, path), peer_name: peer}
    return race(f"read_table, {path.suffix}", described(name, path), contenders, **QUICK)


def tables(folder: Path, sizes: tuple[int, ...] = (500, 50_000, 500_000)) -> Iterator[Row]:
    """pandas does less: it merges no spellings, checks no row's length and drops 'None'."""
    rng, path = np.random.default_rng(0), folder / "table.csv"
    adult = pd.read_csv(public_data_folder() / "tables/adult.csv")
    for n in sizes:
        kinds = {
            "words": datasets.insurance().sample(n, seed=0),
            "mixed": adult.sample(n, replace=True, random_state=0),
            "integers": pd.DataFrame(rng.integers(0, 5, (n, 20))).add_prefix("x"),
            "decimals": pd.DataFrame(rng.normal(size=(n, 10)).round(4)).add_prefix("x"),
        }
        for kind, table in kinds.items():
            table.to_csv(path, index=False)
            yield table_reading(f"{n:,} rows of {kind}", path, partial(pd.read_csv, path))
    for n in (sizes[0], 10 * sizes[0]):
        adult.head(n).to_excel(path := folder / "table.xlsx", index=False)
        peer = partial(pd.read_excel, path, engine="calamine")
        yield table_reading(f"{n:,} rows of mixed", path, peer, "pandas with calamine")
    path = public_data_folder() / "tables/vote.arff"
    yield table_reading(
        "House votes", path, lambda: pd.DataFrame(arff.loadarff(path)[0]), "SciPy"
    )


def models(folder: Path, orders: tuple[int, ...] = (1, 3, 4)) -> Iterator[Row]:
    X, path = read_table(public_data_folder() / "tables/mushroom.csv"), folder / "model.json"
    y = X.pop("class")
    for order in orders:
        model = CNMClassifier(max_order=order).fit(X, y)
        model.save(path)
        size = described(f"Mushroom, order {order}", path)
        yield race("save a classifier", size, {OURS: partial(model.save, path)}, **QUICK)
        yield race("load a classifier", size, {OURS: partial(load, path)}, **QUICK)


def run() -> dict[str, pd.DataFrame]:
    topics = {"Network files": networks, "Reading tables": tables, "Saved models": models}
    with TemporaryDirectory() as name:
        return {title: pd.DataFrame(rows(Path(name))) for title, rows in topics.items()}
