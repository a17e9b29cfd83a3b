"""`missing_values=`: the codes and words that stand for a missing value."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from mixdist.errors import MixdistError
from mixdist.table.dtypes import plain_label, plain_labels
from mixdist.table.roles import as_names, find_column
from mixdist.table.spelling import match_levels


@dataclass(frozen=True)
class MissingValues:
    """The values to take as missing: those of every column, or those of each named column."""

    everywhere: tuple[Any, ...] = ()
    by_column: Mapping[Hashable, tuple[Any, ...]] = field(default_factory=dict)

    @classmethod
    def read(cls, frame: pd.DataFrame, given: Any) -> "MissingValues":
        """Check the argument: a value, a list of values, or a mapping from name to either."""
        if not isinstance(given, Mapping):
            return cls(_values(given))
        return cls((), {find_column(frame, n, "missing_values="): _values(given[n]) for n in given})

    def of(self, name: Hashable) -> tuple[Any, ...]:
        """The values that are missing in one column."""
        return self.by_column.get(name, self.everywhere)


def are_listed(labels: Sequence[Any], values: Sequence[Any]) -> list[bool]:
    """Whether each label is one of `values`, in any spelling. False is not 0, nor True 1."""
    flags = [value for value in values if isinstance(value, bool)]
    codes = match_levels(labels, [v for v in values if not isinstance(v, bool)], digits=True)
    return [
        x in flags if isinstance(x, bool) else c >= 0 for x, c in zip(labels, codes, strict=True)
    ]


def masked(series: pd.Series, values: Sequence[Any]) -> pd.Series:
    """A plain series in which `values` are missing."""
    if not values:
        return series
    if isinstance(series.dtype, pd.CategoricalDtype):
        categories = series.dtype.categories
        kept = ~np.array(are_listed(plain_labels(categories), values), dtype=bool)
        return series.cat.set_categories(categories[kept])
    if series.dtype.kind in "iuf":
        found = np.zeros(len(series), dtype=bool)
        for number in _numbers(values):
            with suppress(OverflowError), np.errstate(over="ignore"):  # too large for the dtype
                found |= (series == number).to_numpy(bool, na_value=False)
    elif series.dtype.kind in "mM":
        found = np.zeros(len(series), dtype=bool)
        for time in (value for value in values if isinstance(value, str | date | timedelta)):
            found |= (series == (pd.Timestamp(time) if type(time) is date else time)).to_numpy()
    else:
        labels = pd.Index(series.dropna().unique())
        listed = list(compress(labels, are_listed(plain_labels(labels), values)))
        found = series.isin(listed).to_numpy(bool)
    if not found.any():
        return series
    # As floats, large whole numbers would be rounded, and booleans would become objects.
    return (series.convert_dtypes() if series.dtype.kind in "biu" else series).mask(found)


def _numbers(values: Sequence[Any]) -> list[Any]:
    numbers = [pd.to_numeric(v, errors="coerce") if isinstance(v, str) else v for v in values]
    return [n for n in map(plain_label, numbers) if type(n) in (int, float)]


def _values(given: Any) -> tuple[Any, ...]:
    values: list[Any] = [] if given is None else as_names(given)
    for value in values:
        if not isinstance(plain_label(value), str | int | float | date | timedelta | None):
            raise MixdistError(
                f"missing_values= has {value!r}, which is not a single value. Give a list, as in "
                "[98, 99], or a mapping from column to list, as in {'q1': [99]}."
            )
    return tuple(dict.fromkeys(plain_label(v) for v in values if not pd.isna(v)))
