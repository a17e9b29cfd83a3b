"""SPSS and Stata files."""

import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import mixdist as md

AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
LIKERT = dict(enumerate(AGREE, 1))
REGIONS = {1: "West", 2: "East", 3: "North"}


@pytest.fixture(params=["sav", "dta"])
def column(request, tmp_path):
    """Write codes with value labels in each format, and read them back."""

    def column(codes, labels):
        path, write = tmp_path / f"a.{request.param}", getattr(pyreadstat, f"write_{request.param}")
        write(
            pd.DataFrame({"q": codes}), path, variable_value_labels={"q": labels} if labels else {}
        )
        return md.read(path).q

    return column


@pytest.fixture
def spss(tmp_path):
    def spss(codes, labels, measure, missing=(), **options):
        pyreadstat.write_sav(
            pd.DataFrame({"q": codes}),
            tmp_path / "a.SAV",
            column_labels={"q": "How so?"},
            variable_value_labels={"q": labels} if labels else {},
            variable_measure={"q": measure},
            missing_ranges={"q": list(missing)} if missing else {},
        )
        return md.read(tmp_path / "a.SAV", **options)

    return spss


@pytest.mark.parametrize(
    ("codes", "labels", "levels", "is_ordered"),
    [
        ([3, 1, 2], REGIONS, ["West", "East", "North"], False),
        ([3, 1, 2, 4], REGIONS, ["West", "East", "North", "4"], False),
        ([1, 2, 4], {1: "West", 3: "East", 4: "North"}, ["West", "2", "East", "North"], False),
        ([1, 2, 3], {1: "Low", 2: "High", 3: "Other"}, ["Low", "High", "Other"], False),
        ([1, 2, 3], {1: "Cat", 2: "Other", 3: "Other"}, ["Cat", "Other"], False),
        ([1, 9], REGIONS | {9: "Refused"}, ["West", "East", "North", "Refused"], False),
        ([5, 1, 2], LIKERT, AGREE, True),
        ([5, 1, 2], dict(enumerate(AGREE[::-1], 1)), AGREE[::-1], True),
        ([5, 1, 2], dict(enumerate(sorted(AGREE), 1)), AGREE, True),
        ([5, 1, 8], LIKERT | {8: "Don't know"}, [*AGREE, "Don't know"], True),
        ([4, 2, 3, 1], {1: "Left", 4: "Right"}, ["Left", "2", "3", "Right"], True),
        ([4, 2, 3], {1: "Left", 2: "2", 3: ".", 4: "Right"}, ["Left", "2", "3", "Right"], True),
        ([2, 4], {1: "Cold", 3: "Mild", 5: "Hot"}, ["Cold", "2", "Mild", "4", "Hot"], True),
    ],
)
def test_value_labels(column, codes, labels, levels, is_ordered):
    found = column(codes, labels)
    assert (found.cat.categories.tolist(), found.cat.ordered) == (levels, is_ordered)
    assert found.tolist() == [labels.get(code, ".").replace(".", str(code)) for code in codes]


@pytest.mark.parametrize(
    ("codes", "labels", "expected"),
    [
        ([18, 40, 89], {89: "89 or older"}, [18, 40, 89]),
        ([18, 89, 99], {18: "18", 89: "89 or older", 99: "Refused"}, [18, 89, np.nan]),
        ([18, 98, 99], {-1: "Refused"}, [18, 98, 99]),
        ([0, 30, 55, 100], {0: "Cold", 100: "Warm"}, [0, 30, 55, 100]),
        ([0, 50, 55, 100], {0: "Cold", 50: "No feeling", 100: "Warm"}, [0, 50, 55, 100]),
        ([1, 5, 99], LIKERT, [1, 5, 99]),
        ([1, np.nan, 2.5], {}, [1, np.nan, 2.5]),
    ],
)
def test_quantities_stay_numbers(column, codes, labels, expected):
    found = column(codes, labels)
    assert found.dtype.kind in "if"
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("measure", ["nominal", "scale", "unknown", "ordinal"])
def test_of_the_measurement_levels_only_ordinal_is_believed(spss, measure):
    assert spss([1, 2, 5], LIKERT, measure).q.cat.ordered
    ranks = spss([1, 2, 3], {1: "Private", 2: "Major", 3: "General"}, measure).q
    assert ranks.cat.ordered == (measure == "ordinal")
    assert (spss([1, 2, 3], {}, measure).q.dtype == "category") == (measure == "ordinal")
    assert spss(range(18, 90), {89: "89 or older"}, measure).q.sum() == sum(range(18, 90))


def test_user_defined_missing_values_go_with_their_labels(spss):
    given = (
        [1, 5, 7, 9, -1],
        LIKERT | {7: "Filtered", -1: "Lost"},
        "scale",
        [{"lo": 7, "hi": 9}, -1],
    )
    table = spss(*given)
    assert table.q.isna().tolist() == [False, False, True, True, True]
    assert (table.q.cat.categories.tolist(), table.q.cat.ordered) == (AGREE, True)
    assert table.attrs["variable_labels"] == {"q": "How so?"}
    assert spss(*given, user_missing=True).q.notna().all()


def test_text_codes(spss):
    found = spss(["m", "f", "", "x"], {"m": "Male", "f": "Female"}, "nominal", ["x"]).q
    assert found.dropna().tolist() == ["Male", "Female"]


def test_extended_missing_values_of_stata(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"q": [1, "a", 3]}),
        tmp_path / "a.dta",
        variable_value_labels={"q": REGIONS | {"a": "Abroad"}},
        missing_user_values={"q": ["a"]},
    )
    found = md.read(tmp_path / "a.dta").q
    assert found.cat.codes.tolist() == [0, -1, 2]
    assert found.cat.categories.tolist() == ["West", "East", "North"]


def test_stata_integers_with_missing_values(tmp_path):
    region = pd.Categorical(["West", None, "East"], ["West", "East"])
    table = pd.DataFrame({"region": region, "age": pd.array([30, None, 41], "Int16")})
    table.to_stata(tmp_path / "a.dta", write_index=False, variable_labels={"age": "Age?"})
    found = md.read(tmp_path / "a.dta")
    assert found.region.dtype == region.dtype
    assert found.age.dtype == float
    assert found.attrs["variable_labels"] == {"age": "Age?"}


def test_dates(column):
    found = column([datetime.date(2024, 1, 31), None], {})
    assert found.dtype.kind == "M"
    assert found[0] == pd.Timestamp("2024-01-31")


def test_times_of_day_are_durations(column):
    found = column([datetime.time(1, 30), None], {})
    assert found.dropna().tolist() == [pd.Timedelta(minutes=90)]


def test_a_labelled_code_apart_from_a_scale_or_a_range_is_missing(column):
    scale = column([1, 2, 3, 4, 5, 97, -5], LIKERT | {97: "Mode error", -5: "Breakoff"})
    assert (scale.cat.categories.tolist(), scale.isna().sum()) == (AGREE, 2)
    ages = column([*range(18, 90), 999], {89: "89 or older", 999: "Out of scope"})
    assert (ages.max(), ages.isna().sum()) == (89, 1)


def test_other_codes_apart_are_answers(column):
    assert column([1, 2, 3, 97], REGIONS | {97: "Abroad"}).notna().all()
    assert column([-2, -1, 0, 1, 2], dict(enumerate(AGREE, -2))).tolist() == AGREE
    assert column([*range(18, 100)], {99: "99 or older"}).notna().all()


def test_one_unlabelled_code_between_two_labels_makes_no_scale(column):
    assert not column([1, 2, 3], {1: "Car", 3: "Bus"}).cat.ordered
