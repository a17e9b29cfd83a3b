"""`python -m mixdist`."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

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
        (SURVEY.replace(",", ";").encode(), "sep=';'"),
        (b"id,pet\n", "no rows"),
        (b"", "pandas cannot read"),
        ("town\nZürich\n".encode("latin-1"), "pandas cannot read.*utf-8"),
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
    assert run.stderr.startswith("pandas cannot read")
