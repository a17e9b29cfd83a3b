"""Read the schema of a Dask DataFrame, by the usual rules, from an extract of each column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.distributed.backend import total_over
from mixdist.errors import MixdistError
from mixdist.limits import MAX_LEVELS
from mixdist.table.columns import Draft
from mixdist.table.drafting import Values, read_columns
from mixdist.table.dtypes import kind_of, plain_series
from mixdist.table.missing_values import masked
from mixdist.table.roles import Role
from mixdist.table.schema import Missing
from mixdist.table.selection import refuse_weightless
from mixdist.table.sources import Dummies
from mixdist.table.weights import weighted_rows
from mixdist.workers import Workers

_MOST_NUMBERS = 4096  # values of a numeric column; ample for the rules that screen one
_FEW_NUMBERS = 64  # among its first values. Such a column may hold codes, which are all counted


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
        if role.left_out:
            return cls(role, series.iloc[:0], np.array([freq.sum()]))
        is_numeric = kind_of(series) == "numeric" and role.kind in (None, "numeric")
        most = _MOST_NUMBERS if is_numeric else 2 * MAX_LEVELS
        if is_numeric and role.separator is None:  # or a code could pass for an extreme
            series = masked(series, role.missing_values)
        if not is_numeric or (not is_cut and series.iloc[:most].nunique() <= _FEW_NUMBERS):
            codes = pd.factorize(series, use_na_sentinel=False)[0]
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
        if self.role.left_out:
            return replace(self, freq=self.freq + other.freq)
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
    """The columns as `read_columns` finds them in one pass. Their cells stand for nothing.

    A column that might be an identifier takes a further pass, to count its different values.
    """

    def needed(*names: Any) -> Any:
        return frame[[n for n in dict.fromkeys([*names, weights, freq_weights]) if n is not None]]

    def census(name: Any) -> int:
        own = partial(_with_weight, name, weights, freq_weights)
        return int(needed(name).map_partitions(own, meta=frame._meta[name]).nunique().compute())

    def counter(extract: _Extract) -> Callable[[], int] | None:
        return cache(partial(census, extract.role.name)) if extract.is_cut else None

    @cache
    def head(rows: int) -> Any:
        return (
            whole.partitions[0].map_partitions(pd.DataFrame.head, rows, meta=whole._meta).compute()
        )

    def fetch(dummies: Dummies, rows: int | None) -> Values:
        extract = partial(_dummies_extract, dummies, weights, freq_weights)
        found = extract(head(rows)) if rows else total_over(needed(*dummies.names), extract)
        return Values(found.values, found.freq) if found else Values(pd.Series([]), None)

    whole = needed(*(role.name for role in roles))
    extracts = total_over(whole, partial(_extracts, list(roles), weights, freq_weights))
    if extracts is None:
        raise refuse_weightless() if len(whole) else MixdistError("The table has no rows.")
    columns = [(e.role, Values(e.values, e.freq, counter(e))) for e in extracts]
    return read_columns(columns, float(extracts[0].freq.sum()), missing, fetch, Workers())


def _with_weight(name: Any, weights: Any, freq_weights: Any, part: pd.DataFrame) -> Any:
    return weighted_rows(part, weights, freq_weights)[0][name]


def _extracts(roles: list[Role], weights: Any, freq_weights: Any, part: pd.DataFrame) -> Any:
    part, freq = _with_frequencies(part, weights, freq_weights)
    own = [part[r.name] if r.left_out else plain_series(part[r.name], r.name) for r in roles]
    return tuple(map(_Extract.of, roles, own, repeat(freq))) if len(part) else None


def _dummies_extract(dummies: Dummies, weights: Any, freq_weights: Any, part: pd.DataFrame) -> Any:
    part, freq = _with_frequencies(part, weights, freq_weights)
    return _Extract.of(Role(dummies.names), dummies.values(part), freq) if len(part) else None


def _with_frequencies(part: pd.DataFrame, weights: Any, freq_weights: Any) -> tuple[Any, Floats]:
    part, *_, frequencies = weighted_rows(part, weights, freq_weights)
    return part, np.ones(len(part)) if frequencies is None else np.nan_to_num(frequencies)
