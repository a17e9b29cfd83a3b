"""Signs that a table is not one row for each case under one row of names."""

import re
from itertools import pairwise
from operator import ne
from typing import Any

import numpy as np
import pandas as pd

from mixdist.errors import MixdistError, listing
from mixdist.limits import MIN_ROWS_TO_JUDGE
from mixdist.table.recognizers.exports import HEAD_ROWS, UNNAMED, export_header
from mixdist.table.recognizers.scales import is_non_answer
from mixdist.table.schema import Column

_SEPARATOR = re.compile(r"[;\t|]|,(?=\S)")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_NUMBER_TYPES = (float, int, np.floating, np.integer)
_TOTAL = re.compile(r"(?i)\s*(grand |column )?(totals?|sum)\W*")
_HEADER_REMEDY = (
    "Read the file with md.read(path), adding skiprows= for any lines that remain above the header"
)
_HEAD_COLUMNS = 100  # examined for a wrong header or totals, which show in any of them
_FEWEST_ROWS = 5  # in fewer, a sum or a name among the values may be chance


def refuse_misread(frame: pd.DataFrame) -> None:
    """Refuse a table from a file that was read wrongly, and a matrix of distances."""
    refuse_wrong_layout(frame)
    if _is_distance_matrix(frame):
        raise MixdistError(
            "The table is square and symmetric, with zeros on its diagonal, so it seems to be a "
            "matrix of distances. Pass the table that they were computed from, and choose the "
            "distance with measure=."
        )


