"""Read new rows under a fitted schema: its columns, levels, units and rule for missing values."""

from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from datetime import time
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import Floats, Ints
from mixdist.errors import MixdistError, did_you_mean, listing, warn
from mixdist.table.cells import (
    Cells,
    is_missing,
    refuse_missing,
    rows_kept,
    with_blank_rows_missing,
)
from mixdist.table.columns import refuse_undeclared, without_non_answers
from mixdist.table.dtypes import plain_series
from mixdist.table.frames import as_frame
from mixdist.table.labels import MISSING, Factor, read_factor, sorted_labels
from mixdist.table.missing_values import masked
from mixdist.table.quantities import read_quantities
from mixdist.table.recognizers.scales import is_non_answer, scale_order
from mixdist.table.roles import require_unique
from mixdist.table.schema import Column, Missing, input_names
from mixdist.table.sources import Answers, Box, Dummies, Item
from mixdist.table.spelling import UNKNOWN, match_levels, tidy, unmatched_labels


def read_new_rows(
    data: Any,
    columns: Sequence[Column],
    missing: Missing,
    *,
    compares_unseen: bool = False,
    is_partition: bool = False,
) -> Cells:
    """The cells of new rows, matched to `columns` by name, with a warning of any unseen levels.

    A Series or a dict of single values is one row. `compares_unseen` says that the caller can use
    unseen levels. `is_partition` marks a Dask partition, in which all of a column's values may be
    unseen by chance, and whose labels Dask may have turned into text.
    """
    frame = as_rows(data, columns)
    _require_columns(frame, columns)
    values, lists = _values(frame, columns)
    found = {c: _read(values[c], c, missing, digits=is_partition) for c in columns}
    reports: dict[str, list[str]] = {}
    for name, answers in lists.items():
        items = [c.source for c in columns if isinstance(c.source, Item) and c.source.name == name]
        if unseen := answers.unseen([*items[0].universal, *(item.text for item in items)]):
            reports.setdefault(", and ignored", []).append(
                f"{listing(unseen, 4)} in column {name!r}"
            )
    for column, read in found.items():
        if isinstance(read, Factor) and not (is_partition or compares_unseen or column.source):
            _require_some_known(read, column)
        if isinstance(read, Factor) and (unseen := _unseen_labels(read, column)):
            treatment = "placed by their order" if column.places_unseen else "taken as missing"
            report = f"{listing(unseen, 4)} in column {column.name!r}"
            reports.setdefault("" if compares_unseen else f", and {treatment}", []).append(report)
    for treatment, each in reports.items():
        warn(f"Levels not seen in fitting{treatment}: {'; '.join(each)}.")
    cells = _as_cells(frame.index, found, missing)
    for name, own in cells.columns.items() if missing == "raise" else ():
        if (absent := is_missing(own)).any():
            raise refuse_missing(name, frame.index[absent], int(absent.sum()))
    return cells


def read_own_rows(
    frame: pd.DataFrame, columns: Sequence[Column], missing: Missing, *, lenient: bool = False
) -> Cells:
    """The cells of rows of the fitted table itself, read without warnings.

    `lenient` makes an invalid value missing instead of an error. It is for rows that take no part,
    which must not stop a fit.
    """
    read = _read_leniently if lenient else _read
    values, _ = _values(frame, columns, lenient=lenient)
    return _as_cells(frame.index, {c: read(values[c], c, missing) for c in columns}, missing)


def _values(
    frame: pd.DataFrame, columns: Sequence[Column], *, lenient: bool = False
) -> tuple[dict[Column, pd.Series], dict[Hashable, Answers]]:
    """Each column's values, derived as in fitting; and the answers to multi-select questions."""
    lists: dict[Hashable, Answers] = {}

    def derive(column: Column) -> pd.Series:
        source, name = column.source, column.inputs[0]
        if source is None or _is_derived_already(frame, column):
            return frame[column.name]
        if isinstance(source, Dummies):
            return source.values(frame)
        if isinstance(source, Box):
            return source.values(frame[name], column.missing_values)
        if name not in lists:
            series = plain_series(frame[name], name)
            lists[name] = Answers(series, source.separator, column.missing_values)
        return source.values(lists[name])

    values = {}
    for column in columns:
        try:
            values[column] = derive(column)
        except MixdistError:
            if not lenient:
                raise
            values[column] = pd.Series(np.nan, frame.index)
    return values, lists


