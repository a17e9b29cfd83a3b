"""Replay a fitted schema on new rows."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.errors import MixdistError, listing, suggestion, warn
from mixdist.table.cells import Cells, gaps_in, rows_kept
from mixdist.table.columns import refuse_undeclared
from mixdist.table.dtypes import plain_series
from mixdist.table.labels import GAP, Labelled, read_labels, sorted_labels
from mixdist.table.quantities import read_quantities
from mixdist.table.reading import as_frame
from mixdist.table.roles import require_unique
from mixdist.table.schema import Column, Missing
from mixdist.table.spelling import UNKNOWN, match_levels, tidy


def read_new_rows(
    data: Any,
    columns: Sequence[Column],
    missing: Missing,
    *,
    compares_unseen: bool = False,
    refuses: bool = True,
    quiet: bool = False,
) -> Cells:
    """Encode new rows, matching `columns` by name, and warn of levels not seen in fitting.

    A Series or a dict of single values is one row. `compares_unseen` says that the caller can
    use a level that it has not seen. Unless it `refuses`, a column may be wholly unknown. `quiet`
    is for the fitted rows themselves, of which nothing need be said.
    """
    frame = _as_rows(data, columns)
    _require_columns(frame, columns)
    cells: dict[Hashable, NDArray[Any]] = {}
    unseen: dict[Hashable, list[Any]] = {}
    reports = []
    for column in columns:
        given = frame[column.name]
        series = plain_series(given, column.name)
        if column.kind == "numeric":
            cells[column.name], _ = read_quantities(series, column.name, column.unit)
            continue
        # A column that mixes numbers with words was made text, and its numbers must still match.
        was_mixed = given.dtype == series.dtype == object and series is not given
        found = _read_levels(series, column, missing, digits=column.declared or was_mixed)
        cells[column.name] = found.codes
        if len(found.labels) > len(column.levels):
            unseen[column.name] = found.labels[len(column.levels) :]
        if quiet:
            continue
        if refuses and not compares_unseen:
            _require_some_known(found, column)
        if strangers := _strangers(found, column):
            reports.append(f"{listing(strangers, 4)} in column {column.name!r}")

    if reports:
        treatment = "" if compares_unseen else ", and taken as missing"
        warn(f"Levels not seen in fitting{treatment}: {'; '.join(reports)}.")
    gaps = {name: gaps_in(cells[name]) for name in cells} if missing in ("drop", "raise") else {}
    return Cells(frame.index, cells, rows_kept(frame.index, gaps, missing), unseen)


def _as_rows(data: Any, columns: Sequence[Column]) -> pd.DataFrame:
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


def _read_levels(series: pd.Series, column: Column, missing: Missing, *, digits: bool) -> Labelled:
    """Code by the fitted levels, followed by any labels that are not among them."""
    found = read_labels(series)
    is_text = not isinstance(series.dtype, pd.CategoricalDtype)
    if column.shown and not is_text:  # both are Categoricals, in which spelling matters
        code_of = {level: code for code, level in enumerate(column.levels)}
        codes = [code_of.get(label, UNKNOWN) for label in found.labels]
    else:
        codes = match_levels(found.labels, column.levels, digits=digits)
    strays = [label for label, code in zip(found.labels, codes, strict=True) if code == UNKNOWN]
    if strays and column.declared:
        raise refuse_undeclared(column.name, sorted_labels(strays), list(column.levels))
    if strays and _differ_in_type(strays, column) and max(codes) < 0:
        raise _refuse_all_unknown(column, strays)

    extra: dict[Any, int] = {}
    for place, label in enumerate(found.labels):
        if codes[place] == UNKNOWN:
            label = tidy(label) if is_text and isinstance(label, str) else label
            codes[place] = len(column.levels) + extra.setdefault(label, len(extra))
    found = found.recoded(codes, [*column.levels, *extra])

    if missing == "level" and column.kind == "nominal" and found.counts[-1]:
        labels = found.labels if None in found.labels else [*found.labels, None]
        counts = np.append(found.counts[:-1], np.zeros(len(labels) - len(found.labels) + 1))
        counts[labels.index(None)] = found.counts[-1]
        return Labelled(
            np.where(found.codes == GAP, labels.index(None), found.codes), labels, counts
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
