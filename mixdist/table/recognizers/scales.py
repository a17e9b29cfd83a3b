"""Recognize rating scales in English words, numbered labels and bands, and answers off a scale."""

import re
from collections.abc import Hashable, Sequence
from itertools import chain, groupby, pairwise
from math import inf
from typing import Any

from mixdist.table.recognizers.vocabulary import (
    DEGREES,
    MIDPOINT,
    NOMINAL_ANSWER,
    NOMINAL_NAME,
    NON_ANSWER,
    OPPOSITES,
    RANKS,
)
from mixdist.table.spelling import tidy

_MOST_LEVELS = 30  # more than any list of answers or of bands
_MOST_SPELLINGS = 100  # of those levels, in a column that was typed by hand
_MOST_POINTS = 11  # 0 to 10. A longer run of single numbers is a quantity, such as age

# Every scale in words has one of these, which spares most columns the rules below.
_PHRASES = [*chain(*RANKS), *DEGREES, *OPPOSITES, "neither", "undecided", "same", "change"]
_KEY_WORDS = frozenset(max(phrase.split(), key=len) for phrase in _PHRASES)

_PLAIN_DEGREE = 5
_DEGREE = "|".join(sorted(DEGREES, key=len, reverse=True))
_GRADED = re.compile(rf"(?:({_DEGREE})\b ?)?(.*?)(?: ({_DEGREE}))?")
_RATING = re.compile(r"agree|satisf|likely|\b(very|somewhat|never|always|often)\b", re.IGNORECASE)
_NUMBERED = re.compile(r"\(?([-+]?\d+)(?:(?:\)|\s*[-.:=]|\s)\s*(\D.*))?")
_NUMBER_LAST = re.compile(r"(\D+?)(?: - | ?= ?| \()(\d+)\)?")
_MINUTES = {"minute": 1, "hour": 60, "day": 1440, "week": 10_080, "month": 43_830, "year": 525_960}
_TIME = "|".join(_MINUTES)
_AMOUNT = re.compile(rf"(-?\d+(?:\.\d+)?)(k\b)?(?: ?({_TIME})s?\b)?")
_BELOW = re.compile(r"<|≤|\b(under|below|less|fewer|younger|up to)\b( than)?")
_ABOVE = re.compile(r">|≥|\+|\b(over|above|more|older|greater|plus|up|at least)\b( than)?")
_FILLER = re.compile(r"[$€£¥%()\[\],=]|\b(to|or|and|between|old)\b|s\b")


def is_non_answer(label: Any) -> bool:
    """Whether a label says that no answer was given, as "Don't know" and "9 = Refused" do."""
    if not isinstance(label, str) or not any(map(str.isalpha, label)):
        return False
    text = re.sub(r" \(.*\)$", "", _split_number(_plain(label))[1])
    parts = re.split(r" ?/ ?|, | or ", text)
    return bool(NON_ANSWER.fullmatch(text)) or all(map(NON_ANSWER.fullmatch, parts))


def scale_order(labels: Sequence[Any], name: Hashable = "") -> list[Any] | None:
    """The labels from lowest to highest if they all belong to one scale, and otherwise None.

    Numbers before other words are no scale if the column's `name` is that of a nominal variable.
    """
    if not 2 <= len(labels) <= _MOST_LEVELS or not any(isinstance(x, str) for x in labels):
        return None
    texts = [_plain(str(label)) for label in labels]
    words = [re.sub(r"^\d( ?- ?| to | or )\d times", "a few times", text) for text in texts]
    words = [_split_number(text)[1] or text for text in words]
    rules = [(_listed, words), (_graded, words), (_bands, texts)]
    for rule, own in rules if NOMINAL_NAME.search(str(name)) else [*rules, (_numbered, texts)]:
        ranks = rule(own)
        if ranks and len(set(ranks)) == len(labels):
            return [labels[i] for i in sorted(range(len(labels)), key=ranks.__getitem__)]
    return None


def on_scale(categories: list[Any]) -> list[Any]:
    """Ordered categories without the non-answers at their ends.

    One in the middle was put there on purpose, unless it follows a whole scale: then it begins the
    list of reasons for a missing answer.
    """
    runs = [list(run) for is_off, run in groupby(categories, is_non_answer) if not is_off]
    if len(runs) > 1 and len(longest := max(runs, key=len)) > 3 and scale_order(longest):
        return longest
    if sum(map(len, runs)) < 2:
        return categories
    return categories[categories.index(runs[0][0]) : categories.index(runs[-1][-1]) + 1]


def may_be_scale(labels: Sequence[Any]) -> bool:
    """Whether any label begins with a number or has a word of a scale. This is quick to find."""
    text = "\n".join(map(str, labels)).casefold() if len(labels) <= _MOST_SPELLINGS else ""
    has_word = not _KEY_WORDS.isdisjoint(re.findall("[a-z]+", text))
    return has_word or bool(re.search(r"^\W*\d", text, re.MULTILINE) or _RATING.search(text))


def is_rating(labels: Sequence[Any]) -> bool:
    """Whether some label has a word that only ratings use. "Active" and "Inactive" have none."""
    return any(isinstance(label, str) and _RATING.search(label) for label in labels)


def odd_label(labels: Sequence[Any]) -> Any:
    """The one label, such as a misspelt one, without which a rating would be a scale; or None."""
    if 3 < len(labels) <= _MOST_POINTS and is_rating(labels):
        return next((x for x in labels if scale_order([y for y in labels if y != x])), None)
    return None


def _plain(label: str) -> str:
    text = re.sub("['\u2019`]", "", tidy(label).casefold())
    return " ".join(re.sub("[\u2013\u2014\u2212]", "-", text).replace("_", " ").split()).rstrip(".")


