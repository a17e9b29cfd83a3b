"""Replay a fitted schema on new rows."""

from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from datetime import time
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import Floats, Ints
from mixdist.errors import MixdistError, listing, suggestion, warn
from mixdist.table.cells import Cells, is_missing, refuse_missing, rows_kept
from mixdist.table.columns import refuse_undeclared
from mixdist.table.dtypes import plain_series
from mixdist.table.frames import as_frame
from mixdist.table.labels import MISSING, Labelled, read_labels, sorted_labels
from mixdist.table.quantities import read_quantities
from mixdist.table.roles import require_unique
from mixdist.table.schema import Column, Missing
from mixdist.table.spelling import UNKNOWN, match_levels, tidy


def read_new_rows(
    data: Any,
    columns: Sequence[Column],
    missing: Missing,
    *,
    compares_unseen: bool = False,
    is_partition: bool = False,
) -> Cells:
    """Encode new rows, matching `columns` by name, and warn of levels not seen in fitting.

    A Series or a dict of single values is one row. `compares_unseen` says that the caller can
    use a level that it has not seen. A partition is no batch, so in one a column may be wholly
    unknown; and Dask may have turned its labels into text.
    """
    frame = as_rows(data, columns)
    _require_columns(frame, columns)
    found = {c: _read(frame[c.name], c, missing, digits=is_partition) for c in columns}
    reports: dict[str, list[str]] = {}
    for column, read in found.items():
        if isinstance(read, Labelled):
            if not is_partition and not compares_unseen:
                _require_some_known(read, column)
            if strangers := _strangers(read, column):
                treatment = "placed by their order" if column.places_unseen else "taken as missing"
                report = f"{listing(strangers, 4)} in column {column.name!r}"
                reports.setdefault("" if compares_unseen else f", and {treatment}", []).append(
                    report
                )
    for treatment, each in reports.items():
        warn(f"Levels not seen in fitting{treatment}: {'; '.join(each)}.")
    cells = _as_cells(frame.index, found, missing)
    for name, own in cells.columns.items() if missing == "raise" else ():
        if (gaps := is_missing(own)).any():
            raise refuse_missing(name, frame.index[gaps], int(gaps.sum()))
    return cells


def read_own_rows(
    frame: pd.DataFrame, columns: Sequence[Column], missing: Missing, *, lenient: bool = False
) -> Cells:
    """Encode rows of the fitted table, of which nothing need be said.

    Rows that take no part cannot stop a fit, so for those be `lenient`: what new rows would be
    refused for is then missing.
    """
    read = _read_leniently if lenient else _read
    return _as_cells(frame.index, {c: read(frame[c.name], c, missing) for c in columns}, missing)


def _as_cells(
    index: pd.Index, found: Mapping[Column, Floats | Labelled], missing: Missing
) -> Cells:
    cells: dict[Hashable, NDArray[Any]] = {}
    unseen = {}
    for column, read in found.items():
        cells[column.name] = _codes(read, column) if isinstance(read, Labelled) else read
        if isinstance(read, Labelled) and len(read.labels) > len(column.levels):
            unseen[column.name] = read.labels[len(column.levels) :]
    return Cells(index.view(), cells, rows_kept(cells, len(index), missing), unseen)


def _codes(found: Labelled, column: Column) -> Ints:
    """The codes. On a scale that is ordered by value, an unseen value has that of the nearest."""
    known = len(column.levels)
    if not column.places_unseen or len(found.labels) == known:
        return found.codes
    nearest = [_nearest(column, label) for label in found.labels[known:]]
    return found.recoded([*range(known), *nearest], found.labels).codes


def _nearest(column: Column, value: Any) -> int:
    levels = column.levels
    try:
        above = bisect_left(levels, value)
        around = range(max(above - 1, 0), min(above + 1, len(levels)))
        if isinstance(value, time | pd.Interval):  # these have an order, but no differences
            return around[0]
        return min(around, key=lambda code: (abs(levels[code] - value), -column.counts[code]))
    except TypeError:  # a word among numbers has no place
        return MISSING


def _read(
    given: pd.Series, column: Column, missing: Missing, *, digits: bool = False, strict: bool = True
) -> Floats | Labelled:
    series = plain_series(given, column.name)
    if column.kind == "numeric":
        return read_quantities(series, column.name, column.unit)[0]
    # A column that mixes numbers with words was made text, and its numbers must still match.
    was_mixed = given.dtype == series.dtype == object and series is not given
    return _read_levels(series, column, missing, digits or column.declared or was_mixed, strict)


