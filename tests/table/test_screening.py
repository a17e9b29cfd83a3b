"""Identifiers, numbers held as text, and the notes on doubtful columns."""

import uuid

import numpy as np
import pandas as pd
import pytest

import mixdist as md

NAMES = [f"person {row}" for row in range(20)]
SPACED = np.arange(20) * 7 + 100


def beside_groups(name, values):
    return pd.DataFrame({name: values, "group": np.resize(["a", "b"], len(values))})


def notes_on(values, **keywords):
    return " ".join(md.learn(beside_groups("x", values), **keywords).notes)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("who", NAMES),
        ("who", [*NAMES[:19], NAMES[0]]),
        ("who", pd.Categorical(NAMES)),
        ("who", [uuid.UUID(int=row) for row in range(20)]),
        ("who", [f"{row:04}" for row in range(20)]),
        ("phone", [f"0171 55{row}" for row in range(20)]),
        ("n", range(20)),
        ("n", np.arange(20.0, 0, -1)),
        *[(name, SPACED) for name in ("id", "ID ", "case_id", "PatientID", "Unnamed: 0")],
    ],
)
def test_an_identifier_is_left_out_with_a_warning_and_a_note(name, values):
    with pytest.warns(md.MixdistWarning, match=f"identifier: {name!r}") as caught:
        learned = md.learn(beside_groups(name, values))
    assert caught[0].filename == __file__
    assert learned.columns["left_out"].tolist() == ["identifier", ""]
    assert str(caught[0].message) in learned.notes


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("who", NAMES[:19]),
        ("id", range(19)),
        ("who", NAMES[:10] * 2),
        ("year", range(2000, 2020)),
        ("paid", SPACED),
        ("id", SPACED + 0.5),
        ("school_id", [*range(10)] * 2),
        ("id", pd.date_range("2020-01-01", periods=20)),
    ],
)
def test_other_columns_are_not_identifiers(name, values):
    assert md.learn(beside_groups(name, values)).columns["used"].all()


@pytest.mark.parametrize(("values", "kind"), [(NAMES, "nominal"), (range(20), "numeric")])
def test_naming_an_identifier_uses_it(values, kind):
    table = beside_groups("x", values)
    assert md.learn(table, "~ . + x").columns["used"].all()
    assert md.learn(table, **{kind: "x"}).columns["used"].all()
    with pytest.warns(md.MixdistWarning, match="identifier"):
        md.learn(table, "~ .")


@pytest.mark.parametrize("values", [NAMES, range(20)])
def test_counted_rows_are_not_all_different(values):
    assert md.learn(beside_groups("x", values), freq_weights=[2] * 20).columns["used"].all()


def test_a_table_of_identifiers_is_refused():
    with pytest.raises(md.MixdistError, match=r"'who' \(identifier\).*name it"):
        md.learn(pd.DataFrame({"who": NAMES}))


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([f"{n},5" for n in range(30)], "'0,5'"),
        ([f"${n},000" for n in range(1, 30)], r"'\$1,000'"),
        ([f"{n}%" for n in range(30)], "'0%'"),
        ([*map(str, range(30)), "30 or more"], "'30 or more'"),
        ([*range(30), "30+"], r"'30\+'"),
        ([*map(str, range(30)), "05"], "'0'"),
        ([*map(str, range(10)), "-", "?", "few", "many", "some"] * 3, "'few'"),
        ([*map(str, range(3000)), "ca. 5"], "'ca. 5'"),
    ],
)
def test_numbers_held_as_text_are_refused(values, shown):
    with pytest.raises(md.MixdistError, match=f"'x' holds numbers as text.*{shown}.*nominal='x'"):
        md.learn(beside_groups("x", values))


def test_declaring_them_nominal_accepts_them():
    learned = md.learn(beside_groups("x", list(map(str, range(30)))), nominal="x")
    assert len(learned.columns.loc["x", "levels"]) == 30


@pytest.mark.parametrize(
    "values",
    [
        ["02134", *(str(90_000 + n) for n in range(14))],
        ["None", "Some", "All"],
    ],
)
def test_codes_and_words_pass_without_comment(values):
    assert notes_on(values * 3) == ""


@pytest.mark.parametrize(
    ("values", "note"),
    [
        (["1", "2", "3", "more"], "numbers as text"),
        ([f"{n} kg" for n in range(60, 72)], "numbers followed by 'kg'"),
        (["yes", "no", "nan"], "'nan', which counts as a level"),
        (["2024-01-31", "2024-02-01"], "dates held as text"),
        (["31.01.2024", "1/2/24"], "dates held as text"),
        (["2024/01/31", "2024/02/01"], "dates held as text"),
        (["31 Jan 2024", "February 1, 2024"], "dates held as text"),
    ],
)
def test_doubtful_text_gets_a_note(values, note):
    assert note in notes_on(values)


def test_a_binned_column_gets_a_note():
    values = np.linspace(2, 3, 100)
    assert "Binned" in notes_on(values, measure="udm")
    assert notes_on(values, measure="gower") == ""


def test_outliers_that_flatten_a_range_get_a_note():
    assert "stretch the range of 'x'" in notes_on([*range(20, 70), 9999], measure="gower")
    assert notes_on([*range(20, 70), 99], measure="gower", numeric="x") == ""


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("age", lambda age: age * 12),
        ("age", lambda age: 2024 - age),
        ("pet", lambda pet: pet.map({"cat": "z", "dog": "y", "eel": "x"})),
    ],
)
def test_duplicate_columns_get_a_note(name, copy):
    rng = np.random.default_rng(0)
    pets = rng.choice(["cat", "dog", "eel"], 300)
    table = pd.DataFrame({"age": rng.integers(18, 90, 300), "pet": pets})
    table["copy"] = copy(table[name])
    options = {"measure": "gower", "numeric": table.select_dtypes("number").columns}
    (note,) = md.learn(table, **options).notes
    assert f"{name!r}, 'copy' duplicate each other" in note

    last, other = table.index[-1], table["copy"].ne(table["copy"].iloc[-1]).idxmax()
    table.loc[last, "copy"] = table.loc[other, "copy"]
    assert md.learn(table, **options).notes == []


def test_counts_make_a_short_table_long_enough_to_judge():
    table = pd.DataFrame({"a": list("xyz"), "b": list("pqr")})
    assert md.learn(table).notes == []
    assert "duplicate" in md.learn(table, freq_weights=[10, 10, 10]).notes[0]
