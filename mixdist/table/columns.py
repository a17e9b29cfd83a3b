"""Read one column of the table to be fitted into its cells and its entry in the schema."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from itertools import compress
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import Floats
from mixdist.errors import MixdistError, did_you_mean, listing
from mixdist.limits import MAX_LEVELS
from mixdist.table import screening
from mixdist.table.cells import is_missing, refuse_missing
from mixdist.table.dtypes import kind_of, plain_labels, plain_series
from mixdist.table.formula import Kind
from mixdist.table.labels import MISSING, Factor, count_codes, read_factor, sorted_labels
from mixdist.table.quantities import read_quantities, refuse_infinity
from mixdist.table.roles import Role
from mixdist.table.schema import IDENTIFIER, NO_VALUES, WEIGHTLESS, Column, Missing
from mixdist.table.screening import CountDistinct
from mixdist.table.spelling import match_levels, merge_spellings, respelling_notes, unmatched_labels

_MIN_RANGE = 1e-290  # small fractions of a narrower range would underflow and lose precision
_ORDERED_BY_VALUE = (Number, date, time, timedelta, pd.Period, pd.Interval)


@dataclass(frozen=True, eq=False)
class Draft:
    """One column as first read, before the columns and rows that take part are selected.

    `cells` (n,) are floats or level codes. `left_out` is the reason to exclude it, if there is one.
    """

    column: Column
    cells: NDArray[Any]
    has_missing: bool
    left_out: str = ""
    notes: list[str] = field(default_factory=list)


def read_column(
    series: pd.Series,
    role: Role,
    freq: Floats | None,
    missing: Missing = "skip",
    count_distinct: CountDistinct = None,
) -> Draft:
    """Read a column as its declared kind, or else its dtype's, under frequency weights `freq`."""
    if not role.weight:  # it is not read, so an invalid value in it raises no error
        column = Column(role.name, role.kind or kind_of(series))
        return Draft(column, np.zeros(0), False, WEIGHTLESS)
    series = plain_series(series, role.name)
    kind = role.kind or kind_of(series)
    if kind == "numeric":
        draft = _read_numeric(series, role, freq, count_distinct)
    else:
        draft = _read_categorical(series, role, kind, freq, count_distinct)
    if missing == "raise" and draft.has_missing and not draft.left_out:
        rows = series.index[is_missing(draft.cells)]
        raise refuse_missing(role.name, rows, draft.column.n_missing)
    if draft.column.is_empty and not draft.left_out:
        return replace(draft, left_out=NO_VALUES)
    return draft


def read_classes(series: pd.Series) -> Factor:
    """Known classes as codes, in their own order if they have one."""
    series = plain_series(series, series.name)
    factor = read_factor(series)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return factor
    if all(isinstance(label, str) for label in factor.labels):
        factor, _ = merge_spellings(factor, series.name or "truth")
    return factor.arranged(sorted_labels(factor.labels))


def with_missing_level(draft: Draft) -> Draft:
    """Make a nominal column's missing values one more level, placed last."""
    column = draft.column
    if column.kind != "nominal" or not draft.has_missing:
        return draft
    cells = draft.cells.copy()
    cells[cells == MISSING] = len(column.levels)
    counts = np.append(column.counts, column.n_missing)
    column = replace(column, levels=(*column.levels, None), counts=counts)
    return replace(draft, column=column, cells=cells, has_missing=False)


def recounted(column: Column, cells: NDArray[Any], weights: Floats) -> Column:
    """The column with its range or counts recomputed from `cells` (n,). It keeps all its levels."""
    if column.kind == "numeric":
        low, high = _range(cells, column.name)
        return replace(column, low=low, high=high)
    return replace(column, counts=count_codes(cells, len(column.levels), weights)[:-1])


def without_absent_levels(column: Column, cells: NDArray[Any]) -> tuple[Column, NDArray[Any]]:
    """The column and its cells without the undeclared levels that only excluded rows had."""
    if column.declared or column.counts.all():
        return column, cells
    factor = Factor(cells, list(column.levels), np.append(column.counts, 0))
    factor = factor.arranged(list(compress(column.levels, column.counts)))
    levels, shown = tuple(factor.labels), _occurring(column.shown, factor.labels)
    return replace(column, levels=levels, counts=factor.counts[:-1], shown=shown), factor.codes


def refuse_undeclared(name: Hashable, values: list[Any], levels: list[Any]) -> MixdistError:
    """The error for values that have no place on a declared scale."""
    hint = did_you_mean(values[0], levels) if isinstance(values[0], str) else ""
    return MixdistError(
        f"Column {name!r} has {listing(values)}, outside its declared levels "
        f"{listing(levels, 12)}. Correct such values, make them missing, or add them to the "
        f"levels. {hint}".rstrip()
    )


