"""The same values give the same result, whatever holds them."""

import datetime as dt
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import mixdist as md

TEXT = [object, "str", "string", "category", "string[pyarrow]", pd.ArrowDtype(pa.string())]
WHOLE = ["int8", "int64", "uint64", "Int64", "UInt8", "int64[pyarrow]", "float32", object]
FLAGS = [bool, "boolean", "bool[pyarrow]", "category", object]
GAPPED = ["float64", "Int64", "Float64", "int64[pyarrow]", "double[pyarrow]", object]
STEPS = [0.25, 1, 0.75]  # Gower's distances among 0, 1 and 4
BIG = 2**60


def gower(values, **keywords):
    return md.dist(pd.DataFrame({"x": values}), measure="gower", **keywords).condensed


def boxed(*values):
    return pd.Series(values, dtype=object)


@pytest.mark.parametrize("dtype", TEXT, ids=str)
def test_text(dtype):
    assert_allclose(gower(pd.Series(["b", "a", "b"], dtype=dtype)), [1, 0, 1])


@pytest.mark.parametrize("dtype", TEXT, ids=str)
def test_text_with_a_gap(dtype):
    assert_allclose(gower(pd.Series(["b", None, "a"], dtype=dtype)), [np.nan, 1, np.nan])


@pytest.mark.parametrize("dtype", [*WHOLE, "Sparse[int]"], ids=str)
def test_whole_numbers(dtype):
    values = pd.Series([0, 1, 4], dtype=dtype)
    assert_allclose(gower(values), STEPS)
    assert_allclose(gower(values, ordinal="x"), [0.5, 1, 0.5])


@pytest.mark.parametrize("dtype", GAPPED, ids=str)
def test_a_gap_does_not_turn_codes_into_floats(dtype):
    table = pd.DataFrame({"x": pd.Series([2, None, 1], dtype=dtype)})
    column = md.learn(table, nominal="x").columns.loc["x"]
    assert (repr(column["levels"]), column["gaps"]) == ("[1, 2]", 1)


@pytest.mark.parametrize("dtype", FLAGS, ids=str)
def test_flags(dtype):
    column = md.learn(pd.DataFrame({"x": pd.Series([True, False], dtype=dtype)})).columns.loc["x"]
    assert (column["kind"], repr(column["levels"])) == ("nominal", "[False, True]")


@pytest.mark.parametrize(
    ("name", "dtypes"), [("text", TEXT), ("whole", WHOLE), ("flag", FLAGS)], ids=lambda x: x[0]
)
def test_a_group_of_dtypes_gives_one_clustering(name, dtypes):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "text": rng.choice(list("dcba"), 60),
            "whole": rng.integers(0, 30, 60),
            "flag": rng.random(60) < 0.5,
        }
    )
    results = [md.fit(table.astype({name: dtype}), k=4, n_init=1) for dtype in dtypes]
    assert len({(result.objective, *result.labels) for result in results}) == 1


def test_a_narrow_type_does_not_overflow():
    values = np.array([-128, 127, -128], dtype="int8")
    assert_allclose(gower(values), [1, 0, 1])
    assert_allclose(gower(values, nominal="x"), [1, 0, 1])


def test_an_ordered_arrow_dictionary_is_ordinal():
    array = pa.DictionaryArray.from_arrays([0, 2, 1], ["low", "medium", "high"], ordered=True)
    assert_allclose(gower(pd.arrays.ArrowExtensionArray(array)), [1, 0.5, 0.5])


def test_nan_in_an_arrow_column_is_a_gap():
    values = pd.arrays.ArrowExtensionArray(pa.array([1, np.nan, 2]))
    assert_allclose(gower(values, nominal="x"), [np.nan, 1, np.nan])


def test_short_floats_match_their_declared_levels():
    values = np.array([0.1, 0.2, 0.3], dtype="float32")
    assert_allclose(gower(values, ordinal={"x": [0.1, 0.2, 0.3]}), [0.5, 1, 0.5])


def test_in_a_mixed_column_one_is_its_digit_and_is_not_true():
    levels = md.learn(pd.DataFrame({"x": boxed(1, 1.0, "1", True)})).columns.loc["x", "levels"]
    assert levels == ["1", "True"]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT, "", " "])
def test_boxed_numbers_stay_numeric_beside_any_gap(gap):
    distances = gower(boxed(Decimal(0), Fraction(1), 4, gap))
    assert_allclose(distances, [0.25, 1, np.nan, 0.75, np.nan, np.nan])


