"""Scales in words, numbered labels and bands, and the answers that are off them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mixdist as md

AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]

SCALES = [
    AGREE,
    ["Disagree strongly", "Disagree a little", "Neutral", "Agree a little", "Agree strongly"],
    ["Strongly Disagree", "Disagree", "Somewhat disagree", "Somewhat agree", "Agree"],
    ["Strongly disagree", "Disagree", "Neutral"],
    ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"],
    ["Extremely unlikely", "Somewhat unlikely", "Somewhat likely", "Extremely likely"],
    ["Not at all important", "Not very important", "Somewhat important", "Very important"],
    ["Not at all", "Slightly", "Moderately", "Very", "Extremely"],
    ["Not at all", "A little", "A moderate amount", "A lot", "A great deal"],
    ["Strongly oppose", "Somewhat oppose", "Somewhat favour", "Strongly favour"],
    ["Very difficult", "Difficult", "Neither easy nor difficult", "Easy", "Very easy"],
    ["Much worse", "Somewhat worse", "About the same", "Somewhat better", "Much better"],
    ["Never", "Rarely", "Sometimes", "Often", "Always"],
    ["Never", "Sometimes", "About half the time", "Most of the time", "Always"],
    ["Never", "Monthly", "Weekly", "Daily"],
    ["Not at all", "Several days", "More than half the days", "Nearly every day"],
    ["Poor", "Fair", "Good", "Very good", "Excellent"],
    ["very_low", "low", "medium", "high"],
    ["None", "Mild", "Moderate", "Severe"],
    ["Definitely not", "Probably not", "Might or might not", "Probably yes", "Definitely yes"],
    ["1 - Cold", "2 - Mild", "3 - Hot"],
    ["(1) Cold", "(2) Mild", "(3) Hot"],
    ["0 = Not at all likely", *map(str, range(1, 10)), "10 = Extremely likely"],
    ["Under 18", "18-24", "25\u201334", "35 to 64", "65+"],
    ["Less than $9,000", "$9,000 - $49,999", "$50k-$99k", "$100,000 or more"],
    ["None", "Less than 1 hour", "1-2 hours", "More than 2 hours"],
    ["1 year", "2 years", "10 years"],
    ["0", "1", "2", "3 or more"],
    ["Less than 6 months", "6-12 months", "1-2 years", "More than 2 years"],
    ["Less than a year", "1 to 4 years", "5+ years"],
    ["Never", "Once a week", "2-3 times per week", "Daily"],
    ["Never", "1-2 times a week", "3-5 times a week", "6+ times a week"],
    ["None at all", "A little bit", "Somewhat", "Quite a bit", "Very much"],
    ["Dislike a great deal", "Dislike somewhat", "Like a little", "Like a great deal"],
    ["Definitely false", "Probably false", "Probably true", "Definitely true"],
    ["Much less", "Somewhat less", "About the same", "Much more"],
    ["Not important at all", "Somewhat important", "Very important"],
    ["Too little", "About right", "Too much"],
    ["Strongly disagree (1)", "Disagree (2)", "Uncertain (3)", "Agree (4)"],
    ["Not at all likely - 0", "4", "7", "Extremely likely - 10"],
    ["2. Disagree", "3. Neither agree nor disagree", "1. Agree"],  # the words decide
]
NOT_SCALES = [
    ["Low", "High", "Other"],
    ["Yes", "No", "Don't know"],
    ["Active", "Inactive", "Unknown"],
    ["Yes, often", "No, never"],
    ["Employed", "Unemployed", "Retired"],
    ["Very happy", "Very tired", "Very busy"],
    ["Poor", "Below average", "Fair", "Good"],  # questionnaires differ on the middle two
    ["1. White", "2. Black", "3. Asian", "4. Other"],
    ["1. Never married", "2. Married", "3. Widowed"],
    ["Region 1", "Region 2", "Region 3"],
    ["1 - Cold", "2 - Mild", "3 - Hot", "9 - Thermometer broken"],
    ["1. Yes", "2. No", "3. Maybe"],
    ["Walk (1)", "Cycle (2)", "Fly (3)"],
    ["01", "23", "46", "7p"],
    ["0-10", "5-15", "10-20"],
    ["12 High Street", "48 Mill Lane", "7 Park Road"],
    ["2020-01", "2020-02", "2020-03"],
]


def beside_groups(values):
    table = pd.DataFrame({"x": values})
    return table.assign(group=np.resize(["a", "b"], len(table)))


def column(values, **keywords):
    return md.learn(beside_groups(values), measure="gower", **keywords).columns.loc["x"]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize("scale", SCALES, ids=lambda scale: scale[0])
def test_a_scale_is_ordinal_and_in_its_order(scale, dtype):
    found = column(pd.Series(sorted(scale) * 10, dtype=dtype))
    assert (found["kind"], list(found["levels"])) == ("ordinal", scale)


@pytest.mark.parametrize("labels", NOT_SCALES, ids=lambda labels: labels[0])
def test_other_labels_stay_nominal_and_whole(labels):
    found = column(labels * 10)
    assert (found["kind"], set(found["levels"]), found["gaps"]) == ("nominal", set(labels), 0)


def test_a_note_names_the_ends_and_a_declared_kind_overrides():
    table = pd.DataFrame({"a": AGREE * 4, "b": sorted(AGREE * 4)})
    (note,) = md.learn(table).notes
    assert "ordinal, from 'Strongly disagree' to 'Strongly agree': 'a', 'b'" in note
    assert column(AGREE * 4, nominal="x")["kind"] == "nominal"
    assert list(column(AGREE * 4, ordinal="x")["levels"]) == AGREE


def test_the_numbered_answers_of_a_nominal_variable_have_no_order():
    table = pd.DataFrame({"site": ["1. Leeds", "2. York", "3. Hull"]})
    assert md.learn(table).columns["kind"].item() == "nominal"


def test_whatever_follows_dont_know_after_a_whole_scale_is_missing():
    labels = [*AGREE, "Don't know (VOL.)", "Interview breakoff"]
    found = column(pd.Categorical(labels, labels, ordered=True))
    assert (list(found["levels"]), found["gaps"]) == (AGREE, 2)


def test_letter_case_does_not_divide_a_scale():
    assert len(column([*AGREE, *map(str.title, AGREE)] * 3)["levels"]) == 5


def test_a_misspelt_answer_is_named():
    notes = md.learn(beside_groups([*AGREE * 4, "Agre"])).notes
    assert any("would be a scale but for 'Agre'" in note for note in notes)


OFF = ["Don\u2019t know", "Refused", "Not applicable", "N/A", "Prefer not to say", "DK/Refused"]


@pytest.mark.parametrize(
    ("dtype", "keywords"),
    [
        (object, {}),
        (object, {"ordinal": {"x": AGREE}}),
        (pd.CategoricalDtype([*OFF[:2], *AGREE, *OFF[2:]], ordered=True), {}),
    ],
)
def test_an_answer_off_the_scale_is_missing(dtype, keywords):
    found = md.dist(beside_groups(pd.Series(AGREE + OFF, dtype=dtype)), **keywords)
    clean = md.dist(beside_groups(AGREE + [None] * len(OFF)), ordinal={"x": AGREE})
    assert_allclose(found.condensed, clean.condensed)


def test_dont_know_stays_where_it_was_put_on_purpose():
    middle = ["No", "Don't know", "Yes"]
    assert list(column(pd.Categorical(middle, middle, ordered=True))["levels"]) == middle
    last = [*AGREE, "Don't know"]
    assert list(column(last, ordinal={"x": last})["levels"]) == last


def test_new_rows_are_placed_on_the_scale():
    learned = md.learn(pd.DataFrame({"x": AGREE[1:] * 2, "y": [0.0, 0.5] * 4}), measure="gower")
    new = pd.DataFrame({"x": ["Strongly disagree", "disagree", "Refused"], "y": 0.0})
    with pytest.warns(md.MixdistWarning, match="fitting: 'Strongly disagree' in"):
        found = learned.pairwise(pd.DataFrame({"x": ["Strongly agree"], "y": 0.0}), new)
    assert_allclose(found, [[0.5, 0.5, 0]])
