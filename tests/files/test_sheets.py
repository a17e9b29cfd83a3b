"""Text files and workbooks, as people and spreadsheets save them."""

import sys

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mixdist as md

CLEAN = pd.DataFrame(
    {
        "town": ["Zürich", "Málaga", "Besançon"] * 8,
        "pain": ["None", "Mild", "N/A", "Don\u2019t know"] * 6,
        "apps": ["tea;milk;beer", "milk;tea", "Yes, often"] * 8,
        "zip": ["01234", "98765"] * 12,
        "age": range(20, 44),
        "owner": [True, False] * 12,
        "score": [1.5, 20.25, None, 1234.5] * 6,
    }
)
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, _, ROWS = TEXT.partition("\n")


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", name="survey.csv", **options):
        (tmp_path / name).write_bytes(text.encode(saved_as))
        return md.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ","), (";", "."), ("\t", ",")])
def test_separators_and_encodings(read, encoding, sep, decimal):
    assert_frame_equal(read(CLEAN.to_csv(index=False, sep=sep, decimal=decimal), encoding), CLEAN)


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *((word, "cp1252") for word in ("Très bien", "España", "Tromsø", "Größe", "£5", "São")),
        ("とても満足", "utf-16"),
        ("Łódź", "utf-8"),
    ],
)
def test_a_few_letters_show_the_encoding(read, word, encoding):
    assert read("answer,n\n" + f"{word},1\nno,2\n" * 15, encoding).answer[0] == word


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file(read, encoding):
    table = read("town,n\n" + "Bern,1\n" * 60_000 + "Zürich,2\n", encoding)
    assert table.town.iloc[-1] == "Zürich"


SAVED = {
    "trailing comma on rows": HEADER + "\n" + ROWS.replace("\n", ",\n"),
    "trailing commas": TEXT.replace("\n", ",,\n"),
    "blank first column": "".join(f",{line}\n" for line in TEXT.splitlines()),
    "blank rows": f"\n{HEADER}\n,,,,,,\n  \n{ROWS},,,,,,\n\n",
    "title": f"Pain survey\n\n{TEXT}",
    "title from a sheet": f"Pain survey,,,,,,\n,,,,,,\n{TEXT}",
    "details": f"Exported,2024-01-31\nBy,Ann\n\n{TEXT}",
    "sep line": f"sep=,\n{TEXT}",
    "spaces in the header": HEADER.replace(",", " , ") + "\n" + ROWS,
    "old line ends": TEXT.replace("\n", "\r"),
    "R": CLEAN.to_csv(index=False, na_rep="NA"),
    "N/A among numbers": CLEAN.to_csv(index=False, na_rep="N/A"),
    "a space for missing": CLEAN.to_csv(index=False, na_rep=" "),
    "thousands spaces": CLEAN.to_csv(index=False, sep=";", decimal=",").replace(
        "1234,", "1\xa0234,"
    ),
    "thousands": CLEAN.to_csv(index=False, sep=";", decimal=",").replace("1234,5", "1.234,5"),
}


@pytest.mark.parametrize("name", SAVED)
def test_it_is_read_as_the_clean_file(read, name):
    assert_frame_equal(read(SAVED[name]), CLEAN)


@pytest.mark.parametrize("name", ["a.tsv", "a.TXT", "a.CSV"])
def test_suffixes(read, name):
    assert_frame_equal(read(CLEAN.to_csv(index=False, sep="\t"), name=name), CLEAN)


@pytest.mark.parametrize("corner", [0, 3])
def test_a_workbook(tmp_path, corner):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        CLEAN.head(2).to_excel(book, sheet_name="pilot", index=False)
        CLEAN.to_excel(book, sheet_name="main", index=False, startrow=corner, startcol=corner)
        if corner:
            book.sheets["main"]["A1"] = "Pain survey"
    assert len(md.read(tmp_path / "a.xlsx")) == 2
    assert_frame_equal(md.read(tmp_path / "a.xlsx", sheet_name="main"), CLEAN)
    with pytest.raises(md.MixdistError, match="one sheet"):
        md.read(tmp_path / "a.xlsx", sheet_name=None)


def test_parquet_keeps_order_and_question_texts(tmp_path):
    table = CLEAN.astype({"pain": pd.CategoricalDtype(CLEAN.pain.unique(), ordered=True)})
    table.attrs["variable_labels"] = {"pain": "How much does it hurt?"}
    table.to_parquet(tmp_path / "a.parquet")
    assert_frame_equal(found := md.read(tmp_path / "a.parquet"), table)
    assert found.attrs == table.attrs


@pytest.mark.parametrize(
    "cells", [["1,3", "2", "2,4"], ["1,250", "980", "12,000"], ["1,2,3", "3,1"]]
)
def test_commas_that_may_not_be_decimal_marks_stay(read, cells):
    assert read("n\tq\n" + "".join(f"7\t{cell}\n" for cell in cells)).q.tolist() == cells