def _occurring(categories: Sequence[Any], labels: list[Any]) -> tuple[Any, ...]:
    """The categories that occur. The others may name people who were removed from the table."""
    return tuple(filter(set(labels).__contains__, categories))


def _read_numeric(
    series: pd.Series, role: Role, freq: Floats | None, count_distinct: CountDistinct
) -> Draft:
    values, unit = read_quantities(series, role.name)
    low, high = _range(values, role.name)
    absent = np.isnan(values)
    n_missing = np.count_nonzero(absent) if freq is None else freq[absent].sum()
    rows = float((len(values) if freq is None else freq.sum()) - n_missing)
    column = Column(role.name, "numeric", int(n_missing), unit=unit, low=low, high=high)
    is_id = not role.named and screening.is_number_identifier(column, values, rows, count_distinct)
    return Draft(column, values, bool(absent.any()), IDENTIFIER if is_id else "")


def _range(values: Floats, name: Hashable) -> tuple[float, float]:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if high - low == np.inf or 0 < high - low < _MIN_RANGE:
        extent = "wide" if high - low > 1 else "narrow"
        raise MixdistError(f"The range of column {name!r} is too {extent} for a float. Rescale it.")
    return low, high


def _read_categorical(
    series: pd.Series, role: Role, kind: Kind, freq: Floats | None, count_distinct: CountDistinct
) -> Draft:
    factor = read_factor(series, freq)
    dtype = series.dtype if isinstance(series.dtype, pd.CategoricalDtype) else None
    categories = plain_labels(dtype.categories) if dtype else []
    scale = role.levels
    if scale is None and kind == "ordinal" and dtype and dtype.ordered:
        scale = categories
    is_text = all(isinstance(label, str) for label in factor.labels)

    notes: list[str] = []
    if scale is not None:
        codes = match_levels(factor.labels, scale, digits=True)
        if unmatched := unmatched_labels(factor.labels, codes):
            raise refuse_undeclared(role.name, unmatched, scale)
        notes = respelling_notes(role.name, factor.labels, codes, scale)
        factor = factor.recoded(codes, scale)
    else:
        if is_text and role.kind is None and not dtype:
            notes += screening.screen_text(factor, role.name)
        are_names = is_text or series.dtype == object  # bytes and UUIDs too
        if are_names and not role.named and screening.is_text_identifier(factor, count_distinct):
            column = Column(role.name, kind, int(factor.counts[-1]))
            return Draft(column, factor.codes, False, IDENTIFIER, notes)
        if is_text and not dtype:
            factor, merged = merge_spellings(factor, role.name)
            notes += merged
        factor = factor.arranged(sorted_labels(factor.labels))
        if kind == "ordinal":
            _require_order(role.name, categories or factor.labels, is_sorted=not dtype)
        if series.dtype.kind == "f" and {np.inf, -np.inf}.intersection(factor.labels):
            raise refuse_infinity(role.name, series.index[np.isinf(series.to_numpy())])

    if len(factor.labels) > MAX_LEVELS:
        n_levels = max(len(factor.labels), count_distinct() if count_distinct else 0)
        raise MixdistError(
            f"Column {role.name!r} has {n_levels:,} levels, and the limit is "
            f"{MAX_LEVELS:,}. Group its rare levels, declare it numeric, or leave it out."
        )
    column = Column(
        role.name,
        kind,
        n_missing=int(factor.counts[-1]),
        levels=tuple(factor.labels),
        counts=factor.counts[:-1],
        declared=scale is not None,
        shown=_occurring(categories, factor.labels) if kind == "nominal" else (),
        places_unseen=kind == "ordinal",
    )
    return Draft(column, factor.codes, bool(factor.codes.min() == MISSING), notes=notes)


def _require_order(name: Hashable, labels: list[Any], *, is_sorted: bool) -> None:
    if all(isinstance(label, _ORDERED_BY_VALUE) for label in labels):
        return
    if is_sorted:  # the list is there to be pasted, so "2 years" goes before "10 years"
        labels = sorted(labels, key=_first_number)
    raise MixdistError(
        f"Column {name!r} is declared ordinal, but its labels have no order. List them from "
        f"lowest to highest: ordinal={{{name!r}: [{listing(labels, 100)}]}}"
    )


def _first_number(label: Any) -> float:
    digits = re.search(r"\d+(\.\d+)?", str(label))
    return float(digits[0]) if digits else np.inf
