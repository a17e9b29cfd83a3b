"""A column's cells as codes into a list of labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints
from mixdist.table.dtypes import plain_label

MISSING = -1

_SHORT_RANGE = 256


@dataclass(frozen=True)
class Labelled:
    """`codes` index `labels`, or are GAP. `counts` are rows by label, with gaps last."""

    codes: Ints
    labels: list[Any]
    counts: Floats

    def recoded(self, codes: Sequence[int] | Ints, labels: list[Any]) -> "Labelled":
        """Give the i-th label the code `codes[i]` among the new `labels`."""
        dtype = np.int16 if len(labels) < 2**15 else np.int32
        lookup: Ints = np.array([*codes, MISSING], dtype=dtype)
        counts = np.zeros(len(labels) + 1)
        np.add.at(counts, lookup, self.counts)
        if list(codes) == list(range(len(codes))):
            return Labelled(self.codes.astype(lookup.dtype, copy=False), labels, counts)
        return Labelled(lookup.take(self.codes), labels, counts)

    def arranged(self, labels: list[Any]) -> "Labelled":
        """Code the cells by `labels`. Any other label becomes a gap."""
        code_of = {label: code for code, label in enumerate(labels)}
        return self.recoded([code_of.get(label, MISSING) for label in self.labels], labels)


def read_labels(series: pd.Series, freq: Floats | None = None) -> Labelled:
    """Code a plain series by the labels that occur in it, counting each row `freq` times."""
    codes, labels = _factorize(series)
    occurs = count_codes(codes, len(labels), None)
    counts = occurs if freq is None else count_codes(codes, len(labels), freq)
    found = Labelled(codes, labels, counts)
    if occurs[:-1].all():
        return found
    return found.arranged([label for label, n in zip(labels, occurs, strict=False) if n])


def count_codes(codes: Ints, size: int, weights: Floats | None) -> Floats:
    """The weight of each of `size` codes, and then that of the gaps."""
    counts = np.bincount(np.add(codes, 1, dtype=np.intp), weights, minlength=size + 1)
    return np.append(counts[1:], float(counts[0]))


def sorted_labels(labels: list[Any]) -> list[Any]:
    """The order in which nominal levels are coded, whatever the order of rows."""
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
        if high - low < _SHORT_RANGE and abs(low) < 2**14:  # no hashing for survey codes
            return whole.astype(np.int16) - np.int16(low), list(range(low, high + 1))
    codes, labels = pd.factorize(series)
    return codes, plain_labels(labels)


def plain_labels(labels: pd.Index) -> list[Any]:
    """Python values for the labels in an index."""
    if isinstance(labels.dtype, pd.StringDtype):
        return labels.tolist()
    is_short_float = labels.dtype == np.float32  # tolist() would add false digits
    return [plain_label(label) for label in (labels.array if is_short_float else labels.tolist())]
