"""Small tables drawn from the fitted one, and the same method run on them again."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.fit import Fit
from mixdist.algorithms.method import Method
from mixdist.algorithms.problem import Problem
from mixdist.arrays import Floats, Ints
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.measures.counts import divide
from mixdist.measures.view import BinnedView, LevelView, NumericView, View
from mixdist.table.cells import Cells, gaps_in
from mixdist.table.labels import GAP, count_codes
from mixdist.table.schema import Column, Schema
from mixdist.table.table import Table
from mixdist.table.weights import rescaled
from mixdist.workers import Workers

_LARGE = 200_000


class Sampler:
    """Draws rows whatever their order in the table, and counts `freq_weights` as repeats."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @classmethod
    def of(cls, problem: Problem) -> "Sampler":
        """A large problem's own distinct rows serve, if it merged only rows that are the same."""
        table, views = problem.table, problem.view.columns
        sampler, is_binned = cls(table), any(isinstance(v, BinnedView) and v.merges for v in views)
        if len(problem) > _LARGE and not is_binned and (table.weights == table.copies).all():
            sampler._distinct = problem.firsts, problem.weights.cumsum().astype(np.int64)
        return sampler

    @cached_property
    def _distinct(self) -> tuple[Ints, Ints]:
        """The first of each distinct row, sampling weight included, and the running count."""
        table = self.table
        views = [
            NumericView(column, low=0.0, span=1.0)
            if column.kind == "numeric"
            else LevelView.of(column)
            for column in table.schema.used
        ]
        rows = View(views).encode(table.cells)
        teaches = rows.filled() & (table.weights > 0)
        if (table.weights != table.copies).any():
            own = divide(table.weights, table.copies)
            rows = Rows(rows.codes, rows.sizes, np.vstack([rows.values, own]))
        firsts, numbers = distinct_rows(rows)
        copies = np.bincount(numbers, table.copies * teaches)
        return firsts, copies.cumsum().astype(np.int64)

    @property
    def rows(self) -> int:
        """How many rows there are to draw from."""
        return int(self._distinct[1][-1])

    def draw(self, size: int, rng: np.random.Generator) -> tuple[Table, Ints]:
        """All rows, or `size` of them, as a table, and their positions in the fitted one."""
        firsts, running = self._distinct
        drawn = np.arange(min(size, self.rows))
        if self.rows > size:
            drawn = np.sort(rng.choice(self.rows, size, replace=False))
        positions = firsts[running.searchsorted(drawn, "right")]
        return rows_of(self.table, positions), positions


def rows_of(table: Table, positions: Ints) -> Table:
    """A table of one copy of each of these rows, counted afresh."""
    cells = {
        column.name: table.cells.columns[column.name][positions] for column in table.schema.used
    }
    return _counted(
        table.schema,
        table.column_weights,
        cells,
        table.weights[positions] / table.copies[positions],
    )


def shuffled(table: Table, rng: np.random.Generator) -> Table:
    """Each column's values in an order of their own. Gaps stay where they are."""
    cells = {}
    for column in table.schema.used:
        values = cells[column.name] = table.cells.columns[column.name].copy()
        present = ~gaps_in(values)
        values[present] = rng.permutation(values[present])
    return _counted(table.schema, table.column_weights, cells, table.weights)


def as_levels(table: Table, bins: int) -> tuple[View, Rows]:
    """The columns that count, with numeric ones cut by rank: a view that favours no measure."""
    view = View(
        [
            BinnedView.of(table, column, bins) if column.kind == "numeric" else LevelView.of(column)
            for column in table.schema.used
            if column.varies and table.column_weight(column.name)
        ]
    )
    return view, view.encode(table.cells)


@dataclass(frozen=True)
class Refitter:
    """Learns the measure and clusters again, as a fit did."""

    method: Method
    k: int
    n_init: int

    @classmethod
    def of(cls, fit: Fit, most_starts: float = np.inf) -> "Refitter":
        """The method of a fit, perhaps with fewer starts."""
        measure = fit.problem.measure
        method = Method(fit.algorithm, measure.method if measure else None)
        return cls(method, fit.k, int(min(fit.problem.n_init, most_starts)))

    def __call__(self, table: Table, seed: int) -> Fit | None:
        """None if this table does not allow it, as when it has too few distinct rows."""
        try:
            problem, algorithm = self.method.prepare(table, self.n_init, Workers())
            return (
                Fit.of(problem, algorithm, self.k, seed)
                if problem.most_clusters >= self.k
                else None
            )
        except MixdistError:
            return None


def table_of(schema: Schema, cells: Cells) -> Table:
    """New rows as a table of their own. An unseen level is a gap."""
    known = {}
    for column in schema.used:
        own = cells.columns[column.name]
        known[column.name] = (
            own if column.kind == "numeric" else np.where(own < len(column.levels), own, GAP)
        )
    return _counted(schema, {}, known, np.ones(len(cells.index)))


def _counted(
    fitted: Schema,
    column_weights: Mapping[Hashable, float],
    cells: dict[Hashable, Any],
    own_weights: Floats,
) -> Table:
    copies = np.ones(len(own_weights))
    weights = rescaled(own_weights, copies)

    def recounted(column: Column) -> Column:
        values = cells[column.name]
        if column.kind == "numeric":
            return replace(
                column, low=float(np.fmin.reduce(values)), high=float(np.fmax.reduce(values))
            )
        return replace(column, counts=count_codes(values, len(column.levels), weights)[:-1])

    columns = {column.name: recounted(column) for column in fitted.used}
    empty = {name: "no values" for name, column in columns.items() if column.is_empty}
    schema = Schema({**fitted.columns, **columns}, {**fitted.left_out, **empty}, "skip")
    small = Cells(pd.RangeIndex(len(copies)), cells, copies > 0)
    is_plain = bool((weights == 1).all())
    return Table(schema, small, weights, copies, is_plain, column_weights, None, ())
