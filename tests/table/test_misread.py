"""Tables from files that pandas read with the wrong separator or header."""

import io

import numpy as np
import pandas as pd
import pytest

import mixdist as md
from mixdist.table.recognizers.misread import refuse_misread

SURVEY = pd.DataFrame(
    {"pet": ["cat", "dog", "eel"] * 8, "town": ["Ayr", "Ely"] * 12, "size": list("llms") * 6}
)


def read(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


@pytest.mark.parametrize("formula", [None, "~ pet + town"])
@pytest.mark.parametrize(("written", "assumed"), [(";", ","), ("\t", ","), ("|", ","), (",", ";")])
def test_the_wrong_separator_is_named(written, assumed, formula):
    with pytest.raises(md.MixdistError, match="wrong separator") as refusal:
        md.learn(read(SURVEY.to_csv(sep=written, index=False), sep=assumed), formula)
    assert f"sep={written!r}" in str(refusal.value)


def test_semicolons_with_decimal_commas():
    with pytest.raises(md.MixdistError, match="sep=';'"):
        md.learn(read("pet;weight\ncat;4,5\ndog;21,25\n"))


@pytest.mark.parametrize("line", ["Pet survey,,", "Pet survey", "sep=,"])
def test_a_line_above_the_header_is_named(line):
    with pytest.raises(md.MixdistError, match="skiprows="):
        md.learn(read(f"{line}\n{SURVEY.to_csv(index=False)}"))


def test_a_repeated_header_gets_a_note():
    (note,) = md.learn(read(SURVEY.to_csv(index=False) * 2)).notes
    assert "repeats its header" in note


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"City, State": ["Austin, TX", "Reno, NV"]}),
        pd.DataFrame({"languages": ["R;Python", "R;Julia"]}),
        pd.DataFrame({"Tea; coffee?": ["tea", "coffee"]}),
        pd.DataFrame({"R": ["R", "no", "R"], "Julia": ["Julia", "Julia", "no"]}),
        SURVEY.set_index(["pet", "town"]).rename_axis([None, None]),
        read("pet,,,\ncat,,,\ndog,,,\n", dtype=str),
    ],
)
def test_tables_that_only_look_similar_pass(table):
    assert not any("header" in note for note in md.learn(table).notes)


RNG = np.random.default_rng(0)
PEOPLE = SURVEY.assign(age=RNG.integers(18, 80, 24), income=RNG.integers(100, 900, 24) / 4)
RATINGS = pd.DataFrame(RNG.integers(1, 6, (30, 6)))
ANSWERS = pd.DataFrame(RNG.choice(["Yes", "No"], (30, 6)))
POINTS = RNG.normal(size=(60, 2))
DISTANCES = np.linalg.norm(POINTS[:, None] - POINTS, axis=2)


def with_last(*cells):
    return read(PEOPLE.to_csv(index=False) + ",".join(map(str, cells)))


@pytest.mark.parametrize(
    "table", [PEOPLE, SURVEY, RATINGS, ANSWERS, PEOPLE[["income", "age"]].iloc[::-1]]
)
def test_a_file_with_no_header_is_named(table):
    with pytest.raises(md.MixdistError, match=r"no header row.*header=None"):
        md.learn(read(table.to_csv(index=False, header=False)))


@pytest.mark.parametrize(
    "table",
    [
        with_last("Total", "", "", PEOPLE.age.sum(), PEOPLE.income.sum()),
        with_last("", "", "", PEOPLE.age.sum(), ""),
        with_last("TOTAL:", "", "", 41.5, 120),
        pd.concat([RATINGS, RATINGS.sum().to_frame().T], ignore_index=True),
        pd.crosstab(PEOPLE.age, PEOPLE.town, margins=True),
    ],
)
def test_a_row_of_totals_is_named(table):
    with pytest.raises(md.MixdistError, match=r"totals.*iloc\[:-1\]"):
        md.learn(table)
    assert refuse_misread(table.iloc[:-1]) is None


@pytest.mark.parametrize("units", [",,,years,EUR", ",,,-,-", "-,-,-,-,-"])
def test_a_row_of_units_is_named(units):
    header, _, rows = PEOPLE.to_csv(index=False).partition("\n")
    with pytest.raises(md.MixdistError, match=r"or units.*skiprows=\[1\]"):
        md.learn(read(f"{header}\n{units}\n{rows}"))


@pytest.mark.parametrize(
    "table",
    [
        DISTANCES,
        DISTANCES[:8, :8].round(1),
        np.where(np.tri(60), DISTANCES, np.nan),
        read(pd.DataFrame(DISTANCES).rename(index="p{}".format, columns="p{}".format).to_csv()),
    ],
)
def test_a_distance_matrix_is_refused(table):
    with pytest.raises(md.MixdistError, match=r"matrix of distances.*measure="):
        md.fit(table, k=2)


NEAR_MISSES = {
    "positions": RATINGS,
    "positions as text": RATINGS.rename(columns=str),
    "chosen items": RATINGS.rename(columns=str)[["3", "1", "4"]],
    "years": (RATINGS + 2017).rename(columns=lambda each: str(2023 - each)),
    "question numbers": RATINGS.set_axis(["1", "1.1", "1.9", "1.10", "2", "2.1"], axis=1),
    "quantiles": pd.DataFrame(RNG.random((30, 3)), columns=["0.25", "0.5", "0.75"]),
    "years beside words": PEOPLE.rename(columns={"age": "2019", "income": "2020"}),
    "grades": pd.DataFrame(RNG.choice(list("ABC"), (30, 3)), columns=list("ABC")),
    "tick boxes": pd.DataFrame({name: [name, None, "no"] * 4 for name in ("Tea", "Milk")}),
    "a large last row": with_last("cat", "Ayr", "l", 1200, 90000),
    "one sum by chance": with_last("cat", "Ayr", "l", 40, PEOPLE.income.sum()),
    "a brand called Total": with_last("Total", "Ayr", "l", 40, 100),
    "an incomplete last row": with_last("cat", "", "", 900, ""),
    "rare ticks": pd.DataFrame({"a": [1, 0, 0, 0, 0, 1], "b": [0, 1, 0, 0, 0, 1]}),
    "a first respondent who refused": read("a,b\nRefused,Don't know\n" + "1,2\n3,4\n" * 5),
    "dashes for missing": read("a,b,c\n-,-,x\n" + "1,2,x\n3,4,y\n" * 5),
    "a square table": RATINGS.head(6),
    "flows": pd.DataFrame(RNG.random((9, 9)) * (1 - np.eye(9))),
    "correlations": pd.DataFrame(np.corrcoef(RNG.random((9, 20)))).abs(),
    "links": pd.DataFrame((DISTANCES < 2) * (1 - np.eye(60))),
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_near_misses_are_left_alone(name):
    table = NEAR_MISSES[name]
    assert refuse_misread(table) is None
