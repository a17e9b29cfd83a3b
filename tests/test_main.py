"""`python -m mixdist`."""

import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import mixdist as md
from mixdist.__main__ import main

SURVEY = "id,pet,age,party\n" + "".join(
    f"{row},cat,{20 + row},left\n" if row < 15 else f"{row},dog,{60 + row},right\n"
    for row in range(25)
)


@pytest.fixture
def csv(tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text(SURVEY)
    return path


def test_it_prints_the_summary_and_notes_instead_of_warnings(csv, capsys):
    main([str(csv), "--k", "2"])
    printed = capsys.readouterr()
    assert re.search(r"\n0 +15 .*\n1 +10 ", printed.out)
    assert "Left out as an identifier: 'id'" in printed.out
    assert printed.err == ""


def test_options_reach_the_fit(csv, capsys):
    main([str(csv), "--formula", "party ~ pet", "--measure", "hamming", "--algorithm", "kmodes"])
    printed = capsys.readouterr().out
    assert "(kmd) with the measure hamming" in printed
    assert "CA 1.000" in printed


def test_with_no_file_it_clusters_the_election_survey(capsys):
    main(["--k", "2"])
    assert re.search(r"Rows: +944 ", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"id,pet\n", "no rows"),
        (b"", "is empty"),
        (SURVEY.partition("\n")[2].encode(), "(?s)no header row.*--read"),
    ],
)
def test_a_faulty_file_ends_in_a_message(csv, content, message):
    csv.write_bytes(content)
    with pytest.raises(SystemExit, match=message):
        main([str(csv)])


def test_as_a_program_it_fails_with_a_status_and_no_traceback(tmp_path):
    command = [sys.executable, "-m", "mixdist", str(tmp_path / "absent.csv")]
    run = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    assert run.returncode == 1
    assert run.stderr.startswith("There is no file")


@pytest.fixture
def keywords(monkeypatch):
    """What the command line passes to `md.fit`, with the table as `data`."""
    given = {}

    def fit(data, **keywords):
        given.update(keywords, data=data)
        return SimpleNamespace(summary=str)

    monkeypatch.setattr(md, "fit", fit)
    return given


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--missing-values", "99", "-9", "1.5", "07"], {"missing_values": [99, -9, 1.5, "07"]}),
        (["--multi", "a", "--multi", "b", "--weights", "w"], {"multi": ["a", "b"], "weights": "w"}),
        (["--nominal", "a", "--ordinal", "b"], {"nominal": ["a"], "ordinal": ["b"]}),
        (["--fit", "multi={'a': '|'}, seed=3"], {"multi": {"a": "|"}, "seed": 3}),
        (["--fit", "md.fit(df, '~ a', k=3)", "--k", "2"], {"formula": "~ a", "k": 3}),
    ],
)
def test_flags_become_keywords(csv, keywords, flags, expected):
    main([str(csv), *flags])
    del keywords["data"]
    assert keywords == expected


def test_options_reach_the_reader(csv, keywords):
    main([str(csv), "--read", "nrows=7, usecols=['pet', 'age']"])
    assert keywords["data"].shape == (7, 2)


@pytest.mark.parametrize("text", ["k=len('ab')", "k=", "'~ a', '~ b'"])
def test_arguments_are_never_run_as_code(csv, capsys, text):
    with pytest.raises(SystemExit):
        main([str(csv), "--fit", text])
    assert "write name=value" in capsys.readouterr().err


def test_a_mistyped_argument_ends_in_a_message(csv):
    with pytest.raises(SystemExit, match="wieghts"):
        main([str(csv), "--fit", "wieghts='age'"])


def test_a_european_file_gives_the_summary_of_the_clean_one(csv, capsys):
    text = SURVEY.replace("cat", "Kätzchen")
    csv.write_text(text, "utf-8")
    main([str(csv), "--k", "2"])
    clean = capsys.readouterr().out
    csv.write_text(text.replace(",", ";"), "cp1252")
    main([str(csv), "--k", "2"])
    assert capsys.readouterr().out == clean
