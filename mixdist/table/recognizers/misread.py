"""Signs that a table came from a file read with the wrong separator or header."""

import re

import pandas as pd

from mixdist.errors import MixdistError, listing
from mixdist.limits import MIN_ROWS_TO_JUDGE
from mixdist.table.schema import Column

_HEAD_ROWS = 50  # rows examined: a wrong separator or header shows at the top of a file
_SEPARATOR = re.compile(r"[;\t|]|,(?=\S)")
_UNNAMED = re.compile(r"Unnamed: \d+")
_HEADER_REMEDY = "Read the file again with pandas' skiprows= or header="


def refuse_misread(frame: pd.DataFrame) -> None:
    """Refuse a table whose columns were not split, or whose header was read as a row."""
    if separator := _missed_separator(frame):
        raise MixdistError(
            f"The table has one column, named {frame.columns[0]!r}, so its file seems to have "
            f"been read with the wrong separator. Read it again with pandas' sep={separator!r}. "
            "If the table is as it should be, rename the column."
        )
    if len(frame.columns) and str(frame.columns[0]).startswith("sep="):
        raise MixdistError(
            f"The first column is named {frame.columns[0]!r}, which is a spreadsheet's line above "
            "the header. Read the file again with pandas' skiprows=1."
        )
    unnamed = [
        name
        for position, name in enumerate(frame.columns)
        if _UNNAMED.fullmatch(str(name))
        and any(isinstance(cell, str) and cell for cell in frame.iloc[:_HEAD_ROWS, position])
    ]
    if len(unnamed) > max(len(frame.columns) / 2, 1):
        raise MixdistError(
            f"Most columns have no name ({listing(unnamed, 2)}), so the file seems to have a "
            f"title or a second header above its column names. {_HEADER_REMEDY}. If the table is "
            "as it should be, name its columns."
        )
    if _has_header_in_index(frame):
        raise MixdistError(
            f"The first row's index is {frame.index[0]!r}, which looks like column names, so the "
            f"file seems to have a line above its header. {_HEADER_REMEDY}. If the table is as it "
            "should be, name the levels of its index."
        )


def header_notes(columns: list[Column]) -> list[str]:
    """A note if columns have their own names among their levels."""
    # With two levels or fewer this is usual: a ticked box is exported as its own name.
    names = [each.name for each in columns if len(each.levels) > 2 and each.name in each.levels]
    names = [name for name in names if isinstance(name, str)]
    if len(names) <= max(len(columns) / 2, 1):
        return []
    return [
        f"Columns {listing(names, 3)} have their own names as values. Check whether the file "
        "repeats its header, or has none."
    ]


def _missed_separator(frame: pd.DataFrame) -> str:
    """The separator that a one-column table has in its name and in most lines, if any."""
    if len(frame.columns) != 1 or not isinstance(name := frame.columns[0], str):
        return ""
    if not (marks := _SEPARATOR.findall(name)):
        return ""
    separator: str = max(marks, key=marks.count)
    # At a decimal comma pandas cuts the line, and moves its first part into the index.
    lines = [f"{label}{cell}" for label, cell in frame.iloc[:_HEAD_ROWS, 0].items()]
    return separator if sum(separator in line for line in lines) > len(lines) / 2 else ""


def _has_header_in_index(frame: pd.DataFrame) -> bool:
    """Whether the first index entry is the header, as pandas leaves it under a short title line."""
    index = frame.index
    is_implicit = index.nlevels > 1 and not any(index.names)
    if not is_implicit or len(frame.columns) > 2 or len(frame) < MIN_ROWS_TO_JUDGE:
        return False
    top = frame.iloc[:_HEAD_ROWS]
    first, *others = [(*label, *row) for label, row in zip(top.index, top.to_numpy(), strict=True)]
    is_unique = [
        isinstance(cell, str) and all(str(other[position]) != cell for other in others)
        for position, cell in enumerate(first)
    ]
    repeats = any(len(set(map(str, cells))) < len(cells) / 2 for cells in zip(*others, strict=True))
    return all(is_unique) and repeats
