"""New tables made from the fitted one: samples of its rows, and copies with shuffled columns."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Ints
from mixdist.encoding.bins import BinEncoder
from mixdist.encoding.encoder import Encoder
from mixdist.encoding.numeric import NumericEncoder
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.fitting.problem import Problem
from mixdist.table.cells import Cells, is_missing
from mixdist.table.columns import recounted
from mixdist.table.schema import Schema
from mixdist.table.table import Table
from mixdist.table.weights import RowWeights

_LARGE = 200_000  # distinct rows, past which finding them again would cost more than a summary


class Sampler:
    """Draws simple random samples of a table's rows, whatever their order, repeats included."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @classmethod
    def of(cls, problem: Problem) -> "Sampler":
        """The sampler of a problem's table. A large one reuses the distinct rows where it can."""
        table, encoders = problem.table, problem.encoder.columns
        sampler = cls(table)
        is_binned = any(isinstance(each, BinEncoder) and each.merges for each in encoders)
        if len(problem) > _LARGE and not is_binned and not table.weights.is_weighted:
            sampler._distinct = problem.firsts, problem.weights.cumsum().astype(np.int64)
        return sampler

    @cached_property
    def _distinct(self) -> tuple[Ints, Ints]:
        """The first of each distinct row, sampling weight included, and the running count."""
        table = self.table
        rows = Encoder.of(table.schema.used, NumericEncoder).encode(table.cells)
        has_values = rows.filled()
        if table.weights.is_weighted:
            rows = replace(rows, values=np.vstack([rows.values, table.weights.sampling()]))
        firsts, numbers = distinct_rows(rows)
        freq = np.bincount(numbers, table.weights.freq * has_values)
        return firsts, freq.cumsum().astype(np.int64)

    @property
    def n_rows(self) -> int:
        """How many rows there are to draw from."""
        return int(self._distinct[1][-1])

    def draw(self, size: int, rng: np.random.Generator) -> tuple[Table, Ints]:
        """All rows, or `size` of them, as a table, and their positions in the fitted one."""
        firsts, running = self._distinct
        drawn = np.arange(min(size, self.n_rows))
        if self.n_rows > size:
            drawn = np.sort(rng.choice(self.n_rows, size, replace=False))
        positions = firsts[running.searchsorted(drawn, "right")]
        return rows_of(self.table, positions), positions


def rows_of(table: Table, positions: Ints) -> Table:
    """A table of these rows, each once and with its sampling weight, counted afresh."""
    cells = {c.name: table.cells.columns[c.name][positions] for c in table.schema.used}
    weights = RowWeights.of(table.weights.sampling(positions), np.ones(len(positions)))
    return table_of(table.schema, table.column_weights, cells, weights)


def shuffled(table: Table, rng: np.random.Generator) -> Table:
    """A copy with each column permuted on its own. Missing values stay where they are.

    Under sampling weights the values are drawn by weight, so that the columns keep their shares.
    """
    cells = {}
    for column in table.schema.used:
        values = cells[column.name] = table.cells.columns[column.name].copy()
        present = ~is_missing(values)
        chosen = values[present]
        if table.weights.is_weighted:
            running = table.weights.total[present].cumsum()
            points = (np.arange(len(chosen)) + rng.random()) * running[-1] / len(chosen)
            chosen = chosen[running[:-1].searchsorted(points)]
        values[present] = rng.permutation(chosen)
    weights = RowWeights.of(table.weights.total, np.ones(len(table.weights)))
    return table_of(table.schema, table.column_weights, cells, weights)


def as_levels(table: Table, bins: int) -> tuple[Encoder, Rows]:
    """The columns that vary, with numeric ones cut by rank: an encoding that favours no measure."""
    columns = [column for column in table.schema.used if column.varies]
    encoder = Encoder.of(columns, lambda column: BinEncoder.of(table, column, bins))
    return encoder, encoder.encode(table.cells)


def table_of(
    fitted: Schema,
    column_weights: Mapping[Hashable, float],
    cells: Mapping[Hashable, Any],
    weights: RowWeights,
) -> Table:
    """A table of cells that are coded under a fitted schema, with its levels counted afresh."""
    columns = [recounted(column, cells[column.name], weights.total) for column in fitted.used]
    schema = replace(fitted.recounted(columns), missing="skip")
    rows = Cells(pd.RangeIndex(len(weights)), cells, weights.freq > 0)
    return Table(schema, rows, weights, int(weights.freq.sum()), column_weights)
