"""Columns that are not what their dtype says: identifiers, and numbers or dates held as text."""

import re
from collections.abc import Hashable

import numpy as np

from mixdist.arrays import Floats
from mixdist.errors import MixdistError, listing
from mixdist.table.labels import Labelled

_ROWS_TO_JUDGE = 20
_NEARLY_ALL = 0.9
_MANY_VALUES = 10
_MANY_FRACTIONS = 4
_LABELS_TO_READ = 2000

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|index|key|seqn)$|^id[\W_]|^unnamed: \d+$"
    r"|^(case|customer|patient|person|record|resp|respondent|row|subject|user)id$)"
    r"|[a-z](Id|ID)$"
)
_NUMBER = re.compile(r"[-+\u2212]?[$€£¥]?\s?[-+]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s?[%$€£¥]?")
_FRACTION = re.compile(r"[.,]\d")
_PADDED_CODE = re.compile(r"0\d+")
_DATE = re.compile(r"(\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-](\d\d)?\d\d)([ T]\d\d?:.*)?")


def is_text_identifier(found: Labelled) -> bool:
    """Whether nearly every row has a text of its own."""
    filled = [
        count for label, count in zip(found.labels, found.counts, strict=False) if label.strip()
    ]
    rows = sum(filled)
    return bool(rows >= _ROWS_TO_JUDGE and np.count_nonzero(filled) >= _NEARLY_ALL * rows)


def is_number_identifier(name: Hashable, values: Floats, copies: Floats | None) -> bool:
    """Whether all-different whole numbers count the rows off, or are named like an id."""
    named_so = _ID_NAME.search(str(name).strip())
    if not named_so and not (
        np.fmin.reduce(values) in (0, 1) and np.fmax.reduce(values) >= _ROWS_TO_JUDGE - 1
    ):
        return False
    filled = ~np.isnan(values)
    present = values[filled]
    if len(present) < _ROWS_TO_JUDGE or (copies is not None and copies[filled].max() > 1):
        return False
    if not named_so and np.ptp(present) != len(present) - 1:
        return False
    return bool((present == np.floor(present)).all() and np.diff(np.sort(present)).all())


def screen_text(found: Labelled, name: Hashable) -> list[str]:
    """Refuse text that is really numbers of many values. Returns notes on milder cases."""
    labels = sorted({label.strip() for label in found.labels[:_LABELS_TO_READ]} - {""})
    dates = [label for label in labels if _DATE.fullmatch(label)]
    if len(dates) > len(labels) / 2:
        return [
            f"Column {name!r} looks like dates held as text, which have no order. Convert it "
            "with pd.to_datetime to use it as numeric."
        ]

    numbers = [label for label in labels if _NUMBER.fullmatch(label)]
    words = sorted(set(labels) - set(numbers))
    if len(numbers) <= 2 * len(words) or any(map(_PADDED_CODE.fullmatch, numbers)):
        return []
    fractions = [number for number in numbers if _FRACTION.search(number)]
    if len(numbers) < _MANY_VALUES and len(fractions) < _MANY_FRACTIONS:
        return [
            f"Column {name!r} holds numbers as text ({listing(labels, 4)}), and was taken as "
            "nominal. Declare its kind if it has an order."
        ]
    commas = [number for number in numbers if "," in number]
    raise MixdistError(
        f"Column {name!r} holds numbers as text, such as "
        f"{listing((commas or numbers)[:3] + words[:3])}. Convert it with pd.to_numeric, or read "
        "the file with pandas' decimal=, thousands= or na_values=. If the values are only codes, "
        f"pass nominal={name!r}."
    )
