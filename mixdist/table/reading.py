"""Read a DataFrame, with the formula and keywords that the public calls share, into a Table."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, TypedDict, get_args

import numpy as np
import pandas as pd

from mixdist.arrays import Bools, Floats
from mixdist.errors import MixdistError, check_choice
from mixdist.limits import MAX_COLUMNS
from mixdist.table.auxiliary import auxiliary_columns, leak_notes
from mixdist.table.cells import Cells, rows_empty, rows_kept, rows_lost, with_blank_rows_missing
from mixdist.table.columns import Draft, read_column, recounted, without_absent_levels
from mixdist.table.drafting import read_in_memory, reading_work
from mixdist.table.formula import parse_formula
from mixdist.table.frames import as_frame
from mixdist.table.missing_values import MissingValues
from mixdist.table.new_rows import read_own_rows
from mixdist.table.recognizers.identifiers import metadata_columns
from mixdist.table.recognizers.misread import refuse_misread
from mixdist.table.roles import Names, Ordinals, Role, assign_roles, find_written
from mixdist.table.schema import METADATA, WEIGHTLESS, Column, Missing, Schema
from mixdist.table.selection import reading_notes, refuse_rowless, refuse_weightless, select_columns
from mixdist.table.table import Excluded, Table
from mixdist.table.variable_labels import labelled, read_variable_labels
from mixdist.table.weights import RowWeights, counted_rows, read_column_weights, weighted_rows
from mixdist.workers import Workers

_COPY_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


class TableKeywords(TypedDict, total=False):
    """The keywords that describe a table, and how to work on it. See `mixdist.fit`."""

    ordinal: Ordinals | None
    nominal: Names | None
    numeric: Names | None
    weights: Any
    freq_weights: Any
    column_weights: Mapping[Any, float] | None
    missing: Missing
    missing_values: Any
    multi: Names | Mapping[Any, str | None] | None
    variable_labels: Mapping[Any, str] | None
    n_jobs: int | None
    progress: bool | None


def read_table(
    data: Any,
    formula: str | None,
    keywords: TableKeywords,
    truth: Any,
    workers: Workers,
    *,
    keeps_constant: bool,
) -> Table:
    """Check and encode a table as the formula and keywords describe it."""
    whole = as_frame(data)
    if not len(whole):
        raise MixdistError("The table has no rows.")
    refuse_misread(whole)
    missing = read_missing(keywords)
    missing_values = MissingValues.read(whole, keywords.get("missing_values"))
    roles, auxiliary = read_roles(whole, formula, keywords, truth, missing_values)
    # Rows of weight 0 are removed first, so that they have no influence on how anything is read.
    frame, takes_part, sampling, frequencies = weighted_rows(
        whole, auxiliary.get("weights"), auxiliary.get("freq_weights")
    )
    if not takes_part.any():
        raise refuse_weightless()
    counts = None if frequencies is None else np.nan_to_num(frequencies)
    drafts = read_in_memory(frame, roles, counts, missing, workers)
    schema, used = select_columns(drafts, missing, keeps_constant=keeps_constant)
    labels = read_variable_labels(data, whole, keywords.get("variable_labels"))
    schema = labelled(schema, labels)

    codes = with_blank_rows_missing({each.column.name: each.cells for each in used}, schema.used)
    cells = Cells(frame.index.copy(), codes, rows_kept(codes, len(frame), missing))
    empty = rows_empty(cells)
    freq = counted_rows(frame.index, cells.kept & ~empty, sampling, frequencies)
    if not freq.any():
        raise refuse_rowless(missing)
    lost = rows_lost(cells, empty, frequencies)
    if not freq.all():
        rows = np.flatnonzero(freq)
        takes_part[takes_part] = freq > 0
        cells, freq = cells.take(rows), freq[rows]
        sampling = None if sampling is None else sampling[rows]
    weights = RowWeights.of(sampling, freq)
    if len(freq) < len(frame) or weights.is_weighted:
        schema, cells = _recounted(schema, cells, weights.total, workers)

    excluded, private = _excluded(whole, takes_part, schema), whole.copy(deep=not _COPY_ON_WRITE)
    n_rows, by_column = int(freq.sum()), column_weights_of(drafts)
    table = Table(schema, cells, weights, n_rows, by_column, excluded=excluded, frame=private)
    table = replace(table, missing_values=missing_values, variable_labels=labels)

    def read_kept(role: Role) -> Draft:
        return read_column(table.taking_part(whole[role.name]), role, freq)

    notes = reading_notes(table, drafts, lost, read_kept, has_weights="weights" in auxiliary)
    notes += leak_notes(table, auxiliary)
    classes = table.auxiliary(auxiliary["truth"], "truth").copy() if "truth" in auxiliary else None
    return replace(table, truth=classes, notes=tuple(notes))


def read_missing(keywords: TableKeywords) -> Missing:
    """The rule for missing values."""
    missing = keywords.get("missing", "skip")
    check_choice("missing", missing, get_args(Missing))
    return missing


def read_roles(
    frame: pd.DataFrame,
    text: str | None,
    keywords: TableKeywords,
    truth: Any,
    missing_values: MissingValues,
) -> tuple[list[Role], dict[str, Any]]:
    """The role of each selected column, and the auxiliary arguments (weights, truth) by keyword."""
    formula = None if text is None else parse_formula(text)
    if formula and formula.truth is not None:
        if truth is not None:
            raise MixdistError("Both truth= and the formula give the known classes. Keep one.")
        truth = find_written(frame, formula.truth, formula)
    given = {name: keywords.get(name) for name in ("weights", "freq_weights")} | {"truth": truth}
    auxiliary = {argument: value for argument, value in given.items() if value is not None}
    declared: Any = {kind: keywords.get(kind) for kind in ("ordinal", "nominal", "numeric")}
    roles = assign_roles(
        frame, formula, declared, keywords.get("multi"), auxiliary_columns(frame, auxiliary)
    )
    if len(roles) > MAX_COLUMNS:
        raise MixdistError(
            f"The table has {len(roles):,} columns, and the limit is {MAX_COLUMNS:,}. Select fewer."
        )
    weights = read_column_weights(frame, keywords.get("column_weights"))
    metadata = metadata_columns(list(frame.columns))

    def completed(role: Role) -> Role:
        weight, codes = weights.get(role.name, 1.0), missing_values.of(role.name)
        left_out = METADATA if role.name in metadata and not role.named else ""
        return replace(
            role, weight=weight, missing_values=codes, left_out=left_out if weight else WEIGHTLESS
        )

    return list(map(completed, roles)), auxiliary


def column_weights_of(drafts: list[Draft]) -> dict[Hashable, float]:
    """The weights of the columns that have one other than 1."""
    return {draft.column.name: draft.role.weight for draft in drafts if draft.role.weight != 1}


def _recounted(
    schema: Schema, cells: Cells, weights: Floats, workers: Workers
) -> tuple[Schema, Cells]:
    """The schema and the cells with counts, ranges and levels taken from these weighted rows."""

    def recount(column: Column) -> tuple[Column, Any]:
        own = cells.columns[column.name]
        return without_absent_levels(recounted(column, own, weights), own)

    found = workers.map(recount, schema.used, work=reading_work(len(weights), len(schema.used)))
    schema = schema.recounted(column for column, _ in found)
    codes = {column.name: own for column, own in found if column.name in schema.columns}
    return schema, replace(cells, columns=codes)


def _excluded(whole: pd.DataFrame, takes_part: Bools, schema: Schema) -> Excluded | None:
    if takes_part.all():
        return None
    cells = read_own_rows(whole[~takes_part], schema.used, schema.missing, lenient=True)
    return Excluded(whole.index.copy(), takes_part, cells)
