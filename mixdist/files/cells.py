"""How a text file or a sheet writes missing values, codes and numbers."""

import re
from collections.abc import Container, Hashable
from typing import Any

import pandas as pd

from mixdist.table.labels import read_factor
from mixdist.table.recognizers.choices import list_separator
from mixdist.table.recognizers.text import PLAIN_NUMBER

# What programs write. pandas adds "None" and "N/A", which in a survey are answers.
_MISSING_MARKS = ("", "NA", "NaN", "nan", "<NA>", "NULL", "null", "#N/A")
_NOT_NUMBERS = ("N/A", "n/a", ".")  # missing only among numbers. Stata and SAS write the point

_PADDED = re.compile(r"^ *0\d+ *$", re.MULTILINE)
_COMMA_NUMBER = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([. \u00a0\u202f]\d{3})+)(,\d+)?([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_TWO_CODES = re.compile(r"(1?\d),([1-9]|1\d)")


def with_missing_marks(given: Any, names: pd.Index) -> Any:
    """The user's `na_values`, for all columns or by column, and the usual marks."""
    if isinstance(given, dict):
        return {name: with_missing_marks(given.get(name, []), names) for name in names}
    return [*_MISSING_MARKS, *(given if pd.api.types.is_list_like(given) else [given])]


def code_columns(top: pd.DataFrame) -> list[Hashable]:
    """The columns in which a number has a leading zero, as postal codes do."""
    return [name for name in top if _PADDED.search("\n".join(map(str, top[name].tolist())))]


def list_columns(top: pd.DataFrame) -> list[Hashable]:
    """The columns of lists such as "1,3", which must not be read as numbers with decimal commas."""
    return [name for name in top if list_separator(read_factor(top[name]))]


def has_decimal_commas(top: pd.DataFrame) -> bool:
    """Whether some column holds numbers whose commas can only be decimal marks."""
    for name in top:
        texts = _texts(top[name])
        if not all(map(_COMMA_NUMBER.fullmatch, texts)):
            continue
        # "1,250" may be over a thousand, and "1,3" the answers 1 and 3. Halves are no answers.
        texts = [text for text in texts if "," in text]
        pairs = [_TWO_CODES.fullmatch(text) for text in texts]
        are_codes = all(pair and 0 < int(pair[1]) < int(pair[2]) for pair in pairs)
        are_halves = all(text.endswith(",5") for text in texts)
        if not all(map(_THOUSANDS.fullmatch, texts)) and (are_halves or not are_codes):
            return True
    return False


def with_numbers(frame: pd.DataFrame, kept: Container[Hashable], decimal: str) -> pd.DataFrame:
    """Convert the numbers that pandas left as text for an "N/A", or for the groups of "1.234,5"."""
    number = _COMMA_NUMBER if decimal == "," else PLAIN_NUMBER
    for name, column in frame.items():
        if name in kept or not pd.api.types.is_string_dtype(column.dtype):
            continue
        # The first rows rule out most columns of words at no cost.
        if all(all(map(number.fullmatch, _texts(part))) for part in (column.head(), column)):
            text = column.mask(column.isin(_NOT_NUMBERS))
            if decimal == ",":
                text = text.str.replace("[. \u00a0\u202f]", "", regex=True).str.replace(",", ".")
            frame[name] = pd.to_numeric(text, errors="coerce") if text.notna().any() else column
    return frame


def _texts(column: pd.Series) -> list[str]:
    texts = (str(cell).strip() for cell in column.dropna().unique().tolist())
    return [text for text in texts if text not in _MISSING_MARKS + _NOT_NUMBERS]
