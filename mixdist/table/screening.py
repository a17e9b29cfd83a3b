"""Detect columns that their dtype misdescribes: identifiers, and numbers or dates held as text."""

import re
from collections import Counter
from collections.abc import Callable, Hashable

import numpy as np

from mixdist.arrays import Floats
from mixdist.errors import MixdistError, listing
from mixdist.limits import MIN_ROWS_TO_JUDGE
from mixdist.table.labels import Factor
from mixdist.table.schema import Column

# These are rules of thumb. Lowering one catches more faulty columns, and more sound ones too.
_NEARLY_ALL = 0.9  # below 1, since people's names repeat now and then
_MANY_LABELS = 30  # more than any list of answers that a small sample would exhaust
_MANY_VALUES = 10  # fewer distinct numbers may be the codes of categories
_MANY_FRACTIONS = 4  # codes seldom have decimals, so fewer of these suffice

_LABELS_TO_READ = 2000  # bounds the time spent on matching patterns

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|index|key|seqn)$|^id[\W_]|^unnamed: \d+$"
    r"|^(case|customer|patient|person|record|resp|respondent|row|subject|user)id$)"
    r"|[a-z](Id|ID)$"
)
_EMAIL = re.compile(r"\w@[\w.-]+\.[a-zA-Z]{2}")
_NUMBER = re.compile(r"[-+\u2212]?[$€£¥]?\s?[-+]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s?[%$€£¥]?")
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_FRACTION = re.compile(r"[.,]\d")
_PADDED = re.compile(r"0\d")
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*\s?([^\d\s.,]+)")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](\d\d)?\d\d"
    rf"|\d\d?[ -]?{_MONTH}[ -]?(\d\d)?\d\d|{_MONTH} \d\d?,? \d{{4}})([ T]\d\d?:.*)?",
    re.IGNORECASE,
)
_MISSING_MARKS = frozenset({"nan", "nat", "<na>", "na", "n/a", "#n/a", "null", "?", "."})

# On Dask, counts a whole column's distinct values when only a truncated extract is in memory.
CountDistinct = Callable[[], int] | None


def is_text_identifier(factor: Factor, count_distinct: CountDistinct) -> bool:
    """Whether the labels name persons or things: they seldom repeat, or are e-mail addresses."""
    observed = [
        (str(label).strip(), count)
        for label, count in zip(factor.labels, factor.counts, strict=False)
        if count and str(label).strip()
    ]
    read = observed[:_LABELS_TO_READ]
    if sum("@" in label and bool(_EMAIL.search(label)) for label, _ in read) > len(read) / 2:
        return True
    rows = sum(count for _, count in observed)
    if rows < MIN_ROWS_TO_JUDGE:
        return False
    n_labels = count_distinct() if count_distinct else len(observed)
    if n_labels < _MANY_LABELS:
        return bool(n_labels >= _NEARLY_ALL * rows)
    # One label may be a placeholder, such as "n/a". An extract's last stands for all that were cut.
    placeholder = max(count for _, count in (observed[:-1] if count_distinct else observed))
    return bool(n_labels > rows / 2 or n_labels - 1 >= _NEARLY_ALL * (rows - placeholder))


def is_number_identifier(
    column: Column, values: Floats, rows: float, count_distinct: CountDistinct
) -> bool:
    """Whether `rows` observed values are distinct integers, consecutive or named like an id."""
    is_run = column.low in (0, 1) and column.high - column.low == rows - 1
    is_suspect = is_run or _ID_NAME.search(str(column.name).strip())
    if column.unit.sort != "numbers" or rows < MIN_ROWS_TO_JUDGE or not is_suspect:
        return False
    observed = values[~np.isnan(values)]
    if (observed != np.floor(observed)).any():
        return False
    if count_distinct:
        return count_distinct() == rows
    return bool(np.count_nonzero(np.diff(np.sort(observed))) + 1 == rows)


def screen_text(factor: Factor, name: Hashable) -> list[str]:
    """Notes on text that looks like dates or numbers. Many distinct numbers are an error."""
    counted = [factor.labels[code] for code in np.flatnonzero(factor.counts[:-1])]
    labels = sorted({label.strip() for label in counted[:_LABELS_TO_READ]} - {""})
    if sum(map(bool, map(_DATE.fullmatch, labels))) > len(labels) / 2:
        return [
            f"Column {name!r} looks like dates held as text, which have no order. Convert it "
            "with pd.to_datetime to use it as numeric."
        ]
    numbers = [label for label in labels if _NUMBER.fullmatch(label)]
    if _are_codes(numbers):
        return []
    if len(numbers) <= len(labels) / 2:
        return _notes_on_words(labels, name)
    fractions = [number for number in numbers if _FRACTION.search(number)]
    if len(numbers) < _MANY_VALUES and len(fractions) < _MANY_FRACTIONS:
        return [
            f"Column {name!r} holds numbers as text ({listing(labels, 4)}), and was taken as "
            "nominal. Declare its kind if it has an order."
        ]
    raise _refuse_numbers(name, numbers, counted)


def _are_codes(numbers: list[str]) -> bool:
    """Whether leading zeros mark these as postal or telephone codes. A stray "05" does not."""
    padded = sum(map(bool, map(_PADDED.match, numbers)))
    lengths = set(map(len, numbers))
    if not padded or any("," in number for number in numbers):
        return False
    return padded > len(numbers) / 10 or min(lengths) > 2 or len(lengths) == 1


def _notes_on_words(labels: list[str], name: Hashable) -> list[str]:
    units = Counter(match[1] for match in map(_WITH_UNIT.fullmatch, labels) if match)
    for unit, count in units.most_common(1):
        if count >= _MANY_VALUES and count > len(labels) / 2:
            return [
                f"Column {name!r} looks like numbers followed by {unit!r}, which as text have no "
                "order. Remove the unit and convert it with pd.to_numeric to use it as numeric."
            ]
    if marks := [label for label in labels if label.lower() in _MISSING_MARKS]:
        return [
            f"Column {name!r} has the text {listing(marks)}, which counts as a level. If it "
            "marks a missing value, replace it with NaN."
        ]
    return []


def _refuse_numbers(name: Hashable, numbers: list[str], labels: list[str]) -> MixdistError:
    # All labels are read here, since the one word that spoilt the column may come last.
    odd = [text for text in labels if text.strip() and not _PLAIN_NUMBER.fullmatch(text.strip())]
    odd.sort(key=lambda text: (bool(_NUMBER.fullmatch(text.strip())), text))
    cause = f"; {listing(odd, 3)} cannot be read as a number" if odd else ""
    plain = [number for number in numbers if _PLAIN_NUMBER.fullmatch(number)]
    examples = f", such as {listing(plain[:2])}" if plain else ""
    return MixdistError(
        f"Column {name!r} holds numbers as text{examples}{cause}. Convert it with pd.to_numeric, "
        "or read the file with pandas' decimal=, thousands= or na_values=. If the values are "
        f"only codes, pass nominal={name!r} or leave the column out."
    )