@pytest.mark.parametrize("shift", [0, 100, -1e6, 1_700_000_000])
def test_negative_numbers_and_shifts(shift):
    assert_allclose(gower(np.array([-8, -3, 0]) + shift), [0.625, 1, 0.375])


@pytest.mark.parametrize(
    "values",
    [
        [1_700_000_000, 1_700_000_010, 1_700_000_040],
        [BIG, BIG + 1, BIG + 4],
        [-BIG, 1 - BIG, 4 - BIG],
        np.array([2**63, 2**63 + 1, 2**63 + 4], dtype="uint64"),
        pd.to_datetime(["2020-02-28", "2020-02-29", "2020-03-03"]),
        pd.to_datetime([BIG, BIG + 1, BIG + 4]),
        np.array(["1500-01-01", "1500-01-02", "1500-01-05"], dtype="M8[s]"),
        boxed(dt.date(2020, 1, 1), dt.datetime(2020, 1, 2), pd.Timestamp("2020-01-05")),
        pd.array([dt.date(2020, 1, day) for day in (1, 2, 5)], dtype="date32[pyarrow]"),
        pd.period_range("2020-01-01", periods=5, freq="D")[[0, 1, 4]],
        boxed(*pd.period_range("2020-01-01", periods=5, freq="D")[[0, 1, 4]]),
        pd.to_timedelta([-1, 0, 3], "h"),
        pd.to_timedelta([BIG, BIG + 1, BIG + 4]),
        boxed(*(dt.timedelta(days) for days in (0, 1, 4))),
    ],
)
def test_full_precision(values):
    assert_allclose(gower(values), STEPS, rtol=1e-6)


@pytest.mark.parametrize("dtype", ["Int64", "int64[pyarrow]", object, "category", "string"])
def test_huge_whole_numbers_keep_their_precision_beside_a_gap(dtype):
    values = boxed(BIG, BIG + 1, BIG + 4, None).astype("Int64").astype(dtype)
    assert_allclose(gower(values, numeric="x")[[0, 1, 3]], STEPS)


def test_time_elapses_as_it_does_when_the_clocks_change():
    clocks = pd.to_datetime(["2024-03-31 01:00", "2024-03-31 03:00", "2024-03-31 06:00"])
    assert_allclose(gower(clocks.tz_localize("Europe/Paris")), STEPS)


def test_several_time_zones_are_compared_as_instants():
    times = ["2024-01-01 09:00+09:00", "2024-01-01 01:00+00:00", "2023-12-31 23:00-05:00"]
    assert_allclose(gower(boxed(*map(pd.Timestamp, times))), STEPS)


def test_dates_match_declared_dates():
    days = [dt.date(2020, 1, day) for day in (1, 2, 5)]
    assert_allclose(gower(days, ordinal={"x": days}), [0.5, 1, 0.5])


@pytest.mark.parametrize("measure", ["gower", "udm"])
@pytest.mark.parametrize(
    ("common", "rare"),
    [
        (BIG + 1, BIG + 2),
        (pd.Timestamp(BIG + 1), pd.Timestamp(BIG + 2)),
        (pd.Timestamp("2020-06-01", tz="Asia/Tokyo"), pd.Timestamp("2021", tz="Asia/Tokyo")),
        (pd.Timedelta("-36h"), pd.Timedelta("1.5s")),
    ],
)
def test_centers_come_back_as_they_went_in(common, rare, measure):
    result = md.fit(pd.DataFrame({"x": [common, rare, common]}), k=2, measure=measure)
    assert list(map(str, result.centers["x"])) == [str(common), str(rare)]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (boxed([1], [2]), "several values in one cell"),
        (boxed((1, [2]), (1, [3])), "several values in one cell"),
        ([1j, 2j], "complex"),
        (boxed(2**70, 2**70 + 1), "too large"),
        (boxed(10**400, 1), "too large"),
        ([-1e308, 1e308], "too wide"),
        (boxed(pd.Timestamp("2020"), pd.Timestamp("2021", tz="UTC")), "without a time zone"),
        (boxed(pd.Timestamp("2021", tz="UTC"), pd.Timestamp("2020")), "without a time zone"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(values, cause):
    with pytest.raises(md.MixdistError, match=f"'x'.*{cause}"):
        gower(values)
