"""Read text files and Excel sheets, whose header must be found among their first rows."""

import csv
import io
import warnings
from collections.abc import Callable
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import pandas as pd

from mixdist.errors import MixdistError
from mixdist.files.cells import (
    code_columns,
    has_decimal_commas,
    list_columns,
    with_missing_marks,
    with_numbers,
)
from mixdist.table.recognizers.exports import UNNAMED, export_header
from mixdist.table.recognizers.misread import refuse_wrong_layout

# Offered more, chardet takes a few Western accents for Baltic, Cyrillic or Japanese letters.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SNIFFED_CHARACTERS = 20_000
_TITLE_ROWS = 20  # the header is looked for in these
_TOP_ROWS = 10_000  # read first as text, to see how numbers and codes are written


def read_text(file: Path, **options: Any) -> pd.DataFrame:
    """A table of delimited text. chardet finds the encoding, and CleverCSV the separator."""
    content = file.read_bytes()
    if not (encoding := options.get("encoding")):
        import chardet

        found = chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)
        encoding = found["encoding"]
    if not encoding:
        raise MixdistError(f"{file.name!r} is not text. Give it the suffix of its real format.")
    text = content.decode(encoding, "replace")
    if not (separator := options.pop("delimiter", None) or options.get("sep")):
        import clevercsv

        dialect = clevercsv.Sniffer().sniff(text[:_SNIFFED_CHARACTERS], delimiters=list(",;\t|"))
        separator = (dialect and dialect.delimiter) or ","  # one column has no separator
    # Without index_col=False, a separator at the end of each row shifts all names by one.
    ours = {"encoding": encoding, "sep": separator, "index_col": False, "skipinitialspace": True}
    needs_python = options.get("skipfooter") or options.get("engine") or len(separator) > 1
    ours |= {"engine": "python"} if needs_python else {"low_memory": False}
    stream = io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace")
    lines = csv.reader(stream, delimiter=separator) if len(separator) == 1 else ()
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            load = partial(pd.read_csv, file, **ours)
            frame = _read_sheet(load, list(islice(lines, _TITLE_ROWS)), options, separator != ",")
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise MixdistError(
            f"The lines of {file.name!r}, split at {separator!r}, do not match its header "
            f"({str(error).strip()}). If there are lines above the header, give md.read their "
            "number as skiprows=. If the separator is wrong, give sep=. Otherwise mend the line."
        ) from error
    except UnicodeError as error:
        raise MixdistError(
            f"{file.name!r} is not in the encoding {encoding}. Give md.read its encoding=, or save "
            "it as UTF-8."
        ) from error
    if (
        len(frame.columns) > 2
        and len(separator) == 1
        and not options.keys() & {"skipfooter", "nrows"}
    ):
        _refuse_footnote(text, separator)
    return frame


def read_excel(file: Path, **options: Any) -> pd.DataFrame:
    """One sheet of a workbook, by default the first."""
    sheet = options.get("sheet_name", 0)
    if not isinstance(sheet, str | int):
        raise MixdistError("md.read reads one sheet. Give sheet_name= its name or its number.")
    load = partial(pd.read_excel, file, engine="openpyxl", sheet_name=sheet)
    first: Any = load(header=None, nrows=_TITLE_ROWS, dtype=str, na_filter=False)
    return _read_sheet(load, first.to_numpy().tolist(), options, False)


def _read_sheet(
    load: Callable[..., Any], first: list[list[str]], options: dict[str, Any], commas_free: bool
) -> pd.DataFrame:
    """Read the top as text, and then the whole with what that shows. pandas infers the dtypes."""
    is_placed = bool(options.keys() & {"header", "names"})
    above = options.pop("skiprows", 0 if is_placed else _title_rows(first))
    as_text = {"dtype": str, "nrows": _TOP_ROWS, "skipfooter": 0, "parse_dates": False}
    as_text |= {"keep_default_na": False, "na_values": [""], "converters": None}
    top = load(**options | as_text, skiprows=above).dropna(how="all")
    header = export_header(top) if isinstance(above, int) and not is_placed else None
    skipped = _skipped_rows(first, above, header.n_rows) if header else above
    top = top.iloc[header.n_rows if header else 0 :]

    ours: dict[str, Any] = {"skiprows": skipped, "dtype": dict.fromkeys(code_columns(top), str)}
    if isinstance(options.get("dtype"), dict):
        ours["dtype"] |= options.pop("dtype")
    if "keep_default_na" not in options:  # as in pandas, na_values= adds to the usual marks
        marks = with_missing_marks(options.pop("na_values", []), top.columns)
        ours |= {"keep_default_na": False, "na_values": marks}
    if commas_free and has_decimal_commas(top):
        ours["decimal"] = ","
        ours["dtype"] = dict.fromkeys(list_columns(top), str) | ours["dtype"]
    options = ours | options
    frame = _without_blanks(load(**options))
    if isinstance(options["dtype"], dict) and "keep_default_na" in ours:
        frame = with_numbers(frame, options["dtype"], options.get("decimal", "."))

    names = header.names if header else {}
    frame = frame.rename(columns=names)
    stripped = frame.rename(columns=lambda name: name.strip() if isinstance(name, str) else name)
    frame = stripped if stripped.columns.is_unique else frame
    if not is_placed:
        refuse_wrong_layout(frame)
    labels = header.labels if header else {}
    frame.attrs["variable_labels"] = {name: labels[name] for name in frame if name in labels}
    return frame


def _title_rows(rows: list[list[str]]) -> int:
    """The number of rows above the header: blank ones, titles, and details above a blank row."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    width = max(filled, default=0)
    for row, n_cells in enumerate(filled):
        is_detail = n_cells == 2 < width and 0 in filled[row : filled.index(width)]
        if n_cells and not is_detail and not (n_cells == 1 and width > 2):
            return row
    return 0


def _skipped_rows(rows: list[list[str]], above: int, n_headers: int) -> list[int]:
    """The rows above the names, and the further header rows, between which blank ones may lie."""
    blank = {number for number, row in enumerate(rows) if not "".join(row).strip()}
    filled = (number for number in count(above) if number not in blank)
    return [*range(above), *islice(filled, 1, 1 + n_headers)]


def _refuse_footnote(text: str, separator: str) -> None:
    """Refuse a last line of one field, which pandas pads with missing values to make a case."""
    last = text[-_SNIFFED_CHARACTERS:].rstrip("\r\n ").splitlines()[-1]
    if separator not in last and '"' not in last:  # a quote may end a cell of several lines
        raise MixdistError(
            f"The file's last line is {last[:40]!r}, so it is a footnote or was cut short. Leave "
            "it out with md.read(path, skipfooter=1), or as many lines as there are."
        )


def _without_blanks(frame: pd.DataFrame) -> pd.DataFrame:
    """The table without empty rows, and without columns that have neither a name nor a value."""
    empty = [name for name in frame if UNNAMED.fullmatch(str(name)) and frame[name].isna().all()]
    kept = frame.drop(columns=empty).dropna(how="all")
    if len(kept) == len(frame):
        return kept
    # The empty rows had made floats of whole numbers, and objects of booleans.
    floats = kept.select_dtypes(float)
    whole = floats.columns[((floats % 1 == 0) & (floats.abs() < 2**53)).all()]
    kept = kept.astype(dict.fromkeys(whole, "int64")).infer_objects()
    return kept.reset_index(drop=True) if isinstance(frame.index, pd.RangeIndex) else kept