def _read_leniently(given: pd.Series, column: Column, missing: Missing) -> Floats | Labelled:
    with suppress(MixdistError):
        return _read(given, column, missing, strict=False)
    # Keep the cells that are of the fitted sort.
    cells = given.astype(object)
    cells = cells.where(cells.map(pd.api.types.is_scalar) & ~cells.map(np.iscomplexobj), None)
    if column.kind == "numeric" and column.unit.sort == "numbers":
        cells = pd.to_numeric(cells, errors="coerce").replace([np.inf, -np.inf], np.nan)
    with suppress(MixdistError):
        return _read(cells, column, missing, strict=False)
    return _read(pd.Series(np.nan, given.index), column, missing)


def as_rows(data: Any, columns: Sequence[Column]) -> pd.DataFrame:
    """New rows as a DataFrame."""
    if isinstance(data, pd.Series) and not (len(columns) == 1 and data.name == columns[0].name):
        return pd.DataFrame([data.to_dict()], index=None if data.name is None else [data.name])
    if isinstance(data, dict) and not any(map(pd.api.types.is_list_like, data.values())):
        return pd.DataFrame([data])
    return as_frame(data, "The new rows")


def _require_columns(frame: pd.DataFrame, columns: Sequence[Column]) -> None:
    needed, present = [column.name for column in columns], set(frame.columns)
    if absent := [name for name in needed if name not in present]:
        spare = [name for name in frame.columns if name not in needed]
        hint = suggestion(absent[0], spare)
        raise MixdistError(
            f"The new rows have no column named {listing(absent)}. Columns are matched by name: "
            "add what is lacking, with missing values if it is unknown."
            f"{' ' + hint if hint.startswith('Did') else ''}"
        )
    require_unique(frame, needed)


def _read_levels(
    series: pd.Series, column: Column, missing: Missing, digits: bool, strict: bool
) -> Labelled:
    """Code by the fitted levels, followed by any labels that are not among them."""
    found = read_labels(series)
    is_text = not isinstance(series.dtype, pd.CategoricalDtype)
    if column.shown and not is_text:  # both are Categoricals, in which spelling matters
        code_of = {level: code for code, level in enumerate(column.levels)}
        codes = [code_of.get(label, UNKNOWN) for label in found.labels]
    else:
        codes = match_levels(found.labels, column.levels, digits=digits)
    strays = [label for label, code in zip(found.labels, codes, strict=True) if code == UNKNOWN]
    if strict and strays and column.declared:
        raise refuse_undeclared(column.name, sorted_labels(strays), list(column.levels))
    if strict and strays and _differ_in_type(strays, column) and max(codes) < 0:
        raise _refuse_all_unknown(column, strays)

    extra: dict[Any, int] = {}
    for place, label in enumerate(found.labels):
        if codes[place] == UNKNOWN and column.declared:
            codes[place] = MISSING
        elif codes[place] == UNKNOWN:
            label = tidy(label) if is_text and isinstance(label, str) else label
            codes[place] = len(column.levels) + extra.setdefault(label, len(extra))
    found = found.recoded(codes, [*column.levels, *extra])

    if missing == "level" and column.kind == "nominal" and found.counts[-1]:
        labels = found.labels if None in found.labels else [*found.labels, None]
        counts = np.append(found.counts[:-1], np.zeros(len(labels) - len(found.labels) + 1))
        counts[labels.index(None)] = found.counts[-1]
        return Labelled(
            np.where(found.codes == MISSING, labels.index(None), found.codes), labels, counts
        )
    return found


def _strangers(found: Labelled, column: Column) -> list[Any]:
    """The labels of the new rows that no fitted row had."""
    is_new = found.counts[:-1] > 0
    is_new[: len(column.levels)] &= column.counts == 0
    return sorted_labels([found.labels[code] for code in np.flatnonzero(is_new)])


def _require_some_known(found: Labelled, column: Column) -> None:
    """Refuse a column that was evidently recoded. One row alone is no evidence of that."""
    known = len(column.levels)
    strays = [label for label in found.labels[known:] if label is not None]
    if strays and found.counts[known:-1].sum() > 1 and not found.counts[:known].any():
        raise _refuse_all_unknown(column, strays)


def _differ_in_type(strays: list[Any], column: Column) -> bool:
    fitted = {isinstance(level, str) for level in column.levels if level is not None}
    return fitted.isdisjoint(isinstance(label, str) for label in strays)


def _refuse_all_unknown(column: Column, strays: list[Any]) -> MixdistError:
    return MixdistError(
        f"None of the new values of column {column.name!r} is known: it has "
        f"{listing(sorted_labels(strays), 4)}, and was fitted on {listing(column.levels, 4)}. "
        "Recode it to the fitted levels, or make it missing."
    )
