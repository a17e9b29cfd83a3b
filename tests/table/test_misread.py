"""Tables from files that pandas read with the wrong separator or header."""

import io

import pandas as pd
import pytest

import mixdist as md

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
