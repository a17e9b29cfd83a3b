"""Read a Dask DataFrame into a Table whose counts are whole and whose cells are a sample."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.distributed.parts import Parts, Replay, refuse_scale, total_over
from mixdist.distributed.summaries import read_drafts
from mixdist.errors import MixdistError
from mixdist.table.cells import Cells
from mixdist.table.columns import Draft, without_absent_levels
from mixdist.table.distribution import Distribution, distribution_of, thinned
from mixdist.table.labels import count_codes
from mixdist.table.misread import refuse_misread
from mixdist.table.reading import TableKeywords, column_weights_of, read_missing, read_roles
from mixdist.table.roles import find_column
from mixdist.table.schema import Column
from mixdist.table.selection import reading_notes, refuse_rowless, select_columns
from mixdist.table.table import Table
from mixdist.table.weights import exact_grid, names_column, rescaled

SAMPLED_ROWS = 20_000


def read_parts(
    frame: Any, formula: str | None, keywords: TableKeywords, truth: Any, *, keeps_constant: bool
) -> Table:
    """Two passes: one for the schema, and one for weighted counts and the sample."""
    missing, header = read_missing(keywords), pd.DataFrame(columns=frame.columns)
    top = frame.partitions[0].map_partitions(pd.DataFrame.head, 50, meta=frame._meta)
    refuse_misread(top.compute())
    for argument in ("weights", "freq_weights"):
        column_name(header, keywords.get(argument), argument)
    column_name(header, truth, "truth")
    roles, beside = read_roles(header, formula, keywords, truth)
    weights, freq_weights = beside.get("weights"), beside.get("freq_weights")
    drafts = read_drafts(frame, roles, weights, freq_weights, missing)
    schema, _ = select_columns(drafts, missing, keeps_constant=keeps_constant)

    replay = Replay(schema, weights, freq_weights)
    counts, (rows, total, empty, dropped), sample = total_over(
        frame[replay.needs()], partial(_survey, replay), numbered=True
    )
    if not rows:
        raise refuse_rowless(missing)
    if total < 1e-100:
        raise refuse_scale()
    scale, columns, cells, distributions = rows / total, [], {}, {}
    for column, found, own in zip(schema.used, counts, sample.columns, strict=True):
        if column.kind == "numeric":
            distributions[column.name] = found.values, found.weights * scale
            column = replace(column, low=float(found.values[0]), high=float(found.values[-1]))
        else:
            column = replace(column, counts=found * scale)
        column, cells[column.name] = without_absent_levels(column, own)
        columns.append(column)
    schema = schema.recounted(columns)
    replay = replace(replay, schema=schema, scale=scale)
    table = Table(
        schema,
        Cells(pd.RangeIndex(len(sample.keys)), cells, sample.copies > 0),
        _standing_for(rows, sample),
        sample.copies,
        not np.allclose(sample.weights * scale, sample.copies, rtol=1e-12, atol=0),
        column_weights_of(roles),
        parts=Parts(frame, replay, beside.get("truth"), int(rows)),
        distributions=distributions,
    )

    def read_kept(name: Hashable) -> Draft:
        kept = frame.map_partitions(partial(_taking_part, replay), meta=frame._meta)
        return read_drafts(kept, [r for r in roles if r.name == name], weights, freq_weights)[0]

    return replace(table, notes=tuple(reading_notes(table, drafts, (empty, dropped), read_kept)))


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

    @classmethod
    def of(cls, distribution: Distribution) -> "_Outline":
        return cls(*thinned(*distribution))

    def __add__(self, other: "_Outline") -> "_Outline":
        both = np.append(self.values, other.values), np.append(self.weights, other.weights)
        return _Outline.of(distribution_of(*both))


@dataclass(frozen=True, eq=False)
class _Sample:
    """The rows with the least random `keys`: a simple random sample, however samples are added."""

    keys: Floats
    weights: Floats
    copies: Floats
    columns: list[Any]

    @classmethod
    def of(cls, keys: Floats, *by_row: Any) -> "_Sample":
        size = min(SAMPLED_ROWS, int(np.isfinite(keys).sum()))
        rows = np.sort(keys.argpartition(size - 1)[:size]) if size else np.zeros(0, dtype=int)
        weights, copies, *columns = (each[rows] for each in by_row)
        return cls(keys[rows], weights, copies, columns)

    def __add__(self, other: "_Sample") -> "_Sample":
        mine, theirs = ([s.keys, s.weights, s.copies, *s.columns] for s in (self, other))
        return _Sample.of(*map(np.append, mine, theirs))


def _survey(replay: Replay, part: pd.DataFrame, number: int) -> tuple[Any, ...] | None:
    """Each column's counts; the rows, their weight, the empty and the dropped; and a sample."""
    if (read := replay(part)) is None:
        return None
    own = [read.cells.columns[column.name] for column in replay.schema.used]
    uneven = None if (read.weights == 1).all() else read.weights
    counts = map(partial(_counts, uneven), replay.schema.used, own)
    keys = np.where(read.copies > 0, np.random.default_rng(number).random(len(read.copies)), np.inf)
    totals = read.copies.sum(), read.weights.sum(), read.empty, read.dropped
    return tuple(counts), totals, _Sample.of(keys, read.weights, read.copies, *own)


def _taking_part(replay: Replay, part: pd.DataFrame) -> pd.DataFrame:
    read = replay(part)
    return part.iloc[:0] if read is None else read.frame[read.copies > 0]


def _counts(weights: Floats | None, column: Column, cells: Any) -> Floats | _Outline:
    if column.kind == "numeric":
        return _Outline.of(distribution_of(cells, weights))
    return count_codes(cells, len(column.levels), weights)[: len(column.levels)]


def _standing_for(rows: float, sample: _Sample) -> Floats:
    """The sample's weights, raised to add up to `rows`, on a grid on which their sums are exact."""
    own = rescaled(sample.weights / sample.copies, sample.copies) * (rows / sample.copies.sum())
    grid = exact_grid(rows)
    return np.asarray(sample.copies * np.maximum(np.round(own / grid), 1) * grid)
