"""Codes for missing values, numbers as text, identifiers, metadata, and the one error for them."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mixdist as md

ANSWERS = [1, 2, 3, 4, 5] * 6


def beside_groups(values, name="x"):
    table = pd.DataFrame({name: values})
    return table.assign(group=np.resize(["a", "b"], len(table)))


def assert_same_distances(values, clean, **keywords):
    found = md.dist(beside_groups(values), measure="gower", **keywords)
    assert_allclose(found.condensed, md.dist(beside_groups(clean), measure="gower").condensed)


def refusal(table, *formula, call=md.fit, **keywords):
    with pytest.raises(md.MixdistError) as caught:
        call(table, *formula, **keywords)
    return str(caught.value)


def pasted(message, table, **variables):
    return eval(message.splitlines()[-1], {"md": md, "df": table, **variables})


@pytest.mark.parametrize("keywords", [{}, {"ordinal": "x"}, {"ordinal": {"x": [1, 2, 3, 4, 5]}}])
@pytest.mark.parametrize("codes", [[99], [-99], [98, 99], [-9, -8], [999], [-1], [9, 9, 9]])
def test_a_stray_code_is_refused_with_the_keyword_to_paste(codes, keywords):
    table = beside_groups(ANSWERS + codes)
    message = refusal(table, call=md.learn, **keywords)
    assert f"missing_values={{'x': {sorted(set(codes))}}}" in message
    assert pasted(message, table).columns.loc["x", "gaps"] == len(codes)


@pytest.mark.parametrize(
    "values",
    [
        [*range(18, 100)],
        [*range(11), 25, 99] * 3,
        [-3, -2, -1, 0, 1, 2, 3] * 4,
        [0, 99] * 15,
        [*ANSWERS, 9],
        [*range(-99, 40)],
        [1, 2, 8, 9] * 8,
        [*ANSWERS, 2.5, 99],
    ],
)
def test_a_real_99_is_left_alone(values):
    assert md.learn(beside_groups(values)).columns.loc["x", "gaps"] == 0


@pytest.mark.parametrize(
    ("values", "code"), [([*range(18, 80), -99], -99), ([1, -99] * 15, -99), ([0, 1, 9] * 9, 9)]
)
def test_other_plain_codes_are_refused(values, code):
    assert f"missing_values={{'x': [{code}]}}" in refusal(beside_groups(values))


@pytest.mark.parametrize("kind", ["numeric", "nominal"])
def test_a_declared_kind_keeps_the_code(kind):
    assert md.learn(beside_groups([*ANSWERS, 99]), **{kind: "x"}).columns.loc["x", "gaps"] == 0


def test_dask_finds_a_code_far_down():
    table = dd.from_pandas(beside_groups([*ANSWERS * 400, 98, 99]), npartitions=2)
    assert "missing_values={'x': [98, 99]}" in refusal(table, call=md.learn)


@pytest.mark.parametrize("dtype", [int, float, "float32", "Int64", "int64[pyarrow]", object, str])
@pytest.mark.parametrize("codes", [[98, 99], {"x": (98.0, "99")}, np.array([98, 99])])
def test_missing_values_are_missing_in_any_dtype(dtype, codes):
    values = pd.Series([*ANSWERS, 98, 99]).astype(dtype)
    assert_same_distances(values, [*ANSWERS, None, None], missing_values=codes)


@pytest.mark.parametrize("dtype", [object, "category"])
def test_missing_values_may_be_words_or_dates(dtype):
    words = pd.Series(["cat", "dog", "?", " NONE"], dtype=dtype)
    assert_same_distances(words, ["cat", "dog", None, None], missing_values=["?", "none"])
    dates = pd.to_datetime(pd.Series(["2020-01-01", "2021-01-01", "2023-01-01", "1900-01-01"]))
    assert_same_distances(
        dates, dates.mask(dates.index == 3), missing_values=["1900-01-01", "?", 9]
    )


def test_missing_values_spare_other_columns_and_booleans():
    table = pd.DataFrame({"x": [0, 1, 2, 3], "y": [0, 1, 2, 5], "flag": [False, True] * 2})
    assert md.learn(table, missing_values={"x": 0}).columns["gaps"].tolist() == [1, 0, 0]
    assert md.learn(table, missing_values=[0]).columns["gaps"].tolist() == [1, 1, 0]


def test_missing_values_apply_to_new_rows_and_known_classes():
    table = pd.DataFrame({"x": [0.0] * 5 + [9.5] * 5, "y": list("aaaaabbbbb")})
    table["class"] = [1] * 5 + [2] * 4 + [99]
    result = md.fit(table, "class ~ .", k=2, missing_values=[99])
    assert result.score()["ari"] == 1
    assert result.predict({"x": 99, "y": "a"}).item() == result.labels[0]


@pytest.mark.parametrize(
    ("given", "cause"),
    [({"z": [9]}, "missing_values= names 'z'"), ([[9]], "not a single value")],
)
def test_wrong_missing_values_are_refused(given, cause):
    assert cause in refusal(beside_groups(ANSWERS), missing_values=given)


@pytest.mark.parametrize("gap", [" ", "", "Refused", "n/a", "?"])
@pytest.mark.parametrize("numbers", [np.linspace(18.8, 8684.8, 40).tolist(), ANSWERS])
def test_numbers_among_blanks_are_numeric(numbers, gap):
    assert_same_distances([*map(str, numbers), gap, gap], [*numbers, None, None])


def test_postal_codes_among_blanks_are_not():
    codes = ["02134", "10001", "94107", " "] * 10
    assert md.learn(beside_groups(codes)).columns.loc["x", "kind"] == "nominal"


def test_an_age_with_a_labelled_top_is_refused():
    ages = pd.Categorical([*np.arange(18.0, 89), "89 or older"] * 3)
    assert "'89 or older' cannot be read as a number" in refusal(beside_groups(ages))
    assert len(md.learn(beside_groups(ages), nominal="x").columns.loc["x", "levels"]) == 72


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("customer_id", [*range(500, 560), 500]),
        ("order_id", [*range(500, 560), 500]),
        ("subject_id", [*range(101, 113)] * 5),
        ("Subject", [*range(101, 113)] * 5),
        ("patientID", [f"P{n}" for n in range(12)] * 5),
        ("no", [*range(1, 60), 7]),
    ],
)
def test_an_identifier_may_repeat(name, values):
    with pytest.warns(md.MixdistWarning, match=f"identifier: '{name}'"):
        assert not md.learn(beside_groups(values, name)).columns.loc[name, "used"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("region_id", [*range(1, 13)] * 5),
        ("subject", [f"topic {n}" for n in range(12)] * 5),
        ("body_mass_index", [*range(17, 45), 20, 21]),
        ("paid", [*range(500, 560)]),
    ],
)
def test_other_columns_of_such_names_take_part(name, values):
    assert md.learn(beside_groups(values, name)).columns.loc[name, "used"]


def test_a_column_named_like_weights_is_used_and_a_note_asks():
    def asks(name, values, **keywords):
        learned = md.learn(beside_groups(values, name), **keywords)
        assert learned.columns.loc[name, "used"]
        return any(f"pass weights={name!r}" in note for note in learned.notes)

    values = np.linspace(0.3, 4, 30)
    assert asks("wt", values)
    assert asks("Weight", values)
    assert not asks("wt", values, weights=values[::-1])
    assert not asks("wt", values - 1)
    assert not asks("weight", ANSWERS)
    assert not asks("birth_weight", values)


def test_a_note_lists_the_whole_numbers_that_were_taken_as_quantities():
    table = pd.DataFrame({"region": [*range(1, 25)] * 2, "flag": [0, 1] * 24})
    table = table.assign(income=np.linspace(1, 2, 48), age=[20.0, 31.0, 45.0] * 16)
    (note,) = md.learn(table, measure="gower", numeric="age").notes
    assert "taken as quantities in 'region'. If any are codes" in note


def test_a_platforms_own_columns_are_left_out():
    times = pd.date_range("2024-01-01", periods=30)
    records = {"StartDate": times, "Progress": [100, 99, 5] * 10, "RecordedDate": times}
    table = beside_groups(ANSWERS).assign(**records)
    assert md.learn(table).columns["left_out"].tolist() == ["", ""] + ["survey metadata"] * 3
    assert md.learn(table, numeric="Progress").columns.loc["Progress", "used"]
    assert md.learn(table.drop(columns="RecordedDate")).columns["used"].all()
    task = beside_groups(ANSWERS).assign(start_time=times, completion_time=times[::-1], name=True)
    assert md.learn(task, measure="gower").columns["used"].all()
    forms = beside_groups(ANSWERS, "How do you feel?").assign(Timestamp=times)
    assert md.learn(forms.drop(columns="group")).columns["used"].tolist() == [True, False]
    assert md.learn(beside_groups(times, "Timestamp")).columns["used"].all()


@pytest.fixture
def faulty():
    table = beside_groups([*ANSWERS, 99], "q1").assign(q2=[*ANSWERS[::-1], 99])
    sizes = np.linspace(1, 2, 30).tolist()
    table = table.assign(size=[*map(str, sizes), "lost"], ratio=[*sizes, np.inf])
    return table.assign(mood=np.resize(["calm", "tense", "wild"], 31), age=[*range(69, 99), -1])


@pytest.mark.parametrize("lazy", [False, True])
def test_one_error_has_every_cause_and_ends_with_a_call_that_works(faulty, lazy):
    table = dd.from_pandas(faulty, npartitions=2) if lazy else faulty
    message = refusal(table, k=2, ordinal="mood", missing_values=[-1], algorithm="kpt", seed=4)
    assert message.startswith("The table has 4 problems:\n- Columns 'q1', 'q2' have 99")
    assert all(f"\n- Column {name!r}" in message for name in ("size", "ratio", "mood"))
    result = pasted(message, table)
    assert (result.k, result.algorithm, result.glance()["seed"].item()) == (2, "kpt", 4)
    assert result.columns.loc[["q1", "q2", "size", "age"], "gaps"].tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("call", "keywords"),
    [
        (md.dist, {"measure": md.measure("udm", bins=3), "column_weights": {"age": 2}}),
        (md.learn, {"weights": np.linspace(1, 2, 31), "missing": "raise"}),
        (md.compare, {"k": range(2, 4), "measures": ["gower"], "nominal": pd.Index(["mood"])}),
    ],
)
def test_the_call_keeps_the_users_arguments(faulty, call, keywords):
    message = refusal(faulty, "~ . - group", call=call, **keywords)
    last = message.splitlines()[-1]
    assert last.startswith(f"md.{call.__name__}(df, '~ . - group', ")
    assert all(f"{keyword}=" in last for keyword in keywords)
    assert type(pasted(message, faulty, weights=keywords.get("weights"))).__module__.startswith(
        "mixdist"
    )
