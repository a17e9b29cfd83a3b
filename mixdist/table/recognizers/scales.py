"""Recognize rating scales in English words, numbered labels and bands, and answers off a scale."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise
from math import inf
from typing import Any

from mixdist.table.spelling import tidy

_MOST_LEVELS = 30  # more than any list of answers or of bands
_MOST_SPELLINGS = 100  # of those levels, in a column that was typed by hand
_MOST_POINTS = 11  # 0 to 10. A longer run of single numbers is a quantity, such as age

# Saved fits read new rows with these words too, so add to them and remove none.
_NON_ANSWER = re.compile(
    r"(i )?((do not|dont|cannot|cant) (know|say|choose|remember|recall)|not sure|unsure|dk|unknown"
    r"|(have )?no (opinion|answer|response)|not (applicable|asked|answered|ascertained|stated)"
    r"|(does not|doesnt) apply|n/?a|iap|inapplicable|missing|skipped|refus(ed|al)( to answer)?"
    r"|declined?( to answer)?|(would )?(prefer not to|rather not) (say|answer))"
)

# Each scale runs from low to high. Alternatives that share a rank are joined by "|".
_LISTS = [
    "never, almost never|hardly ever|very rarely, rarely|seldom, not often|not very often, "
    "occasionally|once in a while, sometimes|some of the time, about half the time|half the time, "
    "fairly often, often|frequently, very often|very frequently, "
    "usually|most of the time|most times, almost always|nearly always, always|all the time",
    "never|none of the time, a little of the time, some of the time, a good bit of the time, "
    "most of the time, all of the time|all the time|always",
    "never, less often|rarely, less than once a year, yearly|annually|once a year, "
    "a few times a year|several times a year, quarterly, less than monthly|less than once a month, "
    "monthly|once a month, a few times a month|several times a month, less than once a week, "
    "weekly|once a week, a few times a week|several times a week, most days|almost every day, "
    "daily|every day|once a day, several times a day",
    "not at all, several days, more than half the days, nearly every day",
    "terrible|awful, very poor|very bad, poor|bad, below average|fair, "
    "average|ok|okay|acceptable|satisfactory|neutral, above average, good, very good, "
    "excellent, outstanding",
    "far below average, below average, average, above average, far above average",
    "none|not at all|nothing, very little, a little|little|not much, some|somewhat, "
    "a moderate amount|a fair amount|moderately, quite a bit|quite a lot, a lot|much, "
    "very much|a great deal, extremely|completely",
    "none, very low, low, medium|med|mid|middle|moderate|average|normal, high, very high",
    "none, minimal|very mild, mild|slight, moderate, moderately severe, severe, "
    "very severe|extreme",
    "very small, small, medium|med, large|big, very large|extra large",
    "definitely not|definitely no, probably not|probably no, maybe|possibly|might or might not, "
    "probably|probably yes, definitely|definitely yes",
    "beginner|novice, intermediate, advanced, expert",
]
_RANKS = [
    {word: rank for rank, step in enumerate(scale.split(", ")) for word in step.split("|")}
    for scale in _LISTS
]

# A graded answer is a degree and a stem, as in "strongly agree". A stem alone has the degree 5.
_DEGREES = {
    word: degree
    for degree, words in {
        -9: "not at all",
        -5: "not",
        -2: "not very|not so|not too|not really|not that",
        1: "slightly|a little|a bit|mildly",
        2: "somewhat|tend to|partly|partially",
        3: "fairly|moderately|rather|pretty",
        4: "quite|mostly",
        7: "very|much|a lot|highly",
        8: "strongly|very much",
        9: "extremely|completely|totally|entirely|definitely|absolutely|very strongly",
    }.items()
    for word in words.split("|")
}
_PLAIN_DEGREE = 5
_DEGREE = "|".join(sorted(_DEGREES, key=len, reverse=True))
_GRADED = re.compile(rf"(?:({_DEGREE})\b ?)?(.*?)(?: ({_DEGREE}))?")
_MIDPOINT = re.compile(
    r"neutral|neither\b.*|undecided|moderate|average|(about )?the same|no change"
)
_OPPOSITES = {
    "oppose": "support favor favour",
    "bad": "good",
    "poor": "good",
    "difficult": "easy",
    "hard": "easy",
    "negative": "positive",
    "worse": "better",
    "false": "true",
    "low": "high",
    "liberal": "conservative",
}

# Every scale in words has one of these, which spares most columns the rules below.
_PHRASES = [*chain(*_RANKS), *_DEGREES, *_OPPOSITES, "neither", "undecided", "same", "change"]
_KEY_WORDS = frozenset(max(phrase.split(), key=len) for phrase in _PHRASES)

_RATING = re.compile(r"agree|satisf|likely|\b(very|somewhat|never|always|often)\b", re.IGNORECASE)
_NUMBERED = re.compile(r"\(?([-+]?\d+)(?:(?:\)|\s*[-.:=]|\s)\s*(\D.*))?")
# Codebooks number the answers to nominal questions too. These words give the usual ones away.
_UNORDERED = re.compile(
    r"\b(others?|type|site|married|female|white|north\w*|catholic|retired|employed)\b"
)
_TIME_UNIT = re.compile(r"\b(minute|hour|day|week|month|year)")
_AMOUNT = re.compile(r"(-?\d+(?:\.\d+)?)(k\b)?")
_BELOW = re.compile(r"<|≤|\b(under|below|less|fewer|younger|up to)\b( than)?")
_ABOVE = re.compile(r">|≥|\+|\b(over|above|more|older|greater|plus|up|at least)\b( than)?")
_FILLER = re.compile(r"[$€£¥%()\[\],=]|\b(to|or|and|between|old)\b|s\b")


def is_non_answer(label: Any) -> bool:
    """Whether a label says that no answer was given, as "Don't know" and "9 = Refused" do."""
    if not isinstance(label, str) or not any(map(str.isalpha, label)):
        return False
    text = _plain(label)
    numbered = _NUMBERED.fullmatch(text)
    text = (numbered and numbered[2]) or text
    parts = re.split(r" ?/ ?|, | or ", text)
    return bool(_NON_ANSWER.fullmatch(text)) or all(map(_NON_ANSWER.fullmatch, parts))


def scale_order(labels: Sequence[Any]) -> list[Any] | None:
    """The labels from lowest to highest if they all belong to one scale, and otherwise None."""
    if not 2 <= len(labels) <= _MOST_LEVELS or not any(isinstance(x, str) for x in labels):
        return None
    texts = [_plain(str(label)) for label in labels]
    for rule in (_listed, _graded, _bands, _numbered):
        ranks = rule(texts)
        if ranks and len(set(ranks)) == len(labels):
            return [labels[i] for i in sorted(range(len(labels)), key=ranks.__getitem__)]
    return None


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


def _listed(texts: list[str]) -> list[Any] | None:
    """Ranks in one of the fixed lists, such as that from "Never" to "Always"."""
    ranks = next((each for each in _RANKS if all(text in each for text in texts)), None)
    return [ranks[text] for text in texts] if ranks else None


def _graded(texts: list[str]) -> list[Any] | None:
    """Signed degrees of one stem and its opposite, about an optional midpoint."""
    parts = {text: _GRADED.fullmatch(text) for text in texts if not _MIDPOINT.fullmatch(text)}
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
        text: _DEGREES.get(degree, _PLAIN_DEGREE) * (-1 if stem == negative else 1)
        for text, (degree, stem) in graded.items()
    }
    return [signed.get(text, 0) for text in texts]


def _is_opposite(low: str, high: str) -> bool:
    negations = [prefix + high for prefix in ("un", "dis", "in", "im", "ir")]
    return low in negations or high in _OPPOSITES.get(low, "").split()


def _bands(texts: list[str]) -> list[Any] | None:
    """The limits of bands in one unit that do not overlap, such as "Under 18" and "18-24"."""
    limits, units = [], set()
    for text in texts:
        text = re.sub(r"^(none|never)$", "0", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
        text = re.sub(r"(?<=\d)(st|nd|rd)\b", "th", text)
        text = re.sub(r"(?<=[\dk%]) ?- ?(?=[$€£¥]?\d)", " to ", text)
        numbers = [float(n) * (1000 if k else 1) for n, k in _AMOUNT.findall(text)]
        rest = _FILLER.sub("", _ABOVE.sub("", _BELOW.sub("", text))).strip()
        is_band = _AMOUNT.match(rest) and not re.search(r"\d[,;|]\d", text)
        if not is_band or len(numbers) > 2 or numbers != sorted(set(numbers)):
            return None
        units.add(" ".join(_FILLER.sub("", _AMOUNT.sub(" ", rest)).split()))
        is_below = len(numbers) == 1 and bool(_BELOW.search(text))
        is_above = len(numbers) == 1 and not is_below and bool(_ABOVE.search(text))
        low = -inf if is_below else numbers[0]
        limits.append((low, inf if is_above else numbers[-1]))
    if (0, 0) in limits:  # "None" comes before "Less than 1"
        limits = [(0, high) if low == -inf and high > 0 else (low, high) for low, high in limits]
    n_points = sum(low == high for low, high in limits)
    is_bare = n_points == len(limits) and units == {""} and "none" not in texts
    is_spread = all(one[1] <= other[0] for one, other in pairwise(sorted(limits)))
    is_scale = is_spread and len(units - {""}) <= 1 and n_points <= _MOST_POINTS and not is_bare
    return limits if is_scale and not _is_quantity(n_points, limits) else None


def _is_quantity(n_points: int, limits: list[tuple[float, float]]) -> bool:
    """Whether these are measurements with a unit, such as "71.5 kg"."""
    return n_points == len(limits) and (n_points >= 10 or any(low % 1 for low, _ in limits))


def _numbered(texts: list[str]) -> list[Any] | None:
    """The numbers that labels begin with, as in "1 - Poor", "2" and "3 - Good"."""
    matches = [match for match in map(_NUMBERED.fullmatch, texts) if match]
    if len(matches) < len(texts):
        return None
    numbers, words = [int(match[1]) for match in matches], [match[2] or "" for match in matches]
    # "2 years" and "6 months" begin with amounts, and not with their places on a scale.
    units = {unit[1] for unit in map(_TIME_UNIT.match, words) if unit}
    is_short = max(numbers) - min(numbers) < _MOST_POINTS
    is_scale = is_short and any(words) and len(units) < 2 and not any(map(_UNORDERED.search, words))
    return numbers if is_scale else None
