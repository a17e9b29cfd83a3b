"""Read one column of the fitted table: first its cells, then, given weights, its schema."""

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
from mixdist.errors import MixdistError, listing, suggestion
from mixdist.limits import MAX_LEVELS
from mixdist.table import screening
from mixdist.table.cells import is_missing, refuse_missing
from mixdist.table.dtypes import kind_of, plain_series
from mixdist.table.labels import (
    MISSING,
    Labelled,
    count_codes,
    plain_labels,
    read_labels,
    sorted_labels,
)
from mixdist.table.quantities import read_quantities, refuse_infinity
from mixdist.table.roles import Role
from mixdist.table.schema import IDENTIFIER, NO_VALUES, WEIGHTLESS, Column, Missing
from mixdist.table.screening import Census
from mixdist.table.spelling import UNKNOWN, match_levels, merge_spellings, respelling_notes

_NARROWEST = 1e-290  # of a range whose parts are still floats of full precision

_ORDERED_BY_VALUE = (Number, date, time, timedelta, pd.Period, pd.Interval)


@dataclass(frozen=True, eq=False)
class Draft:
    """A column as read, with its cells."""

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
    census: Census = None,
) -> Draft:
    """Read the cells as their role or their dtype says. Each row counts `freq` times."""
    if not role.weight:  # so not even a faulty value matters
        column = Column(role.name, role.kind or kind_of(series))
        return Draft(column, np.zeros(0), False, WEIGHTLESS)
    series = plain_series(series, role.name)
    kind = role.kind or kind_of(series)
    if kind == "numeric":
        draft = _read_numeric(series, role, freq, census)
    else:
        draft = _read_categorical(series, role, Column(role.name, kind), freq, census)
    if missing == "raise" and draft.has_missing and not draft.left_out:
        raise refuse_missing(
            role.name, series.index[is_missing(draft.cells)], draft.column.n_missing
        )
    if draft.column.is_empty and not draft.left_out:
        return replace(draft, left_out=NO_VALUES)
    return draft


def read_classes(series: pd.Series) -> Labelled:
    """Known classes as codes, in their own order if they have one."""
    series = plain_series(series, series.name)
    found = read_labels(series)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return found
    if all(isinstance(label, str) for label in found.labels):
        found, _ = merge_spellings(found, series.name or "truth")
    return found.arranged(sorted_labels(found.labels))


def with_missing_level(draft: Draft) -> Draft:
    """Make a nominal column's gaps one more level, placed last."""
    column = draft.column
    if column.kind != "nominal" or not draft.has_missing:
        return draft
    cells = draft.cells.copy()
    cells[cells == MISSING] = len(column.levels)
    counts = np.append(column.counts, column.n_missing)
    column = replace(column, levels=(*column.levels, None), counts=counts)
    return replace(draft, column=column, cells=cells, has_missing=False)


def recounted(column: Column, cells: NDArray[Any], weights: Floats) -> Column:
    """The column as some weighted rows show it. Its levels stay, whether they occur or not."""
    if column.kind == "numeric":
        low, high = _range(cells, column.name)
        return replace(column, low=low, high=high)
    return replace(column, counts=count_codes(cells, len(column.levels), weights)[:-1])


def without_absent_levels(column: Column, cells: NDArray[Any]) -> tuple[Column, NDArray[Any]]:
    """The column and its cells without the undeclared levels that only excluded rows had."""
    if column.declared or column.counts.all():
        return column, cells
    found = Labelled(cells, list(column.levels), np.append(column.counts, 0))
    found = found.arranged(list(compress(column.levels, column.counts)))
    levels, shown = tuple(found.labels), _among(column.shown, found.labels)
    return replace(column, levels=levels, counts=found.counts[:-1], shown=shown), found.codes


def refuse_undeclared(name: Hashable, values: list[Any], levels: list[Any]) -> MixdistError:
    """The error for values that have no place on a declared scale."""
    hint = suggestion(values[0], levels) if isinstance(values[0], str) else ""
    return MixdistError(
        f"Column {name!r} has {listing(values)}, outside its declared levels "
        f"{listing(levels, 12)}. Correct such values, make them missing, or add them to the "
        f"levels.{' ' + hint if hint.startswith('Did') else ''}"
    )


