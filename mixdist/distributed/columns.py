"""Read the schema of a Dask DataFrame, by the usual rules, from an extract of each column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.distributed.backend import total_over
from mixdist.errors import MixdistError
from mixdist.limits import MAX_LEVELS
from mixdist.table.columns import Draft, read_column
from mixdist.table.dtypes import kind_of, plain_series
from mixdist.table.roles import Role
from mixdist.table.schema import Missing
from mixdist.table.selection import refuse_weightless
from mixdist.table.weights import weighted_rows

_MOST_NUMBERS = 4096  # values of a numeric column; ample for the rules that screen one


@dataclass(frozen=True, eq=False)
class _Extract:
    """Enough of a column's `values` to read its schema, with how many rows each stands for.

    It has every different value unless it `is_cut`. Two add up to one of the same bounded size.
    """

    role: Role
    values: pd.Series
    freq: Floats
    is_cut: bool = False

    @classmethod
    def of(cls, role: Role, series: pd.Series, freq: Floats, is_cut: bool = False) -> "_Extract":
        """The first values and one missing. Of numbers, also the extremes and a fraction."""
        if not role.weight:
            return cls(role, series.iloc[:0], freq[:0])
        if is_numeric := kind_of(series) == "numeric" and role.kind in (None, "numeric"):
            most = _MOST_NUMBERS
        else:
            codes, most = pd.factorize(series, use_na_sentinel=False)[0], 2 * MAX_LEVELS
            firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
            series, freq = series.iloc[firsts], np.bincount(codes, freq).astype(float)
        if len(series) <= most:
            return cls(role, series, freq, is_cut)
        absent = series.isna().to_numpy()
        marked = [absent.argmax(), absent.argmin()]
        if is_numeric and not absent.all():
            marked += [series.argmin(), series.argmax()]
            if series.dtype.kind == "f":
                marked.append((series > np.floor(series)).to_numpy().argmax())
        kept = np.union1d(np.arange(most), marked)
        counts = freq[kept]
        for sort in (absent, ~absent):  # the last of each sort stands for those cut
            counts[np.flatnonzero(sort[kept])[-1:]] += freq[sort].sum() - counts[sort[kept]].sum()
        return cls(role, series.iloc[kept], counts, True)

    def __add__(self, other: "_Extract") -> "_Extract":
        if not self.role.weight:
            return self
        values, dtype = pd.concat([self.values, other.values]), self.values.dtype
        if isinstance(dtype, pd.CategoricalDtype) and values.dtype != dtype:
            if dtype.ordered and self.role.levels is None:
                raise MixdistError(
                    f"The partitions order column {self.role.name!r} by different lists of levels. "
                    f"Give one, as in ordinal={{{self.role.name!r}: [...]}}."
                )
            values = values.astype(object).astype("category")
        freq = np.append(self.freq, other.freq)
        return _Extract.of(self.role, values, freq, self.is_cut or other.is_cut)


def read_drafts(
    frame: Any, roles: Sequence[Role], weights: Any, freq_weights: Any, missing: Missing = "skip"
) -> list[Draft]:
    """The columns as `read_column` finds them in one pass. Their cells stand for nothing.

    A column that might be an identifier takes a further pass, to count its different values.
    """

    def needed(*names: Any) -> Any:
        return frame[[n for n in dict.fromkeys([*names, weights, freq_weights]) if n is not None]]

    def census(name: Any) -> int:
        own = partial(_with_weight, name, weights, freq_weights)
        return int(needed(name).map_partitions(own, meta=frame._meta[name]).nunique().compute())

    def counter(extract: _Extract) -> Callable[[], int] | None:
        return cache(partial(census, extract.role.name)) if extract.is_cut else None

    whole = needed(*(role.name for role in roles))
    extracts = total_over(whole, partial(_extracts, list(roles), weights, freq_weights))
    if extracts is None:
        raise refuse_weightless() if len(whole) else MixdistError("The table has no rows.")
    return [read_column(e.values, e.role, e.freq, missing, counter(e)) for e in extracts]


def _with_weight(name: Any, weights: Any, freq_weights: Any, part: pd.DataFrame) -> Any:
    return weighted_rows(part, weights, freq_weights)[0][name]


def _extracts(roles: list[Role], weights: Any, freq_weights: Any, part: pd.DataFrame) -> Any:
    part, *_, frequencies = weighted_rows(part, weights, freq_weights)
    if not len(part):
        return None
    freq = np.ones(len(part)) if frequencies is None else np.nan_to_num(frequencies)
    return tuple(
        _Extract.of(r, plain_series(part[r.name], r.name) if r.weight else part[r.name], freq)
        for r in roles
    )
