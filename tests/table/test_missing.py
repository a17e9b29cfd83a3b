"""Each rule for gaps."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mixdist as md


@pytest.fixture
def pets():
    return pd.DataFrame({"pet": ["cat", None, "dog", None], "age": [0, 2, 8, 4]}, list("abcd"))


def test_skip_compares_the_columns_that_both_rows_have(pets):
    assert_allclose(md.dist(pets, measure="gower").condensed, [0.25, 1, 0.5, 0.75, 0.25, 0.5])


def test_level_makes_a_gap_the_last_level(pets):
    found = md.dist(pets, measure="gower", missing="level")
    assert_allclose(found.condensed, [0.625, 1, 0.75, 0.875, 0.125, 0.75])
    assert found.columns.loc["pet", "levels"] == ["cat", "dog", None]


def test_level_skips_gaps_in_other_kinds():
    table = pd.DataFrame({"rank": [1, None, 2], "age": [1, None, 2], "pet": list("aab")})
    found = md.dist(table, measure="gower", missing="level", ordinal="rank")
    assert_allclose(found.condensed, [0, 1, 1])


def test_drop_leaves_rows_out_of_distances_and_of_ranges():
    table = pd.DataFrame({"pet": ["cat", None, "cat"], "age": [0, 100, 4]}, list("abc"))
    found = md.dist(table, measure="gower", missing="drop")
    assert found.to_frame().to_dict() == {"a": {"a": 0, "c": 0.5}, "c": {"a": 0.5, "c": 0}}


def test_drop_leaves_rows_unlabelled(pets):
    result = md.fit(pets, k=2, missing="drop")
    assert result.labels.isna().tolist() == [False, True, False, True]
    assert any("2 rows with missing values" in note for note in result.notes)


def test_drop_refuses_to_leave_nothing():
    with pytest.raises(md.MixdistError, match="Every row is incomplete"):
        md.learn(pd.DataFrame({"a": [1, None], "b": [None, 1]}), missing="drop")


def test_raise_names_column_and_row(pets):
    with pytest.raises(md.MixdistError, match="'pet' has 2 missing values, first in row 'b'"):
        md.learn(pets, missing="raise")


@pytest.mark.parametrize("missing", ["drop", "raise"])
def test_gaps_in_a_column_that_takes_no_part_do_not_count(pets, missing):
    assert md.fit(pets, "~ age", k=2, missing=missing).labels.notna().all()


def test_an_unknown_rule_is_refused(pets):
    with pytest.raises(md.MixdistError, match=r"missing='omit'.*'drop'"):
        md.learn(pets, missing="omit")


@pytest.mark.parametrize("algorithm", ["kmd", "kpt", "kms"])
def test_every_row_with_a_value_is_labelled_and_gaps_are_counted(algorithm):
    table = pd.DataFrame({"pet": ["cat", "dog"] * 20, "age": [1, 9, 2, 8] * 10})
    table.loc[[0, 1], "pet"] = [None, " "]
    table.loc[[2, 3], "age"] = np.nan
    result = md.fit(table, k=2, algorithm=algorithm)
    assert result.labels.notna().all()
    assert result.columns["gaps"].tolist() == [2, 2]
    assert "4 missing values" in str(result.summary())


def test_a_row_with_no_value_takes_no_part(pets):
    pets.loc["b", "age"] = np.nan
    result = md.fit(pets, k=2)
    assert result.labels.isna().tolist() == [False, True, False, False]
    assert result.sizes.sum() == 3
    assert "1 row with no value at all took no part." in result.notes


def test_under_level_a_blank_row_has_a_value_if_a_column_is_nominal(pets):
    pets.loc["b", "age"] = np.nan
    assert md.fit(pets, k=2, missing="level").labels.notna().all()
    assert md.fit(pets, "~ age", k=2, missing="level").labels.isna().sum() == 1


def test_rows_that_share_no_column_have_no_distance_but_are_clustered():
    table = pd.DataFrame({"a": ["x", None, "y"], "b": [None, "u", "v"]})
    assert_allclose(md.dist(table, measure="gower").condensed, [np.nan, 1, 1])
    assert np.isfinite(md.fit(table, k=2, measure="gower").silhouette()).all()


@pytest.mark.parametrize("missing", ["skip", "level", "drop"])
@pytest.mark.parametrize("blank", [None, np.nan, "", pd.NaT])
def test_a_column_with_no_value_is_left_out_with_a_note(blank, missing):
    result = md.fit(pd.DataFrame({"age": [1, 1, 9], "void": blank}), k=2, missing=missing)
    assert result.labels.tolist() == [0, 0, 1]
    assert result.columns.loc["void", "left_out"] == "no values"
    assert any("'void'" in note for note in result.notes)
