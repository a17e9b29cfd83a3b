"""Columns that are derived from the user's: tick boxes, items of a list, and sets of dummies.

A source is decided at fitting and kept with its column, so new rows are derived in the same way.
"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints
from mixdist.table.dtypes import plain_series
from mixdist.table.labels import MISSING, read_factor
from mixdist.table.missing_values import are_listed, masked
from mixdist.table.quantities import read_quantities
from mixdist.table.spelling import match_levels, tidy

NO, YES = "no", "yes"
NO_DUMMY, SEVERAL_DUMMIES = "(none)", "(several)"


@dataclass(frozen=True)
class Box:
    """A tick box: the user's column `name` holds its `mark`, or is blank."""

    name: Hashable
    mark: Any

    def values(self, series: pd.Series, missing_values: Sequence[Any]) -> pd.Series:
        """Yes or no for each of the user's cells. Any other value is an unseen level."""
        factor = read_factor(masked(plain_series(series, self.name), missing_values))
        codes = match_levels(factor.labels, [0, self.mark, False], digits=True)
        known = {MISSING: NO, 0: NO, 1: YES, 2: NO}
        labels = [known.get(code, str(x)) for x, code in zip(factor.labels, codes, strict=True)]
        return _by_code([*labels, NO], factor.codes, series.index)


@dataclass(frozen=True)
class Item:
    """One item, `text`, of the lists in the user's multi-select column `name`.

    `blank_is_no` says that a blank is an empty list, and not a missing value. `universal` are the
    items that every fitted row had, which therefore have no column.
    """

    name: Hashable
    separator: str
    text: str
    blank_is_no: bool
    universal: tuple[str, ...] = ()

    def values(self, answers: "Answers") -> pd.Series:
        """Yes or no for each answer."""
        own, blank = item_keys(self.text, self.separator), NO if self.blank_is_no else None
        labels = [
            None if keys is None else blank if not keys else YES if own <= keys else NO
            for keys in answers.keys
        ]
        return _by_code([*labels, blank], answers.factor.codes, answers.series.index)


@dataclass(frozen=True)
class Dummies:
    """A nominal column that the user has as a 0/1 column, in `names`, for each of its `levels`."""

    names: tuple[Hashable, ...]
    levels: tuple[str, ...]

    def values(self, frame: Any) -> pd.Series:
        """The level of each row. It is missing if no dummy is 1 and some are missing."""
        index, none = frame[self.names[0]].index, len(self.levels)
        codes, is_absent = np.full(len(index), none), np.zeros(len(index), dtype=bool)
        for code, name in enumerate(self.names):
            dummy = read_quantities(plain_series(frame[name], name), name)[0]
            is_absent |= (absent := np.isnan(dummy))
            rows = np.flatnonzero((dummy != 0) & ~absent)
            codes[rows] = np.where((codes[rows] == none) & (dummy[rows] == 1), code, none + 1)
        codes[is_absent & (codes == none)] = MISSING
        return _by_code([*self.levels, NO_DUMMY, SEVERAL_DUMMIES, None], codes, index)


Source = Box | Item | Dummies


class Answers:
    """The distinct answers in a multi-select column, split once for all its items."""

    def __init__(
        self,
        series: pd.Series,
        separator: str,
        missing_values: Sequence[Any],
        freq: Floats | None = None,
    ) -> None:
        self.series, self.separator = series, separator
        self.factor = read_factor(series, freq)
        self._is_missing = are_listed(self.factor.labels, missing_values)

    @cached_property
    def items(self) -> list[list[str] | None]:
        """The items of each distinct answer, or None if it is a missing value."""
        answers = zip(self.factor.labels, self._is_missing, strict=True)
        return [None if absent else split_items(str(x), self.separator) for x, absent in answers]

    @cached_property
    def keys(self) -> list[frozenset[str] | None]:
        """The same as sets, without regard to letter case."""
        return [None if each is None else frozenset(map(str.casefold, each)) for each in self.items]

    def unseen(self, known: Sequence[str]) -> list[str]:
        """The items that are not among the `known` ones."""
        keys = frozenset[str]().union(*(item_keys(text, self.separator) for text in known))
        return sorted({x for each in self.items for x in each or () if x.casefold() not in keys})


def split_items(answer: str, separator: str) -> list[str]:
    """The items of one answer. A separator in parentheses is part of an item."""
    if "(" in answer:
        parts = re.split(re.escape(separator) + r"(?![^()]*\))", answer)
    else:
        parts = answer.split(separator)
    return [item for item in map(tidy, parts) if item]


def item_keys(answer: str, separator: str) -> frozenset[str]:
    """The set of items in a text, without regard to letter case."""
    return frozenset(map(str.casefold, split_items(answer, separator)))


def _by_code(labels: list[Any], codes: Ints, index: pd.Index) -> pd.Series:
    """The label of each code, as a Categorical. The last label is that of MISSING."""
    lookup, categories = pd.factorize(np.array(labels, dtype=object))
    return pd.Series(pd.Categorical.from_codes(lookup[codes], pd.Index(categories)), index)