def _split_number(text: str) -> tuple[int | None, str]:
    """The number that a label begins or ends with, if any, and its words."""
    if match := _NUMBERED.fullmatch(text):
        return int(match[1]), match[2] or ""
    match = _NUMBER_LAST.fullmatch(text)
    return (int(match[2]), match[1]) if match else (None, text)


def _listed(texts: list[str]) -> list[Any] | None:
    """Ranks in one of the fixed lists, such as that from "Never" to "Always"."""
    texts = [text.replace(" per ", " a ") for text in texts]
    ranks = next((each for each in RANKS if all(text in each for text in texts)), None)
    return [ranks[text] for text in texts] if ranks else None


def _graded(texts: list[str]) -> list[Any] | None:
    """Signed degrees of one stem and its opposite, about an optional midpoint."""
    texts = [re.sub(r"^not (.+) at all$", r"not at all \1", text) for text in texts]
    parts = {text: _GRADED.fullmatch(text) for text in texts if not MIDPOINT.fullmatch(text)}
    graded = {text: (match[1] or match[3], match[2]) for text, match in parts.items() if match}
    stems = {stem for _, stem in graded.values() if stem}
    negative = next((a for a in stems for b in stems if _is_opposite(a, b)), None)
    has_degree = any(degree for degree, _ in graded.values())
    if len(stems) > 1 + bool(negative) or not (has_degree or negative):
        return None
    # With one pole alone, "Disagree" must still come below "Neutral".
    if len(stems) == 1 and re.match("dis|un(?!der)|oppose", stem := min(stems)):
        negative = stem
    signed = {
        text: DEGREES.get(degree, _PLAIN_DEGREE) * (-1 if stem == negative else 1)
        for text, (degree, stem) in graded.items()
    }
    return [signed.get(text, 0) for text in texts]


def _is_opposite(low: str, high: str) -> bool:
    negations = [prefix + high for prefix in ("un", "dis", "in", "im", "ir")]
    return low in negations or high in OPPOSITES.get(low, "").split()


def _bands(texts: list[str]) -> list[Any] | None:
    """The limits of bands in one unit that do not overlap, such as "Under 18" and "18-24"."""
    times = re.findall(rf"\d ?({_TIME})", " ".join(texts))
    bands = [band for text in texts if (band := _band(text, min(times, default="minute")))]
    if len(bands) < len(texts):
        return None
    limits, units = [(low, high) for low, high, _ in bands], {unit for _, _, unit in bands}
    if (0, 0) in limits:  # "None" comes before "Less than 1"
        limits = [(0, high) if low == -inf and high > 0 else (low, high) for low, high in limits]
    points = [(low, unit) for low, high, unit in bands if low == high]
    if len(points) == len(bands):
        # Bare numbers are left to other rules, and "71.5 kg" is a measurement.
        has_unit = bool(times) or all(unit or not low for low, unit in points) or "none" in texts
        if not has_unit or len(points) >= _MOST_POINTS - 1 or any(low % 1 for low, _ in points):
            return None
    is_spread = all(one[1] <= other[0] for one, other in pairwise(sorted(limits)))
    return limits if is_spread and len(units - {""}) <= 1 and len(points) <= _MOST_POINTS else None


def _band(text: str, usual_time: str) -> tuple[float, float, str] | None:
    """The limits that a label gives, in minutes if they are times, and its other words."""
    text = re.sub(r"^(none|never)$", "0", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
    text = re.sub(rf"(?<=than )(an?|one)(?= ({_TIME}))", "1", text)
    text = re.sub(r"(?<=\d)(st|nd|rd)\b", "th", text)
    text = re.sub(r"(?<=[\dk%s]) ?- ?(?=[$€£¥]?\d)", " to ", text)
    last_time = [usual_time, *re.findall(_TIME, text)[:1]][-1] if "times" not in text else "minute"
    numbers = [
        float(number) * (1000 if thousands else 1) * _MINUTES[time or last_time]
        for number, thousands, time in _AMOUNT.findall(text)
    ]
    rest = _FILLER.sub("", _ABOVE.sub("", _BELOW.sub("", text))).strip()
    is_band = _AMOUNT.match(rest) and not re.search(r"\d[,;|]\d", text)
    if not is_band or not 0 < len(numbers) < 3 or numbers != sorted(set(numbers)):
        return None
    unit = " ".join(re.sub(_TIME, "", _AMOUNT.sub(" ", rest)).split())
    if len(numbers) == 1 and _BELOW.search(text):
        return -inf, numbers[0], unit
    return numbers[0], inf if len(numbers) == 1 and _ABOVE.search(text) else numbers[-1], unit


def _numbered(texts: list[str]) -> list[Any] | None:
    """The numbers that labels carry, as in "1 - Poor", "2" and "3 - Good"."""
    parts = [(number, words) for number, words in map(_split_number, texts) if number is not None]
    numbers, words = [number for number, _ in parts], [words for _, words in parts]
    if len(parts) < len(texts) or not any(words) or any(map(NOMINAL_ANSWER.search, words)):
        return None
    # After other words a number may be a mere code. And "2 years" begins with an amount.
    is_last = not all(map(_NUMBERED.fullmatch, texts))
    if (is_last and all(words)) or any(re.match(_TIME, each) for each in words):
        return None
    # A 9 far from the others is not the next answer. Between labelled ends, any may be unused.
    is_close = not all(words) or all(b - a <= 2 for a, b in pairwise(sorted(numbers)))
    return numbers if is_close and max(numbers) - min(numbers) < _MOST_POINTS else None
