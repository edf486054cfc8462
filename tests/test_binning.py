import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

from cnm_bn import datasets
from cnm_bn.data.binning import Binning, cut_between, encode_binned, entropy_cuts
from cnm_bn.data.encoding import encode, encode_like
from cnm_bn.data.reading import read_table

N = 200
rng = np.random.default_rng(0)
finite = st.floats(allow_nan=False, allow_infinity=False)


def read(name, values):
    """The variable that a column becomes beside another column, or None for an identifier."""
    table = pd.DataFrame({name: values}).assign(other="a")
    cases = encode_binned(table, skip_identifiers=True)
    assert np.array_equal(encode_like(table, cases.variables).codes, cases.codes)
    return cases.variables[0] if name in cases.names else None


@given(finite, finite)
def test_a_cut_separates_its_neighbours(a, b):
    low, high = sorted([a, b])
    assert low == high or low <= cut_between(low, high) < high


@given(st.lists(st.integers(0, 40), min_size=1), st.integers(2, 8))
def test_no_equal_share_bin_is_empty(values, bins):
    cuts = Binning(bins=bins).cuts(np.array(values, float))
    assert len(cuts) < bins
    assert set(np.searchsorted(cuts, values)) == set(range(len(cuts) + 1))


def test_equal_shares_are_the_quantiles():
    values = rng.exponential(size=1000)
    sizes = np.bincount(np.searchsorted(Binning(bins=4).cuts(values), values))
    assert sizes.tolist() == [250] * 4


@pytest.mark.parametrize("seed", range(5))
def test_the_first_entropy_cut_is_the_best_of_all(seed):
    counts = np.random.default_rng(seed).integers(1, 9, (12, 3)) * 10.0
    counts[seed + 3 :, 0] += 300

    def mixed(part):
        return part.sum() * entropy(part.sum(0))

    best = min(range(11), key=lambda k: mixed(counts[: k + 1]) + mixed(counts[k + 1 :]))
    assert entropy_cuts(counts, depth=1) == [best]


def test_weights_cut_as_repeats_do():
    values, weights = rng.normal(size=80), rng.integers(1, 4, 80)
    target = (values + rng.normal(0, 0.3, 80) > 0).astype(int)
    repeated = Binning(target.repeat(weights)).cuts(values.repeat(weights))
    assert Binning(target, weights.astype(float)).cuts(values) == repeated


@pytest.mark.parametrize(
    "name, values",
    [
        ("c", pd.Categorical(rng.integers(0, 60, N))),
        ("c", rng.integers(0, 20, N)),
        ("c", rng.choice([100, 250, 9000], N)),
        ("c", rng.choice([0.5, 1.0, 2.0], N)),
        ("c", rng.choice([1.0, 2.0, np.nan], N)),
        ("c", rng.integers(0, 9, N).astype(str)),
        ("c", [f"0{k}" for k in rng.integers(1000, 1040, N)]),
        ("store_id", rng.integers(100, 150, N)),
        ("c", rng.random(N) < 0.5),
        ("c", [7, 1, 4, 9, 2]),
    ],
)
def test_categories_are_never_merged(name, values):
    assert read(name, values) == encode({name: values}).variables[0]


@pytest.mark.parametrize(
    "name, values",
    [
        ("c", rng.normal(size=N)),
        ("c", rng.choice(10**6, N, replace=False)),
        ("c", np.sort(rng.choice(10**5, N, replace=False))),
        ("c", np.arange(N, dtype=float)),
        ("year", np.arange(1800, 2000)),
        ("c", rng.normal(size=N).round(3).astype(str)),
        ("c", pd.array([*rng.integers(18, 90, N), None], "Int64")),
        ("c", [*rng.normal(size=N), np.inf, -np.inf, np.nan]),
        ("c", [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71]),
        ("c", pd.date_range("2020-01-01", periods=N)),
        ("c", pd.date_range("2020-01-01", periods=N, freq="7h", tz="Europe/Rome")),
        ("c", pd.date_range("2020-01-01", periods=N).astype(str)),
        ("c", [datetime.date(2020, 1, 1) + datetime.timedelta(k) for k in range(N)] + [None]),
        ("c", pd.to_timedelta(rng.integers(0, 10**6, N), unit="s")),
    ],
)
def test_measurements_are_cut(name, values):
    variable = read(name, values)
    assert len(variable.cuts) == 2 and len(variable.states) == 3


@pytest.mark.parametrize(
    "name, values",
    [
        ("c", np.arange(N)),
        ("c", rng.permutation(N)[:120] + 5000),
        ("c", np.arange(N).astype(str)),
        ("c", np.arange(1, 15)),
        ("CustomerID", rng.choice(10**8, N)),
        ("Unnamed: 0", np.arange(6)),
        ("c", [f"person {k % 190}" for k in range(N)]),
        ("c", pd.Categorical([f"person {k}" for k in range(N)])),
        ("name", ["Ann", "Bo", "Cy", "Di"]),
    ],
)
def test_identifiers_are_skipped_or_refused_by_name(name, values):
    assert read(name, values) is None
    with pytest.raises(ValueError, match=f"'{name}' looks like an identifier"):
        encode_binned(pd.DataFrame({name: values}).assign(other="a"))


def test_a_word_among_numbers_keeps_its_own_state():
    variable = read("c", [*rng.normal(size=N).astype(str), "<5", "<5"])
    assert variable.states[3:] == ("<5",) and variable.find("<5") == 3
    assert variable.find(99) == 2


def test_a_sample_of_a_network_is_left_alone():
    sample = datasets.insurance().sample(50, seed=0)
    assert encode_binned(sample).variables == encode(sample).variables


def test_public_tables(public_data):
    adult = encode_binned(read_table(public_data / "tables/adult.csv"))
    cut = {v.name for v in adult.variables if v.cuts}
    assert cut == {"age", "fnlwgt", "capital-gain", "capital-loss", "hours-per-week"}
    with pytest.raises(ValueError, match="'animal'"):
        encode_binned(read_table(public_data / "tables/zoo.csv"))
