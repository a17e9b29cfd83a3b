"""Small tables drawn from the fitted one, and the same method run on them again."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.definition import ConfiguredAlgorithm
from mixdist.algorithms.fit import Fit
from mixdist.algorithms.method import Method
from mixdist.algorithms.problem import Problem
from mixdist.arrays import Floats, Ints
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.measures.view import BinnedView, LevelView, NumericView, View
from mixdist.table.cells import Cells, gaps_in
from mixdist.table.columns import recounted
from mixdist.table.labels import GAP
from mixdist.table.schema import Schema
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
        has_values = rows.filled()
        if table.is_weighted:
            own = table.weights / table.copies
            rows = Rows(rows.codes, rows.sizes, np.vstack([rows.values, own]))
        firsts, numbers = distinct_rows(rows)
        copies = np.bincount(numbers, table.copies * has_values)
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
    """Each column's values in an order of their own. Gaps stay where they are.

    Under sampling weights the values are drawn by weight, so that the columns keep their shares.
    """
    cells = {}
    for column in table.schema.used:
        values = cells[column.name] = table.cells.columns[column.name].copy()
        present = ~gaps_in(values)
        chosen = values[present]
        if table.is_weighted:
            running = table.weights[present].cumsum()
            points = (np.arange(len(chosen)) + rng.random()) * running[-1] / len(chosen)
            chosen = chosen[running[:-1].searchsorted(points)]
        values[present] = rng.permutation(chosen)
    return _counted(table.schema, table.column_weights, cells, table.weights)


def as_levels(table: Table, bins: int) -> tuple[View, Rows]:
    """The columns that count, with numeric ones cut by rank: a view that favours no measure."""
    view = View(
        [
            BinnedView.of(table, column, bins) if column.kind == "numeric" else LevelView.of(column)
            for column in table.schema.used
            if column.varies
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
        return cls.like(fit.problem, fit.algorithm, fit.k, most_starts)

    @classmethod
    def like(
        cls, problem: Problem, algorithm: ConfiguredAlgorithm, k: int, most_starts: float = np.inf
    ) -> "Refitter":
        """An algorithm with the measure and the starts of a problem."""
        method = Method(algorithm, problem.measure.method if problem.measure else None)
        return cls(method, k, int(min(problem.n_init, most_starts)))

    def __call__(self, table: Table, seed: int) -> Fit | None:
        """None if this table does not allow it, as when it has too few distinct rows."""
        return next(iter(self.each(table, [self.k], seed, Workers())), None)

    def each(self, table: Table, ks: list[int], seed: int, workers: Workers) -> list[Fit]:
        """A fit for each of these numbers of clusters that the table allows."""
        try:
            problem, algorithm = self.method.prepare(table, self.n_init, workers)
            steps = workers.watch(ks, len(ks), "Numbers of clusters" * (len(ks) > 1))
            return [
                Fit.of(problem, algorithm, k, seed) for k in steps if k <= problem.most_clusters
            ]
        except MixdistError:
            return []


def table_of(
    schema: Schema,
    column_weights: Mapping[Hashable, float],
    cells: Cells,
    sampling: Floats,
    copies: Floats,
) -> Table:
    """New rows as a table of their own. An unseen level is a gap."""
    known = {}
    for column in schema.used:
        own = cells.columns[column.name]
        known[column.name] = (
            own if column.kind == "numeric" else np.where(own < len(column.levels), own, GAP)
        )
    return _counted(schema, column_weights, known, sampling, copies)


def _counted(
    fitted: Schema,
    column_weights: Mapping[Hashable, float],
    cells: dict[Hashable, Any],
    sampling: Floats,
    copies: Floats | None = None,
) -> Table:
    copies = np.ones(len(sampling)) if copies is None else copies
    own = rescaled(sampling, copies)
    columns = [recounted(column, cells[column.name], own * copies) for column in fitted.used]
    schema = replace(fitted.recounted(columns), missing="skip")
    small = Cells(pd.RangeIndex(len(copies)), cells, copies > 0)
    return Table(schema, small, own * copies, copies, bool((own != 1).any()), column_weights)