def _is_derived_already(frame: pd.DataFrame, column: Column) -> bool:
    """Whether the rows have a derived column itself, and not its source, as `centers` does."""
    return column.inputs[0] not in frame.columns and column.name in frame.columns


def _as_cells(index: pd.Index, found: Mapping[Column, Floats | Factor], missing: Missing) -> Cells:
    cells: dict[Hashable, NDArray[Any]] = {}
    unseen = {}
    for column, read in found.items():
        cells[column.name] = _codes(read, column) if isinstance(read, Factor) else read
        if isinstance(read, Factor) and len(read.labels) > len(column.levels):
            unseen[column.name] = read.labels[len(column.levels) :]
    whole = with_blank_rows_missing(cells, list(found))
    return Cells(index.view(), whole, rows_kept(whole, len(index), missing), unseen)


def _codes(factor: Factor, column: Column) -> Ints:
    """The level codes (n,). On a scale ordered by value, an unseen value gets the nearest level."""
    known = len(column.levels)
    if not column.places_unseen or len(factor.labels) == known:
        return factor.codes
    nearest = [_nearest(column, label) for label in factor.labels[known:]]
    return factor.recoded([*range(known), *nearest], factor.labels).codes


def _nearest(column: Column, value: Any) -> int:
    levels = column.levels
    if any(isinstance(level, str) for level in levels):  # a scale that was recognized by its words
        if not (order := scale_order([*levels, value])):
            return MISSING
        place = order.index(value)
        neighbors = [levels.index(x) for x in order[max(place - 1, 0) : place + 2] if x != value]
        return max(neighbors, key=lambda code: column.counts[code])
    try:
        above = bisect_left(levels, value)
        around = range(max(above - 1, 0), min(above + 1, len(levels)))
        if isinstance(value, time | pd.Interval):  # these have an order, but no differences
            return around[0]
        return min(around, key=lambda code: (abs(levels[code] - value), -column.counts[code]))
    except TypeError:  # a word among numbers has no position
        return MISSING


def _read(
    given: pd.Series, column: Column, missing: Missing, *, digits: bool = False, strict: bool = True
) -> Floats | Factor:
    series = plain_series(given, column.name)
    # A column that mixes numbers with words was made text, and its numbers must still match.
    was_mixed = given.dtype == series.dtype == object and series is not given
    series = series if column.source else masked(series, column.missing_values)
    if column.kind == "numeric":
        return read_quantities(without_non_answers(series)[0], column.name, column.unit)[0]
    digits |= column.kind == "ordinal" or was_mixed
    return _read_levels(series, column, missing, digits, strict)


def _read_leniently(given: pd.Series, column: Column, missing: Missing) -> Floats | Factor:
    with suppress(MixdistError):
        return _read(given, column, missing, strict=False)
    # Keep the cells that are of the fitted type.
    cells = given.astype(object)
    cells = cells.where(cells.map(pd.api.types.is_scalar) & ~cells.map(np.iscomplexobj), None)
    if column.kind == "numeric" and column.unit.sort == "numbers":
        cells = pd.to_numeric(cells, errors="coerce").replace([np.inf, -np.inf], np.nan)
    with suppress(MixdistError):
        return _read(cells, column, missing, strict=False)
    return _read(pd.Series(np.nan, given.index), column, missing)


def as_rows(data: Any, columns: Sequence[Column]) -> pd.DataFrame:
    """New rows as a DataFrame."""
    if isinstance(data, pd.Series) and input_names(columns) != [data.name]:
        return pd.DataFrame([data.to_dict()], index=None if data.name is None else [data.name])
    if isinstance(data, dict) and not any(map(pd.api.types.is_list_like, data.values())):
        return pd.DataFrame([data])
    return as_frame(data, "The new rows")


