"""Read a Dask DataFrame into a Table whose counts are whole and whose cells are a sample."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.distributed.backend import DaskBackend, PartReader, refuse_scale, total_over
from mixdist.distributed.columns import read_drafts
from mixdist.errors import MixdistError
from mixdist.stats.sample_sizes import DASK_ROWS
from mixdist.table.alignment import names_column
from mixdist.table.cells import Cells
from mixdist.table.columns import Draft, without_absent_levels
from mixdist.table.distribution import Distribution, distribution_of, quantile_sketch
from mixdist.table.labels import count_codes
from mixdist.table.missing_values import MissingValues
from mixdist.table.reading import TableKeywords, column_weights_of, read_missing, read_roles
from mixdist.table.recognizers.misread import refuse_misread
from mixdist.table.roles import Role, find_column
from mixdist.table.schema import Column
from mixdist.table.selection import reading_notes, refuse_rowless, select_columns
from mixdist.table.table import Table
from mixdist.table.variable_labels import labelled, read_variable_labels
from mixdist.table.weights import RowWeights, exact_grid, rescaled


def read_dask(
    frame: Any, formula: str | None, keywords: TableKeywords, truth: Any, *, keeps_constant: bool
) -> Table:
    """The table of a Dask DataFrame. One pass finds the schema, and one the counts and a sample."""
    missing, header = read_missing(keywords), pd.DataFrame(columns=frame.columns)
    top = frame.partitions[0].map_partitions(pd.DataFrame.head, 50, meta=frame._meta)
    refuse_misread(top.compute())
    for argument in ("weights", "freq_weights"):
        column_name(header, keywords.get(argument), argument)
    column_name(header, truth, "truth")
    missing_values = MissingValues.read(header, keywords.get("missing_values"))
    roles, auxiliary = read_roles(header, formula, keywords, truth, missing_values)
    weights, freq_weights = auxiliary.get("weights"), auxiliary.get("freq_weights")
    drafts = read_drafts(frame, roles, weights, freq_weights, missing)
    schema, _ = select_columns(drafts, missing, keeps_constant=keeps_constant)
    labels = read_variable_labels(frame, header, keywords.get("variable_labels"))
    schema = labelled(schema, labels)

    reader = PartReader(schema, weights, freq_weights)
    survey = total_over(frame[reader.needs()], partial(_survey, reader), numbered=True)
    counts, (rows, total, empty, dropped), sample = survey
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
    cells = {name: own for name, own in cells.items() if name in schema.columns}
    reader = replace(reader, schema=schema, scale=scale)
    table = Table(
        schema,
        Cells(pd.RangeIndex(len(sample.keys)), cells, sample.freq > 0),
        _standing_for(rows, sample, scale),
        int(rows),
        column_weights_of(drafts),
        frame=frame,
        missing_values=missing_values,
        variable_labels=labels,
        backend=DaskBackend(frame, reader, auxiliary.get("truth")),
        distributions=distributions,
    )

    def read_kept(role: Role) -> Draft:
        kept = frame.map_partitions(partial(_taking_part, reader), meta=frame._meta)
        return read_drafts(kept, [role], weights, freq_weights)[0]

    notes = reading_notes(
        table, drafts, (empty, dropped), read_kept, has_weights=weights is not None
    )
    return replace(table, notes=tuple(notes))


def read_dask_auxiliary(backend: DaskBackend, roles: list[Role]) -> list[Column]:
    """The schema of columns that took no part, without identifiers and empty columns."""
    weights = backend.reader.weights, backend.reader.freq_weights
    drafts = read_drafts(backend.frame, roles, *weights) if roles else []
    return [draft.column for draft in drafts if not draft.left_out]


def column_name(frame: Any, given: Any, argument: str) -> Hashable | None:
    """The column that an argument names. On Dask, nothing else can be aligned with the rows."""
    if given is not None and (not names_column(given) or hasattr(given, "dask")):
        raise MixdistError(f"On Dask, {argument} must be the name of a column. Assign it first.")
    header = pd.DataFrame(columns=frame.columns)
    return None if given is None else find_column(header, given, f"{argument}=")


@dataclass(frozen=True, eq=False)
class _QuantileSketch:
    """A numeric column's quantiles with their weights. The sum of two is of bounded size too."""

    values: Floats
    weights: Floats

    @classmethod
    def of(cls, distribution: Distribution) -> "_QuantileSketch":
        return cls(*quantile_sketch(*distribution))

    def __add__(self, other: "_QuantileSketch") -> "_QuantileSketch":
        both = np.append(self.values, other.values), np.append(self.weights, other.weights)
        return _QuantileSketch.of(distribution_of(*both))


@dataclass(frozen=True, eq=False)
class _Sample:
    """A simple random sample that adds up over parts: the rows with the least random `keys`."""

    keys: Floats
    weights: Floats
    freq: Floats
    columns: list[Any]

    @classmethod
    def of(cls, keys: Floats, *by_row: Any) -> "_Sample":
        size = min(DASK_ROWS, int(np.isfinite(keys).sum()))
        rows = np.sort(keys.argpartition(size - 1)[:size]) if size else np.zeros(0, dtype=int)
        weights, freq, *columns = (each[rows] for each in by_row)
        return cls(keys[rows], weights, freq, columns)

    def __add__(self, other: "_Sample") -> "_Sample":
        mine, theirs = ([s.keys, s.weights, s.freq, *s.columns] for s in (self, other))
        return _Sample.of(*map(np.append, mine, theirs))


def _survey(reader: PartReader, frame: pd.DataFrame, number: int) -> tuple[Any, ...] | None:
    """Each column's counts; the rows, their weight, the empty and the dropped; and a sample."""
    if (part := reader(frame)) is None:
        return None
    total, freq = part.weights.total, part.weights.freq
    own = [part.cells.columns[column.name] for column in reader.schema.used]
    counts = map(partial(_counts, None if part.weights.is_unit else total), reader.schema.used, own)
    keys = np.where(freq > 0, np.random.default_rng(number).random(len(freq)), np.inf)
    totals = freq.sum(), total.sum(), part.empty, part.dropped
    return tuple(counts), totals, _Sample.of(keys, total, freq, *own)


def _taking_part(reader: PartReader, frame: pd.DataFrame) -> pd.DataFrame:
    part = reader(frame)
    return frame.iloc[:0] if part is None else part.frame[part.weights.freq > 0]


def _counts(weights: Floats | None, column: Column, cells: Any) -> Floats | _QuantileSketch:
    if column.kind == "numeric":
        return _QuantileSketch.of(distribution_of(cells, weights))
    return count_codes(cells, len(column.levels), weights)[: len(column.levels)]


def _standing_for(rows: float, sample: _Sample, scale: float) -> RowWeights:
    """The sample's weights, raised to add up to `rows`, on a grid on which their sums are exact."""
    own = rescaled(sample.weights / sample.freq, sample.freq) * (rows / sample.freq.sum())
    grid = exact_grid(rows)
    total = sample.freq * np.maximum(np.round(own / grid), 1) * grid
    is_even = np.allclose(sample.weights * scale, sample.freq, rtol=1e-12, atol=0)
    return RowWeights(total, sample.freq, is_weighted=not is_even)
