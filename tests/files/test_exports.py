"""The header rows of Qualtrics and SurveyMonkey."""

import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mixdist as md

ANSWERS = pd.DataFrame(
    {
        "ResponseId": [f"R_{row}" for row in range(12)],
        "Q1": range(30, 42),
        "Q2_1": ["Agree", "None", np.nan] * 4,
        "Q3": [1.5, None] * 6,
    }
)
TEXTS = ["Response ID", "How old are you?", 'Do you agree? -\n"Tea, please"', "Hours"]
IDS = [json.dumps({"ImportId": name, "timeZone": "Z"}, separators=",:") for name in ANSWERS]
QUALTRICS = [list(ANSWERS), TEXTS, IDS, *ANSWERS.to_numpy().tolist()]
SURVEYMONKEY = [
    ["Respondent ID", "Age?", "Happy?", "Drinks?", None, "Rate us", None],
    [None, "Open-Ended Response", "Response", "Tea", "Milk", "Price", "Speed"],
    *(
        [100 + row, 30 + row, "Yes", "Tea" if row else np.nan, "Milk", "Good", 2]
        for row in range(9)
    ),
]


def written(rows, path, **options):
    write = pd.DataFrame.to_excel if path.suffix == ".xlsx" else pd.DataFrame.to_csv
    write(pd.DataFrame(rows), path, index=False, header=False, **options)
    return path


@pytest.mark.parametrize(
    ("name", "rows", "options"),
    [
        ("a.csv", QUALTRICS, {}),
        ("a.tsv", QUALTRICS, {"sep": "\t", "encoding": "utf-16"}),
        ("a.csv", [["My survey", "", "", ""], [""] * 4, *QUALTRICS], {"sep": ";"}),
        ("a.csv", [QUALTRICS[0], [""] * 4, *QUALTRICS[1:]], {"lineterminator": "\n\n"}),
        ("a.xlsx", QUALTRICS[:2] + QUALTRICS[3:], {}),
    ],
)
def test_qualtrics(tmp_path, name, rows, options):
    table = md.read(written(rows, tmp_path / name, **options))
    assert_frame_equal(table, ANSWERS)
    assert table.attrs["variable_labels"]["Q1"] == "How old are you?"
    assert table.attrs["variable_labels"]["Q2_1"] == 'Do you agree? - "Tea, please"'


def test_options_count_respondents_and_not_header_rows(tmp_path):
    path = written(QUALTRICS, tmp_path / "a.csv")
    assert md.read(path, usecols=["Q1"], nrows=2).Q1.tolist() == [30, 31]
    assert_frame_equal(md.read(path, skipfooter=1), ANSWERS.iloc[:-1])
    assert_frame_equal(md.read(path, skiprows=[1, 2]), ANSWERS)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_surveymonkey(tmp_path, name):
    table = md.read(written(SURVEYMONKEY, tmp_path / name))
    names = ["Respondent ID", "Age?", "Happy?", "Drinks? - Tea", "Drinks? - Milk"]
    names += ["Rate us - Price", "Rate us - Speed"]
    assert_frame_equal(table, pd.DataFrame(SURVEYMONKEY[2:], columns=names))
    assert table.attrs["variable_labels"] == {name: name for name in names[1:]}


def test_a_question_that_is_asked_twice(tmp_path):
    rows = [["Why?", "Which?", None, "Which?", None], ["Response", *"abab"], list("vwxyz")]
    table = md.read(written(rows, tmp_path / "a.csv"))
    assert table.columns.is_unique
    assert table.iloc[0].tolist() == list("vwxyz")


@pytest.mark.parametrize(
    ("rows", "platform"),
    [
        (QUALTRICS, "Qualtrics"),
        (QUALTRICS[:2] + QUALTRICS[3:], "Qualtrics"),
        (QUALTRICS[1:], "Qualtrics"),
        (SURVEYMONKEY, "SurveyMonkey"),
    ],
)
def test_from_pandas_they_are_refused(tmp_path, rows, platform):
    with pytest.raises(md.MixdistError, match=rf"{platform} export.*md\.read"):
        md.fit(pd.read_csv(written(rows, tmp_path / "a.csv")), k=2)


@pytest.mark.parametrize(
    "rows",
    [
        QUALTRICS[:1] + QUALTRICS[3:],
        [["first", "second"], *[["Response", "Response"], ["Stimulus", "Stimulus"]] * 3],
        [["event", "n"], ["Response", 1], ["Stimulus", 2]],
        [["Respondent ID", "pet"], [None, "cat"], [2, "dog"]],
        [["pet", None, "n"], ["cat", "checked", 1], ["dog", None, 2]],
    ],
)
def test_a_first_respondent_is_no_header(tmp_path, rows):
    assert len(md.read(written(rows, tmp_path / "a.csv"))) == len(rows) - 1