def _require_columns(frame: pd.DataFrame, columns: Sequence[Column]) -> None:
    needed = input_names(c for c in columns if not (c.source and _is_derived_already(frame, c)))
    present = set(frame.columns)
    if absent := [name for name in needed if name not in present]:
        spare = [name for name in frame.columns if name not in needed]
        raise MixdistError(
            f"The new rows have no column named {listing(absent)}. Columns are matched by name: "
            "add what is lacking, with missing values if it is unknown. "
            f"{did_you_mean(absent[0], spare)}".rstrip()
        )
    require_unique(frame, needed)


def _read_levels(
    series: pd.Series, column: Column, missing: Missing, digits: bool, strict: bool
) -> Factor:
    """A factor whose labels are the fitted levels, followed by any that are not among them."""
    factor = read_factor(series)
    is_text = not isinstance(series.dtype, pd.CategoricalDtype)
    if column.shown and not is_text:  # both are Categoricals, in which spelling matters
        code_of = {level: code for code, level in enumerate(column.levels)}
        codes = [code_of.get(label, UNKNOWN) for label in factor.labels]
    else:
        codes = match_levels(factor.labels, column.levels, digits=digits)
    if column.kind == "ordinal":
        pairs = zip(factor.labels, codes, strict=True)
        codes = [MISSING if code == UNKNOWN and is_non_answer(x) else code for x, code in pairs]
    unmatched = unmatched_labels(factor.labels, codes)
    if strict and unmatched and column.declared:
        raise refuse_undeclared(column.name, unmatched, list(column.levels))
    if strict and unmatched and _differ_in_type(unmatched, column) and max(codes) < 0:
        raise _refuse_all_unknown(column, unmatched)

    extra: dict[Any, int] = {}
    for position, label in enumerate(factor.labels):
        if codes[position] == UNKNOWN and column.declared:
            codes[position] = MISSING
        elif codes[position] == UNKNOWN:
            label = tidy(label) if is_text and isinstance(label, str) else label
            codes[position] = len(column.levels) + extra.setdefault(label, len(extra))
    factor = factor.recoded(codes, [*column.levels, *extra])

    if missing == "level" and column.kind == "nominal" and factor.counts[-1]:
        labels = factor.labels if None in factor.labels else [*factor.labels, None]
        counts = np.append(factor.counts[:-1], np.zeros(len(labels) - len(factor.labels) + 1))
        code = labels.index(None)
        counts[code] = factor.counts[-1]
        return Factor(np.where(factor.codes == MISSING, code, factor.codes), labels, counts)
    return factor


def _unseen_labels(factor: Factor, column: Column) -> list[Any]:
    """The labels of the new rows that no fitted row had."""
    is_new = factor.counts[:-1] > 0
    is_new[: len(column.levels)] &= column.counts == 0
    return sorted_labels([factor.labels[code] for code in np.flatnonzero(is_new)])


def _require_some_known(factor: Factor, column: Column) -> None:
    """Refuse a column that was evidently recoded. One row alone is no evidence of that."""
    known = len(column.levels)
    unmatched = [label for label in factor.labels[known:] if label is not None]
    if unmatched and factor.counts[known:-1].sum() > 1 and not factor.counts[:known].any():
        raise _refuse_all_unknown(column, unmatched)


def _differ_in_type(unmatched: list[Any], column: Column) -> bool:
    """Whether the labels are all text and the fitted levels are not, or the reverse."""
    fitted = {isinstance(level, str) for level in column.levels if level is not None}
    return fitted.isdisjoint(isinstance(label, str) for label in unmatched)


def _refuse_all_unknown(column: Column, unmatched: list[Any]) -> MixdistError:
    return MixdistError(
        f"None of the new values of column {column.name!r} is known: it has "
        f"{listing(sorted_labels(unmatched), 4)}, and was fitted on {listing(column.levels, 4)}. "
        "Recode it to the fitted levels, or make it missing."
    )
