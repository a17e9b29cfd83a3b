"""Read a Dask DataFrame into a Table whose counts are whole and whose cells are a sample."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.distributed.parts import Parts, Replay
from mixdist.distributed.summaries import read_drafts
from mixdist.errors import MixdistError, check_choice
from mixdist.table.cells import Cells
from mixdist.table.columns import with_gap_level
from mixdist.table.distribution import distribution_of, thinned
from mixdist.table.labels import count_codes
from mixdist.table.reading import (
    TableKeywords,
    left_out_notes,
    no_column_left,
    read_roles,
    refuse_weightless,
)
from mixdist.table.roles import find_column
from mixdist.table.schema import Column, Missing, Schema
from mixdist.table.table import Table
from mixdist.table.weights import names_column, read_column_weights

SAMPLED_ROWS = 20_000


def read_parts(frame: Any, formula: str | None, keywords: TableKeywords, truth: Any) -> Table:
    """Two passes: one for the schema, and one for weighted counts and the sample."""
    missing = keywords.get("missing", "skip")
    check_choice("missing", missing, get_args(Missing))
    header = pd.DataFrame(columns=frame.columns)
    for argument in ("weights", "freq_weights"):
        column_name(header, keywords.get(argument), argument)
    column_name(header, truth, "truth")
    roles, beside = read_roles(header, formula, keywords, truth)
    weights, freq_weights = beside.get("weights"), beside.get("freq_weights")

    drafts = read_drafts(frame, roles, weights, freq_weights)
    left_out = {draft.column.name: draft.left_out for draft in drafts if draft.left_out}
    if len(left_out) == len(drafts):
        raise no_column_left(left_out)
    if missing == "level":
        drafts = [draft if draft.left_out else with_gap_level(draft) for draft in drafts]
    schema = Schema({draft.column.name: draft.column for draft in drafts}, left_out, missing)
    parts = Parts(frame, Replay(schema, weights, freq_weights), beside.get("truth"))

    size = -(-4 * SAMPLED_ROWS // frame.npartitions)
    counts, rows, total, samples = parts.total_beside(
        partial(_survey, schema.used, max(size, 50)), []
    )
    if not rows:
        raise refuse_weightless()
    scale = rows / total
    schema, distributions = _counted(schema, counts, scale)
    cells, sampled_weights, copies = _joined(samples, schema.used, scale)

    notes = left_out_notes(left_out) + [note for draft in drafts for note in draft.notes]
    return Table(
        schema,
        cells,
        sampled_weights,
        copies,
        bool((sampled_weights == 1).all()),
        read_column_weights(header, keywords.get("column_weights")),
        None,
        tuple(notes),
        parts=replace(parts, replay=Replay(schema, weights, freq_weights, scale)),
        distributions=distributions,
    )


def column_name(header: pd.DataFrame, given: Any, argument: str) -> Hashable | None:
    """On Dask nothing can be aligned with the table, so whatever goes with its rows is in it."""
    if given is not None and (not names_column(given) or hasattr(given, "dask")):
        raise MixdistError(f"On Dask, {argument} must be the name of a column. Assign it first.")
    return None if given is None else find_column(header, given, f"{argument}=")


@dataclass(frozen=True, eq=False)
class _Outline:
    """A numeric column's quantiles with their weights. Adding outlines keeps them short."""

    values: Floats
    weights: Floats

    def __add__(self, other: "_Outline") -> "_Outline":
        both = np.append(self.values, other.values), np.append(self.weights, other.weights)
        return _Outline(*thinned(*distribution_of(*both)))


def _survey(
    columns: list[Column], size: int, cells: Cells, weights: Floats, copies: Floats, _: object
) -> tuple[Any, ...]:
    counts: list[Any] = []
    is_plain = (weights == 1).all()
    for column in columns:
        own = cells.columns[column.name]
        if column.kind == "numeric":
            counts.append(_Outline(*thinned(*distribution_of(own, None if is_plain else weights))))
        else:
            counts.append(count_codes(own, len(column.levels), weights)[: len(column.levels)])

    rows = np.flatnonzero(copies)
    if len(rows) > size:
        rows = np.sort(np.random.default_rng(len(rows)).choice(rows, size, replace=False))
    standing = copies.sum() / (copies[rows].sum() or 1)
    sample = cells.take(rows), weights[rows] * standing, copies[rows] * standing
    return tuple(counts), copies.sum(), weights.sum(), [sample]


def _counted(
    schema: Schema, counts: tuple[Any, ...], scale: float
) -> tuple[Schema, dict[Hashable, tuple[Floats, Floats]]]:
    columns, distributions = dict(schema.columns), {}
    for column, found in zip(schema.used, counts, strict=True):
        if column.kind != "numeric":
            columns[column.name] = replace(column, counts=found * scale)
            continue
        values, weights = found.values, found.weights
        distributions[column.name] = values, weights * scale
        low, high = values[[0, -1]] if len(values) else (np.nan, np.nan)
        columns[column.name] = replace(column, low=float(low), high=float(high))
    return replace(schema, columns=columns), distributions


def _joined(
    samples: list[tuple[Cells, Floats, Floats]], columns: list[Column], scale: float
) -> tuple[Cells, Floats, Floats]:
    """At most SAMPLED_ROWS rows, with whole numbers of copies that sum to the table's rows."""
    weights, copies = (np.concatenate([sample[part] for sample in samples]) for part in (1, 2))
    own, rows = weights / copies * scale, np.arange(len(copies))
    running = np.round(copies.cumsum())
    if len(rows) > SAMPLED_ROWS:
        points = (np.arange(SAMPLED_ROWS) + 0.5) * running[-1] / SAMPLED_ROWS
        rows, hits = np.unique(running.searchsorted(points), return_counts=True)
        running = np.round(hits.cumsum() * running[-1] / SAMPLED_ROWS)
    copies = np.diff(running, prepend=0)
    cells = {
        column.name: np.concatenate([sample[0].columns[column.name] for sample in samples])[rows]
        for column in columns
    }
    # On a grid, as in memory, so that a row taken out of a count leaves no residue.
    grid = 2.0 ** (np.ceil(np.log2(running[-1])) - 48)
    weights = copies * np.maximum(np.round(own[rows] / grid), 1) * grid
    return Cells(pd.RangeIndex(len(rows)), cells, copies > 0), weights, copies
