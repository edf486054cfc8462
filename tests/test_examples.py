"""The bundled tables against independent public copies."""

import pandas as pd
import pytest

from cnm_bn import datasets


def rows(table):
    return sorted(map(tuple, table.to_numpy().tolist()))


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("titanic", datasets.titanic),
        ("weather", datasets.weather),
        *((f"monks-{k}-test", lambda k=k: datasets.monks(k)) for k in (1, 2, 3)),
    ],
)
def test_same_rows_as_the_public_table(public_data, name, table):
    public = pd.read_csv(public_data / "tables" / f"{name}.csv")
    assert list(table()) == list(public) and rows(table()) == rows(public)


def test_tic_tac_toe_has_the_public_boards(public_data):
    public = pd.read_csv(public_data / "tables" / "tic-tac-toe.csv")
    public = public.replace({"blank": "empty", "positive": "yes", "negative": "no"})
    assert rows(datasets.tic_tac_toe()) == rows(public)


def test_classes_have_their_names():
    counts = datasets.breast_cancer()["diagnosis"].value_counts().to_dict()
    assert counts == {"benign": 357, "malignant": 212}


def test_an_unknown_monks_problem_is_refused():
    with pytest.raises(ValueError, match="problem must be an integer from 1 to 3"):
        datasets.monks(4)