def refuse_wrong_layout(frame: pd.DataFrame) -> None:
    """Refuse a table whose columns were not split, or whose header or totals are among its rows."""
    # One conversion serves all the checks, which would otherwise cost more than a small fit.
    rows = [*range(min(len(frame), HEAD_ROWS)), *[-1] * bool(len(frame))]
    names, cells = (
        list(frame.columns[:_HEAD_COLUMNS]),
        frame.iloc[rows, :_HEAD_COLUMNS].to_numpy(object),
    )
    if header := export_header(
        pd.DataFrame(cells[:-1], columns=frame.columns[:_HEAD_COLUMNS], dtype=object)
    ):
        raise MixdistError(
            f"The table begins with the further header rows of a {header.platform} export, which "
            "are not respondents. Read the file with md.read(path), which takes them as headers."
        )
    if separator := _missed_separator(frame):
        raise MixdistError(
            f"The table has one column, named {frame.columns[0]!r}, so its file seems to have "
            f"been read with the wrong separator. Read it with md.read(path, sep={separator!r}). "
            "If the table is as it should be, rename the column."
        )
    if len(frame.columns) and str(frame.columns[0]).startswith("sep="):
        raise MixdistError(
            f"The first column is named {frame.columns[0]!r}, which is a spreadsheet's line above "
            "the header. Read the file with md.read(path, skiprows=1)."
        )
    unnamed = [
        name
        for position, name in enumerate(frame.columns)
        if UNNAMED.fullmatch(str(name))
        and any(isinstance(cell, str) and cell for cell in frame.iloc[:HEAD_ROWS, position])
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
    if len(frame) < _FEWEST_ROWS:
        return
    columns = cells[:-1].T.tolist()
    if _lacks_header(names, columns):
        raise MixdistError(
            f"The column names ({listing(names, 3)}) look like values, so the file seems to have "
            "no header row. Read it with md.read(path, header=None), or give names= too. If the "
            "table is as it should be, rename its columns."
        )
    if words := _second_header(columns):
        raise MixdistError(
            f"The first row has words ({listing(words, 3)}) where the others have numbers, so it "
            "seems to be a second header row, or units. Leave it out with md.read(path, "
            "skiprows=[1]), or take it as the header with skiprows=1."
        )
    if questions := _questions_row(columns):
        raise MixdistError(
            f"The first row has questions ({listing(questions, 2)}) where the others have answers, "
            "so it is a second header row. Leave it out with md.read(path, skiprows=[1])."
        )
    if _ends_with_totals(frame, columns, cells[-1].tolist()):
        raise MixdistError(
            "The last row holds the totals of the rows above it, and is not a case. Leave it out "
            "with df.iloc[:-1], or read the file with md.read(path, skipfooter=1)."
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
    lines = [f"{label}{cell}" for label, cell in frame.iloc[:HEAD_ROWS, 0].items()]
    return separator if sum(separator in line for line in lines) > len(lines) / 2 else ""


def _has_header_in_index(frame: pd.DataFrame) -> bool:
    """Whether the first index entry is the header, as pandas leaves it under a short title line."""
    index = frame.index
    is_implicit = index.nlevels > 1 and not any(index.names)
    if not is_implicit or len(frame.columns) > 2 or len(frame) < MIN_ROWS_TO_JUDGE:
        return False
    top = frame.iloc[:HEAD_ROWS]
    first, *others = [(*label, *row) for label, row in zip(top.index, top.to_numpy(), strict=True)]
    is_unique = [
        isinstance(cell, str) and all(str(other[position]) != cell for other in others)
        for position, cell in enumerate(first)
    ]
    repeats = any(len(set(map(str, cells))) < len(cells) / 2 for cells in zip(*others, strict=True))
    return all(is_unique) and repeats


def _lacks_header(names: list[Any], columns: list[list[Any]]) -> bool:
    """Whether most names could be values of their columns, and some could be nothing else."""
    texts = [str(name) for name in names]
    if texts == list(map(str, range(len(texts)))):  # as arrays and header=None give
        return False
    known = set(texts)
    # pandas numbers the repeats of a name: "Agree", "Agree.1".
    stems = [stem if (stem := re.sub(r"\.\d+$", "", text)) in known else text for text in texts]
    rows = [row for row in zip(*columns, strict=True) if any(map(ne, map(str, row), stems))]
    numbers, n_words, is_plain = [], 0, False
    for text, stem, cells in zip(texts, stems, zip(*rows, strict=True), strict=False):
        levels = {cell for cell in cells if isinstance(cell, str)}
        if stem in levels:
            n_words += 1
            # A tick box holds its own name, and columns A, B and C may hold grades.
            is_varied = len(levels) > 2 or (len(levels) == 2 and levels <= known)
            is_plain |= is_varied and len(text) > 1
        elif not levels and (values := [cell for cell in cells if _is_number(cell)]):
            if _NUMBER.fullmatch(stem):
                low, high = float(min(values)), float(max(values))
                numbers += [text] if 2 * low - high <= float(stem) <= 2 * high - low else []
            elif not UNNAMED.fullmatch(text) and not is_non_answer(stem):
                return False
    is_plain |= bool(numbers) and (n_words > 0 or not _are_headings(numbers))
    return is_plain and n_words + len(numbers) > max(len(names) / 2, 1)


def _are_headings(numbers: list[str]) -> bool:
    """Whether numbers could name columns, as years, positions and questions 1.9 and 1.10 do."""
    parts = [tuple(map(int, number.split(".")[:2])) for number in numbers]
    values = [float(".".join(number.split(".")[:2])) for number in numbers]
    is_run = max(map(len, parts)) == 1 and max(values) - min(values) < max(100, len(values))
    return is_run or all(a < b for a, b in pairwise(values)) or parts == sorted(parts)


def _second_header(columns: list[list[Any]]) -> list[str]:
    """The words in the first row, if they head several columns of numbers and no number does."""
    if not any(isinstance(top, str) for top, *_ in columns):
        return []
    tops = [
        top
        for top, *rest in columns
        if (cells := [cell for cell in rest if _is_number(cell) or isinstance(cell, str)])
        and len(cells) > len(rest) / 2
        and all(_is_number(cell) or _NUMBER.fullmatch(cell) for cell in cells)
    ]
    words = [top for top in tops if isinstance(top, str) and top.strip() and not is_non_answer(top)]
    has_number = any(map(_is_number, tops)) or any(map(_NUMBER.fullmatch, words))
    # One word throughout may be a respondent's, such as "None". Dashes alone stand for no unit.
    is_dashed = len(words) > 1 and all(
        set(top) == {"-"} and top not in map(str, rest)
        for top, *rest in columns
        if isinstance(top, str)
    )
    return words if (len(set(words)) > 1 or is_dashed) and not has_number else []


def _questions_row(columns: list[list[Any]]) -> list[str]:
    """The texts in the first row, if several are questions above columns with few answers."""
    found = []
    for top, *rest in columns:
        answers = {cell for cell in rest if isinstance(cell, str)}
        if isinstance(top, str) and 0 < len(answers) < len(rest) / 4:
            if top in answers:
                return []
            is_question = top.rstrip().endswith("?") or len(top) > max(map(len, answers))
            found += [top] if is_question and " " in top and not is_non_answer(top) else []
    return found if len(set(found)) > 1 else []


def _ends_with_totals(frame: pd.DataFrame, columns: list[list[Any]], last: list[Any]) -> bool:
    """Whether the last row sums several columns, or says "Total" and shows one more sign."""
    heads = [column[: len(frame) - 1] for column in columns]
    is_named = bool(_TOTAL.fullmatch(str(frame.index[-1])))
    n_sums = n_blanks = 0
    for position, (cell, head) in enumerate(zip(last, heads, strict=True)):
        if isinstance(cell, str):
            is_named |= bool(_TOTAL.fullmatch(cell)) and cell not in map(str, head)
        elif not _is_number(cell):
            n_blanks += pd.isna(cell) is True and all(isinstance(each, str) for each in head)
        else:
            sizes = [abs(float(each)) for each in head if _is_number(each) and each]
            # Only a value that stands out from the first rows is worth a pass over its column.
            if len(sizes) >= _FEWEST_ROWS - 1 and abs(float(cell)) > 1.5 * max(sizes):
                above = pd.to_numeric(frame.iloc[:-1, position], errors="coerce").astype(float)
                with np.errstate(all="ignore"):
                    n_sums += bool(np.isclose(above.sum(), float(cell), rtol=1e-4, atol=0))
    return n_sums + is_named >= 2 or (n_blanks > 0 and (is_named or n_sums > 0))


def _is_distance_matrix(frame: pd.DataFrame) -> bool:
    """Whether the table, after any column of row names, holds distances, or their triangle."""
    start = len(frame.columns) - len(frame)
    if start not in (0, 1) or len(frame) < _FEWEST_ROWS:
        return False
    corner = frame.iloc[:HEAD_ROWS, start : start + HEAD_ROWS]
    if not all(dtype.kind in "iuf" for dtype in corner.dtypes):
        return False
    matrix = corner.to_numpy(float, na_value=np.nan)
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    # A network's matrix of links is symmetric too, but most of it is zero, or all of it 0 and 1.
    is_dense = (matrix > 0).mean() > 0.5 and len(np.unique(matrix)) > 2
    is_hollow = not matrix.diagonal().any() and (matrix >= 0).all()
    return bool(is_dense and is_hollow and np.allclose(matrix, matrix.T, atol=0))


def _is_number(cell: Any) -> bool:
    return isinstance(cell, _NUMBER_TYPES) and type(cell) is not bool and abs(float(cell)) < 1e300
