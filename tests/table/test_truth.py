"""Known classes score a result, and never take part."""

import pandas as pd
import pytest

import mixdist as md


@pytest.fixture
def table():
    return pd.DataFrame({"x": [0, 0, 0, 9, 9], "party": list("lllrl")}, list("vwxyz"))


@pytest.mark.parametrize(
    "given",
    [
        lambda party: {"truth": "party"},
        lambda party: {"formula": "party ~ ."},
        lambda party: {"truth": party},
        lambda party: {"truth": party.iloc[::-1]},
        lambda party: {"truth": party.astype("category")},
        lambda party: {"truth": party.map({"l": 1, "r": 0})},
    ],
)
def test_classes_stay_out_and_score(table, given):
    result = md.fit(table, k=2, **given(table["party"]))
    assert list(result.columns.index) == ["x"]
    assert result.score()["ca"] == pytest.approx(4 / 5)


def test_an_array_has_no_name_so_a_note_tells_that_its_column_took_part(table):
    notes = md.fit(table, k=2, truth=table["party"].to_numpy()).notes
    assert sum("truth='party'" in note for note in notes) == 1


def test_classes_cut_from_a_column_leave_it_in():
    table = pd.DataFrame({"age": [20, 21, 60, 61]})
    assert md.fit(table, k=2, truth=table["age"] > 40).score()["ca"] == 1


def test_a_row_of_unknown_class_is_clustered_but_not_scored(table):
    table.loc["z", "party"] = None
    result = md.fit(table, k=2, truth="party", missing="raise")
    assert result.labels.tolist() == [0, 0, 0, 1, 1]
    assert result.score()["ca"] == 1


def test_spellings_of_a_class_are_merged(table):
    table["party"] = ["left", "left ", " left", "right", "right"]
    assert md.fit(table, k=2, truth="party").score()["ca"] == 1


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"truth": "Party"}, "Did you mean 'party'"),
        ({"truth": [1, 2]}, "truth.*5 rows"),
        ({"truth": "party", "formula": "party ~ x"}, "Both truth= and the formula"),
        ({"truth": "party", "formula": "~ x + party"}, "'party' holds the known classes"),
    ],
)
def test_refusals(table, keywords, message):
    with pytest.raises(md.MixdistError, match=message):
        md.fit(table, k=2, **keywords)
