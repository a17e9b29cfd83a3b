"""Recognize the further header rows that Qualtrics and SurveyMonkey put under the column names."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd

UNNAMED = re.compile(r"Unnamed: \d+")  # what pandas calls a column with a blank name
HEAD_ROWS = 50  # rows examined: a wrong separator or header shows at the top of a file

_IMPORT_ID = re.compile(r"""\{["']ImportId["']:""")
_QUALTRICS_TEXTS = {
    "StartDate": "Start Date",
    "EndDate": "End Date",
    "RecordedDate": "Recorded Date",
    "ResponseId": "Response ID",
    "V1": "ResponseID",  # in the legacy format
}
_ONE_ANSWER = ("Response", "Open-Ended Response")
_RESPONDENT = ("Respondent ID", "RespondentID", "respondent_id")


@dataclass(frozen=True)
class ExportHeader:
    """A platform's header rows below the first: their number, and the names and texts in them."""

    platform: str
    n_rows: int
    names: dict[Hashable, str]  # by the name that pandas gave
    labels: dict[Hashable, str]  # by the new name


def export_header(frame: pd.DataFrame) -> ExportHeader | None:
    """The header rows at the top of a table that was read with one, if it has any."""
    cells = frame.iloc[:HEAD_ROWS].to_numpy(object).tolist()
    rows = [[cell.strip() if isinstance(cell, str) else "" for cell in row] for row in cells]
    if not rows:
        return None
    names = [name.strip() if isinstance(name, str) else name for name in frame.columns]
    return _qualtrics(names, rows) or _surveymonkey(frame, rows)


def _qualtrics(names: list[Any], rows: list[list[str]]) -> ExportHeader | None:
    """A row of question texts, and then one of import ids, which .xlsx exports lack."""
    is_ids = [sum(map(bool, map(_IMPORT_ID.match, row))) > len(row) / 2 for row in rows[:2]]
    if is_ids[0]:
        return ExportHeader("Qualtrics", 1, {}, {})
    texts = dict(zip(names, rows[0], strict=True))
    if not any(is_ids) and not texts.items() & _QUALTRICS_TEXTS.items():
        return None
    labels = {name: " ".join(text.split()) for name, text in texts.items() if text}
    return ExportHeader("Qualtrics", 1 + any(is_ids), {}, labels)


def _surveymonkey(frame: pd.DataFrame, rows: list[list[str]]) -> ExportHeader | None:
    """A row of "Response", or of the options of a question whose name spans several columns."""
    first = list(zip(frame.columns, rows[0], strict=True))
    signs = sum(
        text in _ONE_ANSWER and all(row[position] != text for row in rows[1:])
        for position, text in enumerate(rows[0])
    )
    signs += any(text and UNNAMED.fullmatch(str(name)) for name, text in first[1:])
    signs += any(
        name in _RESPONDENT and (pd.isna(cell) is True or str(cell) == "")
        for name, cell in zip(frame.columns, frame.iloc[:1].to_numpy(object)[0], strict=True)
    )
    if signs < 2:  # any one of them may be chance
        return None
    header, question, seen = ExportHeader("SurveyMonkey", 1, {}, {}), "", Counter[str]()
    for name, text in first:
        if not UNNAMED.fullmatch(str(name)):
            question = str(name)
        elif not text:
            continue
        label = question if text in ("", *_ONE_ANSWER) else f"{question} - {text}"
        label = " ".join(label.split())
        seen[label] += 1
        header.names[name] = label if seen[label] == 1 else f"{label} ({seen[label]})"
        if text:
            header.labels[header.names[name]] = label
    return header
