"""Recognize questions with several choices: lists in one column, tick boxes, and dummies."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from mixdist.arrays import Floats
from mixdist.limits import MIN_ROWS_TO_JUDGE
from mixdist.table.labels import Factor
from mixdist.table.quantities import Unit
from mixdist.table.schema import Column
from mixdist.table.sources import Answers, Dummies, Item, item_keys, split_items

SEPARATORS = (";", "|", ",")  # the comma is last, since the items themselves may have commas

_ANSWERS_TO_READ = 2000  # bounds the time spent on splitting
_MOSTLY = 0.75  # of the items mentioned, which leaves room for answers that were written in
_MANY_BLANKS = 0.1  # a constant column with a smaller share of blanks merely has missing values
_MANY_LISTS = 0.1  # of the answers. Remarks that were typed hold fewer lists
_EXPECTED_OVERLAP = 7  # rows. Independent columns then show no overlap once in 1,000 tables

_NONE_OF_THESE = re.compile(r"none( of (the above|these|them|those))?|nothing|neither")
_THOUSANDS = re.compile(r"\d{1,2}(,\d{3})+")
_PLAIN_MARKS = {"selected", "checked", "ticked", "x", "\u2713", "\u2714"}
_MARKS = _PLAIN_MARKS | {"1", "yes", "y", "true", "on"}
_NO_MARKS = {"0", "no", "n", "false", "off", "none"}


def list_separator(factor: Factor) -> str:
    """The separator of a multi-select column, or nothing if its labels are single answers.

    Items recombine: they recur in different answers, and at different places in them. The parts of
    "Yes, often" or "Leeds, UK" keep their places.
    """
    labels = list(map(str, factor.labels[:_ANSWERS_TO_READ]))
    everything = "\n".join(labels)
    for separator in (each for each in SEPARATORS if each in everything):
        answers = [tuple(split_items(label.casefold(), separator)) for label in labels]
        if _recombine(answers, factor.counts) and not (separator == "," and _are_numbers(answers)):
            return separator
    return ""


def _recombine(answers: list[tuple[str, ...]], counts: Floats) -> bool:
    places, mentions = defaultdict[str, list[int]](list), Counter[str]()
    for answer in set(answers):
        for place, item in enumerate(answer):
            places[item].append(place)
    for answer, count in zip(answers, counts, strict=False):
        mentions.update(dict.fromkeys(answer, count) if len(answer) > 1 else {})
    recurring = [item for item in mentions if len(places[item]) > 1]
    followers = [item for item in recurring if any(places[item])]
    n_moving = sum(len(set(places[item])) > 1 for item in followers)
    do_recur = sum(mentions[item] for item in recurring) >= _MOSTLY * mentions.total()
    n_lists = sum(count for answer, count in zip(answers, counts, strict=False) if len(answer) > 1)
    # Two items show too little unless both move: "Married", "Separated" and "Married, separated".
    do_move = n_moving >= max(len(followers) / 2, 1 if len(places) > 2 else 2)
    is_ranking = len({frozenset(answer) for answer in answers if answer}) == 1
    is_usual = n_lists >= _MANY_LISTS * counts[: len(answers)].sum()
    return bool(do_recur and do_move and is_usual) and not is_ranking


def _are_numbers(answers: list[tuple[str, ...]]) -> bool:
    """Whether the commas may be those of decimals or thousands, and not those between codes."""
    lists = [answer for answer in answers if len(answer) > 1]
    if not all(re.fullmatch(r"-?\d+", item) for answer in lists for item in answer):
        return False
    if any(_THOUSANDS.fullmatch(",".join(answer)) for answer in lists):
        return True
    if any(len(answer) > 2 for answer in lists):
        return False
    # Pairs of codes ascend, and each code also comes first. The 5 of "1,5" and "2,5" is a half.
    seconds, firsts = {b for _, b in lists}, {answer[0] for answer in answers if answer}
    return not (
        all(0 < int(a) < int(b) for a, b in lists) and len(seconds) > 1 and seconds <= firsts
    )


def find_items(name: Hashable, answers: Answers) -> list[Item]:
    """The items of a multi-select column, in alphabetical order or that of their codes."""
    separator, spellings = answers.separator, defaultdict[str, Counter[str]](Counter)
    holders, neighbors = defaultdict[str, set[int]](set), set[tuple[str, str]]()
    for code, items in enumerate(answers.items):
        for item in items or ():
            spellings[item.casefold()][item] += answers.factor.counts[code]
            holders[item.casefold()].add(code)
        if items and separator == "," and ", " in str(answers.factor.labels[code]):
            neighbors.update(pairwise(map(str.casefold, items)))
    texts = {key: min(found, key=lambda x: (-found[x], x)) for key, found in spellings.items()}

    # Parts that never occur apart are one item with a comma in it, as "Radio, TV or print" is.
    successors = Counter(a for a, _ in neighbors)
    joined = {a: b for a, b in neighbors if holders[a] == holders[b] and successors[a] == 1}
    for key in sorted(set(joined) - set(joined.values())):
        part = key
        while (part := joined.get(part, "")) in texts:
            texts[key] += f", {texts.pop(part)}"

    # If "None of these" was on offer, then a blank is a question that was skipped.
    blank_is_no = not any(map(_NONE_OF_THESE.fullmatch, texts))
    lists = [keys for keys in answers.keys if keys]
    ordered = sorted(texts.values(), key=lambda x: (x.zfill(20 * x.isdigit()).casefold(), x))
    universal = tuple(x for x in ordered if all(map(item_keys(x, separator).issubset, lists)))
    return [Item(name, separator, text, blank_is_no, universal) for text in ordered]


def find_boxes(columns: Iterable[Column], rows: float) -> dict[Hashable, Any]:
    """The mark of each tick box among columns that have one value and some blanks."""
    marks, blanks, sets = {}, {}, defaultdict[tuple[str, str], list[Hashable]](list)
    for column in columns:
        mark = _only_value(column) if column.n_missing and not column.varies else None
        if mark is None or (word := str(mark).casefold()) in _NO_MARKS:
            continue
        name, text = column.name, str(column.name).casefold()
        marks[name], blanks[name] = mark, column.n_missing / max(rows, MIN_ROWS_TO_JUDGE)
        sets[
            ("mark", word)
            if word in _MARKS
            else ("own", "")
            if text.endswith(word)
            else ("other", type(mark).__name__)
        ].append(name)
        if question := re.match(r".+(?=_| - )|.*\D(?=\d+$)", text):
            sets["question", question[0]].append(name)

    def are_boxes(sort: str, key: str, names: list[Hashable]) -> bool:
        least = _MANY_BLANKS * (3 if sort == "other" else 1)
        sparse = [blanks[name] for name in names if blanks[name] >= least]
        if sort == "mark":
            return len(sparse) > (key not in _PLAIN_MARKS)
        # The constants of a subsample share their blanks, and a value in two rows shows nothing.
        sparse = [share for share in sparse if (1 - share) * rows > 2.5]
        return len(set(sparse)) > 1 and (sort != "other" or (key == "str" and len(sparse) > 2))

    return {
        name: marks[name] for key, names in sets.items() if are_boxes(*key, names) for name in names
    }


def _only_value(column: Column) -> Any:
    """The text or the small whole number in a constant column, or else None."""
    if column.kind != "numeric":
        return column.levels[0] if len(column.levels) == 1 else None
    is_code = column.unit == Unit() and column.low in range(100)
    return int(column.low) if is_code else None


def dummy_sets(columns: Iterable[Column]) -> Iterator[tuple[str, Dummies]]:
    """Each prefix that several 0/1 columns share, shortest first, and those columns as dummies."""
    by_prefix = defaultdict[str, list[str]](list)
    for column in columns:
        is_binary = (column.low, column.high) == (0, 1) or column.levels == (False, True)
        if is_binary and isinstance(column.name, str):
            for mark in re.finditer(r"(?<=.)([_=]|(?<!\d)\.)(?=.)", column.name):
                by_prefix[column.name[: mark.end()]].append(column.name)
    # Of two prefixes of the same columns, the longer is their variable's name.
    longest = {tuple(sorted(by_prefix[prefix])): prefix for prefix in sorted(by_prefix, key=len)}
    for names, prefix in sorted(longest.items(), key=lambda each: (-len(each[0]), each[1])):
        if len(names) > 1:
            yield prefix[:-1], Dummies(names, tuple(name[len(prefix) :] for name in names))


def exclude_each_other(counts: Sequence[float], n_neither: float) -> bool:
    """Whether 0/1 columns that never overlap, with these counts of 1, do so beyond chance."""
    rows = float(np.sum(counts)) + n_neither
    if rows < MIN_ROWS_TO_JUDGE:
        return False
    return (
        not n_neither or sum(a * b for a, b in combinations(counts, 2)) >= _EXPECTED_OVERLAP * rows
    )
