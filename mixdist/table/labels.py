"""A categorical column as integer codes into a list of labels, like R's factor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints
from mixdist.table.dtypes import plain_labels

MISSING = -1

_SHORT_RANGE = 256  # integers within a range this short are coded by subtraction, without hashing


@dataclass(frozen=True)
class Factor:
    """A categorical column: `codes` (n,) are positions in `labels`, or MISSING.

    `counts` (len(labels) + 1,) holds the frequency of each label, and last that of missing values.
    """

    codes: Ints
    labels: list[Any]
    counts: Floats

    def recoded(self, codes: Sequence[int] | Ints, labels: list[Any]) -> "Factor":
        """Give the i-th label the code `codes[i]` among the new `labels`."""
        dtype = np.int16 if len(labels) < 2**15 else np.int32
        lookup: Ints = np.array([*codes, MISSING], dtype=dtype)
        counts = np.zeros(len(labels) + 1)
        np.add.at(counts, lookup, self.counts)
        if list(codes) == list(range(len(codes))):
            return Factor(self.codes.astype(lookup.dtype, copy=False), labels, counts)
        return Factor(lookup.take(self.codes), labels, counts)

    def arranged(self, labels: list[Any]) -> "Factor":
        """Recode by position in `labels`. Any other label becomes missing."""
        code_of = {label: code for code, label in enumerate(labels)}
        return self.recoded([code_of.get(label, MISSING) for label in self.labels], labels)


def read_factor(series: pd.Series, freq: Floats | None = None) -> Factor:
    """A plain series as a factor of the labels that occur, under frequency weights `freq` (n,)."""
    codes, labels = _factorize(series)
    occurs = count_codes(codes, len(labels), None)
    counts = occurs if freq is None else count_codes(codes, len(labels), freq)
    factor = Factor(codes, labels, counts)
    if occurs[:-1].all():
        return factor
    return factor.arranged([label for label, n in zip(labels, occurs, strict=False) if n])


def count_codes(codes: Ints, n_levels: int, weights: Floats | None) -> Floats:
    """The total weight (n_levels + 1,) of each level in `codes` (n,), then of missing values."""
    counts = np.bincount(np.add(codes, 1, dtype=np.intp), weights, minlength=n_levels + 1)
    return np.append(counts[1:], float(counts[0]))


def sorted_labels(labels: list[Any]) -> list[Any]:
    """The labels in the order in which nominal levels are coded, whatever the order of rows."""
    if all(isinstance(label, str) for label in labels):
        return sorted(labels, key=lambda label: (label.casefold(), label))
    try:
        return sorted(labels)
    except TypeError:
        return sorted(labels, key=repr)


def _factorize(series: pd.Series) -> tuple[Ints, list[Any]]:
    array = series.array
    if isinstance(array, pd.Categorical):
        return array.codes.copy(), plain_labels(array.categories)
    if isinstance(series.dtype, np.dtype) and series.dtype.kind == "i" and len(series):
        whole = np.ascontiguousarray(series.to_numpy())
        low, high = int(whole.min()), int(whole.max())
        if high - low < _SHORT_RANGE and abs(low) < 2**14:  # so that they fit in int16
            return whole.astype(np.int16) - np.int16(low), list(range(low, high + 1))
    codes, labels = pd.factorize(series)
    return codes, plain_labels(labels)