def test_halves_are_numbers(read):
    assert read("n;q\n7;1,5\n7;2\n8;3,5\n").q.tolist() == [1.5, 2, 3.5]


def test_one_column_with_spaces(read):
    assert read("my pet\nbig cat\nold dog\n").to_dict("list") == {"my pet": ["big cat", "old dog"]}


def test_an_unnamed_index_and_a_named_empty_column_stay(read):
    assert list(read(",a,b\n0,x,\n1,y,\n")) == ["Unnamed: 0", "a", "b"]


def test_options_override(read):
    assert read(TEXT, dtype={"zip": int}).zip[0] == 1234
    assert read(TEXT, dtype=str).age[0] == "20"
    assert read(TEXT, keep_default_na=True).pain.isna().sum() == 12
    assert read(TEXT, na_values=[20]).isna().sum()[["age", "score"]].tolist() == [1, 6]
    assert read(TEXT, na_values={"pain": "N/A"}).isna().sum()[["pain", "score"]].tolist() == [6, 6]
    assert read(TEXT, index_col="age").index[0] == 20
    assert read(TEXT, usecols=["age"], nrows=3).age.tolist() == [20, 21, 22]
    assert read("a\nŁódź\n", "cp1250", encoding="cp1250").a[0] == "Łódź"
    assert read("a b\n1   2\n", sep=r"\s+").b[0] == 2
    assert read("a::b\n1::2\n", sep="::").b[0] == 2
    assert read("a;b\n1,250;2\n", decimal=",").a[0] == 1.25


@pytest.mark.parametrize(
    ("text", "cause", "remedy"),
    [
        (ROWS, "no header row", {"names": list(CLEAN)}),
        (f"{TEXT}Total,,,,756,,7537.5\n", "totals.*skipfooter=1", {"skipfooter": 1}),
        (f"{TEXT}Source: our survey\n", "footnote.*skipfooter=1", {"skipfooter": 1}),
        (f"Wave,2,of 3\n{TEXT}", "skiprows=", {"skiprows": 1}),
        (f"{HEADER}\n,,,,years,,points\n{ROWS}", r"skiprows=\[1\]", {"skiprows": [1]}),
    ],
    ids=["no header", "totals", "footnote", "a wide title", "units"],
)
def test_a_refusal_has_a_remedy_that_works(read, text, cause, remedy):
    with pytest.raises(md.MixdistError, match=cause):
        read(text)
    assert_frame_equal(read(text, **remedy), CLEAN)


@pytest.mark.parametrize(
    ("text", "name", "options", "cause"),
    [
        ("", "a.csv", {}, "is empty"),
        ("\n\n", "a.csv", {}, "No columns"),
        ("\0\1\2\3" * 99, "a.csv", {}, "is not text"),
        (TEXT, "a.xls", {}, r"not in a format.*\.xlsx"),
        (TEXT, "a.xlsx", {}, r"cannot be read as a \.xlsx"),
        (TEXT, "a.sav", {}, r"cannot be read as a \.sav"),
        (TEXT, "a.csv", {"encoding": "ascii"}, "encoding="),
        (TEXT, "a.csv", {"seperator": ";"}, "seperator"),
        (f"{TEXT}1,2,3,4,5,6,7,8\n", "a.csv", {}, "do not match its header"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read(read, text, name, options, cause):
    with pytest.raises(md.MixdistError, match=cause):
        read(text, name=name, **options)


def test_an_absent_file(tmp_path):
    with pytest.raises(md.MixdistError, match="There is no file"):
        md.read(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "package"), [("a.csv", "chardet"), ("a.dta", "pyreadstat"), ("a.xlsx", "openpyxl")]
)
def test_a_missing_extra_is_named(read, monkeypatch, name, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(md.MixdistError, match=r"pip install \"\.\[files\]\""):
        read(TEXT, name=name)


def test_lists_of_codes_are_no_numbers_with_decimal_commas(read):
    lists = ["1,3", "2", "1,2", "2,3", "1", "3"]
    table = read("w;m\n" + "".join(f"5,2{n};{each}\n" for n, each in enumerate(lists)))
    assert (table.w[1], table.m.tolist()) == (5.21, lists)


def test_a_row_of_questions_above_answers_is_refused(read):
    rows = "Agree,Never\nDisagree,Often\n" * 15
    with pytest.raises(md.MixdistError, match=r"first row has questions.*skiprows=\[1\]"):
        read(f"q1,q2\nThe staff were kind,Do you visit?\n{rows}")
    assert len(read(f"q1,q2\nNeither agree nor disagree,Often\n{rows}")) == 31
