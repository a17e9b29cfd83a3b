"""Each column's values in brief, from which the usual rules read its schema."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.distributed.parts import total_over
from mixdist.errors import MixdistError
from mixdist.limits import MAX_LEVELS
from mixdist.table.columns import IDENTIFIER, Draft, read_column
from mixdist.table.dtypes import kind_of, plain_series
from mixdist.table.reading import counts_for_reading
from mixdist.table.roles import Role
from mixdist.table.weights import read_weights

_MOST_NUMBERS = 4096  # of a numeric column's values in one partition


@dataclass(frozen=True, eq=False)
class _Brief:
    """Some `values` of a column, with the `copies` of each. Adding briefs keeps them brief.

    Of a numeric column, also how many values were `present`, and whether in each partition they
    were whole and `all_differ`.
    """

    role: Role
    values: pd.Series
    copies: Floats
    present: int = 0
    all_differ: bool = False

    def __add__(self, other: "_Brief") -> "_Brief":
        values, dtype = pd.concat([self.values, other.values]), self.values.dtype
        if isinstance(dtype, pd.CategoricalDtype) and values.dtype != dtype:
            if dtype.ordered and self.role.levels is None:
                raise MixdistError(
                    f"The partitions order column {self.role.name!r} by different lists of levels. "
                    f"Give one, as in ordinal={{{self.role.name!r}: [...]}}."
                )
            values = values.astype(object).astype("category")
        both = _brief(values, self.role, np.append(self.copies, other.copies))
        all_differ = self.all_differ and other.all_differ
        return replace(both, present=self.present + other.present, all_differ=all_differ)


def read_drafts(frame: Any, roles: Sequence[Role], weights: Any, freq_weights: Any) -> list[Draft]:
    """The columns as `read_column` finds them in one pass. Their cells stand for nothing."""
    names = [*(role.name for role in roles), weights, freq_weights]
    needed = [name for name in dict.fromkeys(names) if name is not None]
    briefs = total_over(frame[needed], partial(_briefs, list(roles), weights, freq_weights))
    if briefs is None:
        raise MixdistError("The table has no rows.")
    return list(map(_draft, briefs))


def _briefs(roles: list[Role], weights: Any, freq_weights: Any, part: pd.DataFrame) -> Any:
    if not len(part):
        return None
    copies = counts_for_reading(
        read_weights(part, weights, "weights"), read_weights(part, freq_weights, "freq_weights")
    )
    return tuple(_brief(plain_series(part[role.name], role.name), role, copies) for role in roles)


def _brief(series: pd.Series, role: Role, copies: Floats | None) -> _Brief:
    if kind_of(series) == "numeric" and role.kind in (None, "numeric"):
        return _numeric_brief(series.reset_index(drop=True), role, copies)
    codes, uniques = pd.factorize(series, use_na_sentinel=False)
    values, counts = pd.Series(uniques), np.bincount(codes, copies).astype(float)
    kept = (np.arange(len(values)) < 2 * MAX_LEVELS) | values.isna().to_numpy()
    return _Brief(role, values[kept], counts[kept])


def _numeric_brief(series: pd.Series, role: Role, copies: Floats | None) -> _Brief:
    """The first values, the least and the greatest, and one gap that stands for all."""
    counts = np.ones(len(series)) if copies is None else copies.copy()
    gaps = series.isna().to_numpy()
    kept = (np.arange(len(series)) < _MOST_NUMBERS) & ~gaps
    present = series[~gaps] if gaps.any() else series
    if len(present):
        kept[np.array([present.idxmin(), present.idxmax()])] = True
    if gaps.any():
        kept[gaps.argmax()], counts[gaps.argmax()] = True, counts[gaps].sum()
    may_count_rows = series.dtype.kind in "iu" and present.is_unique
    return _Brief(role, series[kept], counts[kept], len(present), may_count_rows)


def _draft(brief: _Brief) -> Draft:
    draft = read_column(brief.values, brief.role, brief.copies)
    # The brief has holes, so a run of row numbers shows only in its ends and its length.
    low, high = draft.column.low, draft.column.high
    is_run = brief.all_differ and low in (0, 1) and high - low + 1 == brief.present > _MOST_NUMBERS
    return replace(draft, left_out=IDENTIFIER) if is_run and not brief.role.named else draft