def _among(categories: Sequence[Any], labels: list[Any]) -> tuple[Any, ...]:
    """The categories that occur. The others may name people who were removed from the table."""
    return tuple(filter(set(labels).__contains__, categories))


def _read_numeric(series: pd.Series, role: Role, freq: Floats | None, census: Census) -> Draft:
    values, unit = read_quantities(series, role.name)
    low, high = _range(values, role.name)
    gaps = np.isnan(values)
    count = np.count_nonzero(gaps) if freq is None else freq[gaps].sum()
    rows = float((len(values) if freq is None else freq.sum()) - count)
    column = Column(role.name, "numeric", int(count), unit=unit, low=low, high=high)
    is_identifier = (
        not role.named
        and unit.sort == "numbers"
        and screening.is_number_identifier(column, values, rows, census)
    )
    return Draft(column, values, bool(gaps.any()), IDENTIFIER if is_identifier else "")


def _range(values: Floats, name: Hashable) -> tuple[float, float]:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if high - low == np.inf or 0 < high - low < _NARROWEST:
        extent = "wide" if high - low > 1 else "narrow"
        raise MixdistError(f"The range of column {name!r} is too {extent} for a float. Rescale it.")
    return low, high


def _read_categorical(
    series: pd.Series, role: Role, column: Column, freq: Floats | None, census: Census
) -> Draft:
    found = read_labels(series, freq)
    dtype = series.dtype if isinstance(series.dtype, pd.CategoricalDtype) else None
    categories = plain_labels(dtype.categories) if dtype else []
    scale = role.levels
    if scale is None and column.kind == "ordinal" and dtype and dtype.ordered:
        scale = categories
    is_text = all(isinstance(label, str) for label in found.labels)

    notes: list[str] = []
    if scale is not None:
        found, notes = _place_on_scale(found, scale, role.name)
    else:
        if is_text and role.kind is None and not dtype:
            notes += screening.screen_text(found, role.name)
        are_names = is_text or series.dtype == object  # bytes and UUIDs too
        if are_names and not role.named and screening.is_text_identifier(found, census):
            column = replace(column, n_missing=int(found.counts[-1]))
            return Draft(column, found.codes, False, IDENTIFIER, notes)
        if is_text and not dtype:
            found, merged = merge_spellings(found, role.name)
            notes += merged
        found = found.arranged(sorted_labels(found.labels))
        if column.kind == "ordinal":
            _require_order(role.name, categories or found.labels, is_sorted=not dtype)
        if series.dtype.kind == "f" and {np.inf, -np.inf}.intersection(found.labels):
            raise refuse_infinity(role.name, series.index[np.isinf(series.to_numpy())])

    if len(found.labels) > MAX_LEVELS:
        levels = max(len(found.labels), census() if census else 0)
        raise MixdistError(
            f"Column {role.name!r} has {levels:,} levels, and the limit is "
            f"{MAX_LEVELS:,}. Group its rare levels, declare it numeric, or leave it out."
        )
    column = replace(
        column,
        n_missing=int(found.counts[-1]),
        levels=tuple(found.labels),
        counts=found.counts[:-1],
        declared=scale is not None,
        shown=_among(categories, found.labels) if column.kind == "nominal" else (),
        places_unseen=column.kind == "ordinal",
    )
    return Draft(column, found.codes, bool(found.codes.min() == MISSING), notes=notes)


def _place_on_scale(
    found: Labelled, scale: list[Any], name: Hashable
) -> tuple[Labelled, list[str]]:
    codes = match_levels(found.labels, scale, digits=True)
    strays = [label for label, code in zip(found.labels, codes, strict=True) if code == UNKNOWN]
    if strays:
        raise refuse_undeclared(name, sorted_labels(strays), scale)
    return found.recoded(codes, scale), respelling_notes(name, found.labels, codes, scale)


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
