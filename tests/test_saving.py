"""Saved models: what comes back, what old files give, and what a failure leaves."""

import csv
import datetime
import io
import json
import os
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from cnm_bn import (
    BayesNet,
    CNMClassifier,
    FuzzyCNMClassifier,
    SparseCNMClassifier,
    datasets,
    learn,
    load,
    read_network,
    read_table,
)
from cnm_bn.data.saving import from_plain, to_plain, write_csv, write_text
from cnm_bn.data.variables import Variable

SAVED = Path(__file__).parent / "saved"
CLASSIFIERS = [CNMClassifier, FuzzyCNMClassifier, SparseCNMClassifier]


def cases():
    """Text, booleans, integers and measurements, with accents, blanks and awkward labels."""
    i = np.arange(120)
    X = pd.DataFrame(
        {
            "città": np.array(["Forlì", "東京", "=1+1", None], object)[i % 4],
            "smoker": i % 3 == 0,
            "doors": i % 5,
            "età": i * 37 % 120 / 2,
        }
    )
    return X, ((X["città"] == "=1+1") & X["smoker"]) | (X["età"] > 40) | (X["doors"] == 4)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("labels", [(False, True), (3, 10), ("1", "não")], ids=str)
def test_a_classifier_comes_back_the_same(tmp_path, classifier, labels):
    X, y = cases()
    model = classifier().fit(X, [labels[k] for k in y])
    model.save(tmp_path / "model.json")
    back = load(tmp_path / "model.json")
    assert type(back) is classifier and back.get_params() == model.get_params()
    assert repr(back.variables_) == repr(model.variables_)
    np.testing.assert_array_equal(back.predict_proba(X.iloc[:, ::-1]), model.predict_proba(X))
    np.testing.assert_array_equal(back.predict(X), model.predict(X), strict=True)
    assert_frame_equal(back.rules(), model.rules())


@pytest.mark.parametrize("ending", [".json", ".bif", ".net", ".xml", ".xdsl"])
def test_a_learned_network_remembers_its_bins(tmp_path, ending):
    X, y = cases()
    net = learn(X.drop(columns="città").assign(ill=y))
    net.save(tmp_path / f"net{ending}")
    back = load(tmp_path / f"net{ending}")
    assert back == net and back.variables[back.index("età")].cuts
    assert back.query("ill", {"età": 55.5}).equals(net.query("ill", {"età": 55.5}))


@pytest.mark.parametrize("kind", [BayesNet, *CLASSIFIERS], ids=lambda kind: kind.__name__)
def test_files_of_version_1_still_load(kind):
    # These samples are never written again: a change that breaks them needs a new version.
    model, (X, _) = load(SAVED / f"{kind.__name__}.json"), cases()
    answers = json.loads((SAVED / "answers.json").read_text())[kind.__name__]
    found = (
        model.predict_proba(X[:8], "ill") if kind is BayesNet else model.predict_proba(X[:8])
    )
    assert type(model) is kind
    np.testing.assert_allclose(np.asarray(found)[:, 1], answers, atol=1e-12)


LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("$tuple")


@given(
    st.recursive(
        LEAVES | st.dates(),
        lambda inner: (
            st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(LEAVES, inner)
        ),
        max_leaves=8,
    )
)
def test_values_keep_their_types(value):
    assert repr(from_plain(json.loads(json.dumps(to_plain(value), allow_nan=False)))) == repr(
        value
    )


@pytest.mark.parametrize(
    "value",
    [
        np.array([[1, 2]], np.uint8),
        np.array([0.1, np.inf, np.nan], np.float32),
        np.empty((0, 3), bool),
        np.array(["não", "x"]),
        np.array([1, "1", None], object),
        Variable(
            1, (pd.Interval(0, 1.5), pd.Timestamp(2024, 1, 31), datetime.date(2024, 1, 1))
        ),
    ],
    ids=repr,
)
def test_arrays_and_pandas_labels_keep_their_types(value):
    assert repr(from_plain(json.loads(json.dumps(to_plain(value), allow_nan=False)))) == repr(
        value
    )


