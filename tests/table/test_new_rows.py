"""New rows are read under the schema that was fitted."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mixdist as md


@pytest.fixture
def table():
    return pd.DataFrame(
        {
            "pet": ["cat", "cat", "cat", "dog", "dog"],
            "region": [1, 1, 1, 2, 2],
            "health": ["poor", "poor", "poor", "good", "good"],
            "age": [20, 22, 24, 60, 62],
        },
        list("abcde"),
    )


def fit(table, **keywords):
    scale = {"health": ["poor", "fair", "good"]}
    return md.fit(table, k=2, nominal="region", ordinal=scale, **keywords)


def gower(fitted, new, **keywords):
    fitted = pd.DataFrame({"x": fitted})
    learned = md.learn(fitted, measure="gower", **keywords)
    return learned.pairwise(fitted, pd.DataFrame({"x": new}))


def test_the_range_is_frozen():
    assert_allclose(gower([0, 10], [4, 1]), [[0.4, 0.1], [0.6, 0.9]])


@pytest.mark.parametrize("algorithm", ["kmd", "kpt", "kms"])
def test_a_row_has_one_label_alone_and_beside_an_outlier(table, algorithm):
    result = fit(table, algorithm=algorithm)
    new = pd.DataFrame({"pet": None, "region": None, "health": None, "age": [59, 1e9]}, [7, 8])
    assert result.predict(new.iloc[:1]).to_dict() == {7: 1}
    assert result.predict(new).to_dict() == {7: 1, 8: 1}


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.iloc[:, ::-1],
        lambda rows: rows.assign(extra=[[1]] * 5),
        lambda rows: rows.astype({"region": float, "age": float}),
        lambda rows: rows.astype("category"),
        lambda rows: rows.astype(object),
        lambda rows: rows.convert_dtypes(dtype_backend="pyarrow"),
        lambda rows: rows.assign(pet=rows["pet"].str.upper() + " "),
        lambda rows: rows.assign(health=pd.Categorical(rows["health"], ordered=True)),
        lambda rows: rows.assign(pet=np.nan, age=None),
    ],
)
def test_the_form_of_new_rows_does_not_matter(table, change):
    assert fit(table).predict(change(table)).tolist() == [0, 0, 0, 1, 1]


def test_one_row_as_a_series_or_a_dict_and_no_row_at_all(table):
    result = fit(table)
    assert result.predict(table.loc["d"]).to_dict() == {"d": 1}
    assert result.predict(table.loc["d"].to_dict()).tolist() == [1]
    assert result.predict(table.iloc[:0]).empty


def test_columns_that_took_no_part_are_not_needed(table):
    result = fit(table.assign(w=1, party="x", wave=3), weights="w", truth="party")
    assert result.predict(table).tolist() == [0, 0, 0, 1, 1]


def test_an_absent_or_doubled_column_is_refused(table):
    with pytest.raises(md.MixdistError, match=r"no column named 'age'.*Did you mean 'Age'"):
        fit(table).predict(table.rename(columns={"age": "Age"}))
    with pytest.raises(md.MixdistError, match="More than one column is named 'age'"):
        fit(table).predict(table[[*table, "age"]])


@pytest.mark.parametrize("rows", [["d"], ["d", "a"]])
def test_an_unseen_level_is_reported_and_the_row_is_labelled(table, rows):
    result = fit(table)
    table.loc["d", "pet"] = "eel"
    with pytest.warns(md.MixdistWarning, match="'eel' in column 'pet'"):
        assert result.predict(table.loc[rows])["d"] == 1


def test_a_word_among_codes_spoils_only_its_own_cell():
    with pytest.warns(md.MixdistWarning, match=": 'other' in column 'x'"):
        assert_allclose(gower([1, 2], [2, "other"], nominal="x"), [[1, 1], [0, 1]])


def test_between_categoricals_case_matters():
    with pytest.warns(md.MixdistWarning, match="'aa' in column 'x'"):
        assert_allclose(gower(pd.Categorical(["AA", "B"]), pd.Categorical(["aa"])), [[1], [1]])


@pytest.mark.parametrize(
    ("rows", "recoding"), [(5, {"pet": "eel"}), (1, {"pet": 1}), (1, {"region": "north"})]
)
def test_a_recoded_column_is_refused(table, rows, recoding):
    (name,) = recoding
    with pytest.raises(md.MixdistError, match=f"None of the new values of column {name!r}"):
        fit(table).predict(table.iloc[:rows].assign(**recoding))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"health": "great"}, "'health' has 'great', outside its declared levels"),
        ({"age": "old"}, "'age' should hold numbers.*'old'"),
        ({"age": np.inf}, "'age' holds infinity"),
        ({"age": pd.Timestamp("2020")}, "'age' held numbers in fitting, and now holds dates"),
    ],
)
def test_a_value_with_no_place_is_refused(table, change, message):
    with pytest.raises(md.MixdistError, match=message):
        fit(table).predict(table.iloc[:1].assign(**change))


def test_the_rule_for_gaps_is_frozen(table):
    new = table.loc[["a", "d"]].assign(age=[np.nan, 60])
    assert fit(table).predict(new).tolist() == [0, 1]
    assert fit(table, missing="drop").predict(new).tolist() == [pd.NA, 1]
    with pytest.raises(md.MixdistError, match="'age' has 1 missing value"):
        fit(table, missing="raise").predict(new)


def test_a_new_gap_is_the_fitted_gap_level():
    assert_allclose(gower(["a", None], [None, " "], missing="level"), [[1, 1], [0, 0]])


def test_a_row_with_no_value_has_no_label(table):
    assert fit(table).predict(dict.fromkeys(table)).tolist() == [pd.NA]


def test_dates_in_another_zone_and_resolution():
    fitted = pd.to_datetime(["2024-01-01 00:00", "2024-01-01 10:00"], utc=True)
    new = pd.to_datetime(["2024-01-01 13:00"]).as_unit("s")
    assert_allclose(gower(fitted, new.tz_localize("Asia/Tokyo")), [[0.4], [0.6]])
    with pytest.raises(md.MixdistError, match=r"'x' held dates with a time zone.*without"):
        gower(fitted, new)


def test_huge_numbers_keep_their_precision_beside_a_far_one():
    distances = gower([2**62, 2**62 + 10], [2**62 + 4, -(2**63)])
    assert_allclose(distances[:, 0], [0.4, 0.6])
    assert (distances[:, 1] > 1e18).all()
