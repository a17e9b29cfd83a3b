"""Recognize numbers and dates that are held as text."""

import re
from collections import Counter
from collections.abc import Hashable

import numpy as np

from mixdist.errors import MixdistError, listing
from mixdist.table.faults import UndeclaredMissingError
from mixdist.table.labels import Factor
from mixdist.table.recognizers.scales import is_non_answer

# These are rules of thumb. Lowering one catches more faulty columns, and more sound ones too.
_MANY_VALUES = 10  # fewer distinct numbers may be the codes of categories
_MANY_FRACTIONS = 4  # codes seldom have decimals, so fewer of these suffice
_FEW_MARKS = 3  # words among numbers. More are not just marks of missing values

_LABELS_TO_READ = 2000  # bounds the time spent on matching patterns

_NUMBER = re.compile(r"[-+\u2212]?[$€£¥]?\s?[-+]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s?[%$€£¥]?")
PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_FRACTION = re.compile(r"[.,]\d")
_THOUSANDS = re.compile(r"\d,\d{3}\b")
_PADDED = re.compile(r"0\d")
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*\s?([^\d\s.,]+)")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](\d\d)?\d\d"
    rf"|\d\d?[ -]?{_MONTH}[ -]?(\d\d)?\d\d|{_MONTH} \d\d?,? \d{{4}})([ T]\d\d?:.*)?",
    re.IGNORECASE,
)
_MISSING_MARKS = frozenset({"nan", "nat", "<na>", "na", "n/a", "#n/a", "null", "?", "."})


def marks_missing(label: object) -> bool:
    """Whether a label among numbers plainly stands for a missing one, as "?" and "Refused" do."""
    return is_non_answer(label) or (
        isinstance(label, str) and label.strip().lower() in _MISSING_MARKS
    )


def holds_numbers(factor: Factor, *, had_words: bool) -> bool:
    """Whether the labels are plainly numbers, apart from blanks and words such as "Refused".

    Whole numbers may be codes that were made text on purpose, unless blanks or words made them so.
    """
    numbers = []
    for label in (str(label).strip() for label in factor.labels):
        if PLAIN_NUMBER.fullmatch(label):
            numbers.append(label)
        elif not label or marks_missing(label):
            had_words = True
        else:
            return False
    has_fractions = sum("." in number for number in numbers) >= _MANY_FRACTIONS
    return bool(numbers) and (had_words or has_fractions) and not _are_codes(numbers)


def screen_text(factor: Factor, name: Hashable) -> list[str]:
    """Notes on text that looks like dates or numbers. Many distinct numbers are an error."""
    counted = [str(factor.labels[code]) for code in np.flatnonzero(factor.counts[:-1])]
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
            "marks a missing value, list it in missing_values=."
        ]
    return []


def _refuse_numbers(name: Hashable, numbers: list[str], labels: list[str]) -> MixdistError:
    # All labels are read here, since the one word that spoilt the column may come last.
    odd = [text for text in labels if text.strip() and not PLAIN_NUMBER.fullmatch(text.strip())]
    odd.sort(key=lambda text: (bool(_NUMBER.fullmatch(text.strip())), text))
    plain = [number for number in numbers if PLAIN_NUMBER.fullmatch(number)]
    examples = f", such as {listing(plain[:2])}" if plain else ""
    if words := [text for text in odd if not marks_missing(text)]:
        cause = f"; {listing(words, 3)} cannot be read as a number"
        if len(words) <= _FEW_MARKS and not re.search(r"\d", "".join(words)):
            cause = f"numbers as text{cause}. If that marks missing values, declare it as such."
            return UndeclaredMissingError(name, cause, words)
        remedy = (
            "Replace such values with numbers, or read the file with md.read, which gives a "
            "labelled code its number and takes decimal= and thousands="
        )
    else:
        cause, remedy = "", f"If they are quantities, pass numeric={name!r}"
    if re.search(r"\d[,;|]\d", " ".join(words)) and not _THOUSANDS.search(" ".join(words)):
        remedy += f". If they are lists of codes, pass multi={name!r}"
    return MixdistError(
        f"Column {name!r} holds numbers as text{examples}{cause}. {remedy}. If the values are "
        f"only codes, pass nominal={name!r} or leave the column out."
    )