def edited(name, change):
    return io.StringIO(change((SAVED / f"{name}.json").read_text(encoding="utf-8")))


def unchecked(text):
    return text.replace('"checksum"', '"was"')


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: text.replace("Forlì", "Forli"), "changed since it was saved"),
        (lambda text: text.replace('"version":1', '"version":2'), "version 2 .* Upgrade"),
        (lambda text: text.replace('"kind":"', '"kind":"os.'), "holds a 'os"),
        (lambda text: unchecked(text).replace('"variables"', '"other"'), "lacks 'variables'"),
        (lambda text: unchecked(text).replace('"$array":["', '"$array":["V'), "type of array"),
        (lambda text: '{"cells": []}', "not a model that cnm_bn saved"),
    ],
)
@pytest.mark.parametrize("name", ["BayesNet", "CNMClassifier", "SparseCNMClassifier"])
def test_a_damaged_or_foreign_file_is_named_as_such(name, change, message):
    with pytest.raises(ValueError, match=message):
        load(edited(name, change))


def test_reformatting_is_not_damage():
    pretty = edited("BayesNet", lambda t: json.dumps(json.loads(t), indent=2, sort_keys=True))
    assert load(pretty) == read_network(SAVED / "BayesNet.json")


def test_read_network_points_to_load_for_a_classifier():
    with pytest.raises(ValueError, match="cnm_bn.load"):
        read_network(SAVED / "CNMClassifier.json")


@pytest.mark.parametrize("ending", [".json", ".bif"])
def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch, ending):
    path = tmp_path / f"net{ending}"
    datasets.asia().save(path)
    with pytest.raises(ValueError, match="Cannot save b'x', a bytes"):
        BayesNet({"a": [b"x", b"y"]}, [], {"a": [0.5, 0.5]}).save(path)

    def full_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        datasets.alarm().save(path)
    assert list(tmp_path.iterdir()) == [path] and load(path) == datasets.asia()


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions and links")
def test_saving_respects_permissions_and_links(tmp_path):
    usual, path, link = tmp_path / "usual", tmp_path / "file", tmp_path / "link"
    usual.write_text("")
    write_text(path, "one")
    assert path.stat().st_mode == usual.stat().st_mode
    path.chmod(0o600)
    link.symlink_to(path)
    write_text(link, "two")
    assert link.is_symlink() and path.read_text() == "two"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with pytest.raises(FileNotFoundError, match="no folder"):
        write_text(tmp_path / "absent" / "file", "")


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_csv_text_is_never_a_formula(tmp_path):
    labels = ["=1+1", " @x", "\t+A1", "-A1", "-1", "a;=b", "São"]
    write_csv(pd.DataFrame({"=name": pd.Categorical(labels), "n": -1.5}), tmp_path / "t.csv")
    first, second = zip(*rows_of(tmp_path / "t.csv"))
    assert first == ("'=name", "'=1+1", "' @x", "'\t+A1", "'-A1", "-1", "a;=b", "São")
    assert set(second[1:]) == {"-1.5"}
    # Quotes keep it in one cell for a spreadsheet that splits at semicolons.
    assert '"a;=b"' in (tmp_path / "t.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_exported_rules_hold_no_formula(tmp_path, classifier):
    X = pd.DataFrame({"=cmd": ["a", "b"] * 20})
    classifier().fit(X, ["=1+1", "@no"] * 20).save_rules(tmp_path / "rules.csv")
    cells = [cell for row in rows_of(tmp_path / "rules.csv") for cell in row]
    assert {"'=1+1", "'@no"} & set(cells) and not any(c.startswith(("=", "@")) for c in cells)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_loaded_model_predicts_from_a_file_however_it_spells_values(tmp_path, classifier):
    X, y = cases()
    model = classifier().fit(X, y)
    model.save(tmp_path / "model.json")
    X[X.columns[::-1]].to_csv(tmp_path / "new.csv", sep=";", index=False)
    expected, new = model.predict_proba(X), read_table(tmp_path / "new.csv")
    for doors in (int, float, str):
        found = load(tmp_path / "model.json").predict_proba(new.astype({"doors": doors}))
        np.testing.assert_array_equal(found, expected)
