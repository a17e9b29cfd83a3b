"""What an algorithm is given: weighted distinct rows, as the measure sees them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.definition import Algorithm
from mixdist.arrays import Floats, Ints
from mixdist.engine.distance import Distance
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.neighbors import Neighbors, nearest
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.engine.sampling import thin
from mixdist.engine.spread import SpreadPartition
from mixdist.errors import MixdistError
from mixdist.limits import require_time_to_cluster
from mixdist.measures.comparing import require_codable
from mixdist.measures.definition import DEFAULT_BINS, ConfiguredMeasure, Ratio
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.learning import learn_measure
from mixdist.measures.view import BinnedView, ColumnView, LevelView, NumericView, View
from mixdist.table.cells import Cells
from mixdist.table.new_rows import read_new_rows
from mixdist.table.schema import Column
from mixdist.table.table import Table
from mixdist.table.weights import rescaled
from mixdist.workers import Workers


@dataclass(frozen=True, eq=False)
class Problem:
    """The distinct rows of a table, as an algorithm sees them, in a canonical order.

    Attributes
    ----------
    weights : ndarray
        Each distinct row's total weight.
    n_init : int
        The number of starts that the user asked for.
    encoded : Rows
        The distinct rows for the engine, under `view`.
    measure : FittedMeasure or None
        None if the algorithm takes no measure, or left it no column.
    firsts, inverse : ndarray
        Where in the table each distinct row first occurs, and each table row's number among the
        distinct ones, which is -1 if it has no value in these columns.
    memo : dict
        For work that an algorithm can reuse when it is run for another k.
    """

    table: Table
    view: View
    measure: FittedMeasure | None
    encoded: Rows
    weights: Floats
    firsts: Ints
    inverse: Ints
    n_init: int
    workers: Workers
    memo: dict[Any, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls,
        table: Table,
        measure: ConfiguredMeasure | None,
        algorithm: Algorithm,
        n_init: int,
        workers: Workers,
    ) -> "Problem":
        """Fit the measure, and merge the rows that it cannot tell apart."""
        if table.parts and not algorithm.on_dask:
            raise _needs_all_rows(algorithm.name, 'Use "auto", "kms", "kmd" or "lca".')
        weights_columns = any(table.column_weight(c.name) != 1 for c in table.schema.used)
        if weights_columns and not algorithm.column_weights:
            raise MixdistError(
                f"The algorithm {algorithm.name!r} takes no column_weights. Leave them out, or use "
                'an algorithm such as "kms" or "pam".'
            )
        measured = [
            c for c in table.schema.used if c.kind != "numeric" or not algorithm.own_numeric
        ]
        fitted = learn_measure(table, measure, measured, workers) if measure and measured else None
        if measure and not fitted and measure.name != algorithm.measure:
            note = f"The measure {measure.name!r} took no part, as no column is categorical."
            table = table.without({}, note)

        views = {view.column: view for view in fitted.view.columns} if fitted else {}
        if own_view := algorithm.numeric_view:
            numeric = [column for column in table.schema.used if column.kind == "numeric"]
            work = 10 * len(numeric) * len(table.weights)
            own = workers.map(lambda column: own_view(table, column), numeric, work=work)
            views |= {view.column: view for view in own if view}
        view = View([views.get(c) or _own_view(table, c, algorithm) for c in table.schema.used])
        encoded, weights, firsts, inverse = table.shared(
            ("rows", *view.columns), lambda: _merged(table, view, workers)
        )
        if algorithm.gaps_as_levels:
            # A sample may have missed a column's gaps.
            elsewhere = [bool(table.parts and each.column.gaps) for each in view.categorical]
            sizes = np.maximum(encoded.radices, encoded.sizes + np.array(elsewhere, dtype=int))
            encoded = Rows(encoded.codes, sizes, encoded.values)
        return cls(table, view, fitted, encoded, weights, firsts, inverse, n_init, workers)

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The distinct rows in the user's labels and units. A binned column shows its bins."""
        rows = self.view.decode(self.encoded)
        for column in (view.column for view in self.view.numeric):
            rows[column.name] = column.unit.restore(
                self.table.cells.columns[column.name][self.firsts]
            )
        return rows

    @property
    def is_sample(self) -> bool:
        """Whether the table lies in Dask partitions, so that these rows only stand for it."""
        return self.table.parts is not None

    def require_all_rows(self, who: str, remedy: str) -> None:
        """Refuse on Dask."""
        if self.is_sample:
            raise _needs_all_rows(who, remedy)

    def require_time_for(self, k: int, starts: int) -> None:
        """Refuse a search that nobody would wait for."""
        purpose = f"Clustering {len(self):,} distinct rows into {k:,}"
        require_time_to_cluster(starts, len(self) * self.encoded.width, k, purpose)

    def total(self, function: Callable[[Rows, Floats], Any]) -> Any:
        """The sum of a function of rows and weights over the whole table, wherever it lies."""
        if self.table.parts is None:
            return function(self.encoded, self.weights)
        return self.table.parts.total(partial(_on_cells, self.view, self.encoded.sizes, function))

    def partition(self, k: int) -> Partition:
        """An empty partition of the whole table, wherever it lies."""
        if self.is_sample:
            return SpreadPartition(self.encoded, self.weights, k, self.total)
        return Partition(self.encoded, self.weights, k)

    def unmerged(self) -> "Problem":
        """The same problem on the table's own rows, in the table's own order."""
        teaching = np.flatnonzero(self.inverse >= 0)
        inverse = np.where(self.inverse >= 0, (self.inverse >= 0).cumsum() - 1, -1)
        encoded, weights = self.encoded.take(self.inverse[teaching]), self.table.weights[teaching]
        return replace(self, encoded=encoded, weights=weights, firsts=teaching, inverse=inverse)

    def sample(self, size: int, rng: np.random.Generator) -> "Problem":
        """This problem or, if it has more distinct rows, a sample whose weights average 1.

        Rows are drawn half by weight and half evenly, so there are enough whatever the weights.
        """
        if len(self) <= size:
            return self.among(np.arange(len(self)), self.weights) if self.is_sample else self
        importance = self.weights / self.weights.sum() + 1 / len(self)
        rows, weights = thin(self.weights, size, rng, importance)
        return self.among(rows, rescaled(weights, np.ones(len(rows))))

    def among(self, rows: Ints, weights: Floats) -> "Problem":
        """The problem of some distinct rows alone, for an algorithm's inner use."""
        encoded, firsts = self.encoded.take(rows), self.firsts[rows]
        table = replace(self.table, parts=None) if self.is_sample else self.table
        return replace(self, table=table, encoded=encoded, weights=weights, firsts=firsts)

    @cached_property
    def distance(self) -> Distance:
        """The measure's distance, with the mean where two rows share no column."""
        if self.measure is None or self.measure.view.columns != self.view.columns:
            raise MixdistError("An algorithm that treats numeric columns itself has no distance.")
        require_codable(self.measure, self.encoded)
        return self.measure.distance.never_nan(self.encoded, self.weights)

    def distances(self) -> Floats:
        """The square matrix of distances between the distinct rows, if memory allows."""
        distances = self.distance.between(self.encoded, self.encoded, self.workers)
        np.fill_diagonal(distances, 0)
        return distances

    def neighbors(self, n: int) -> Neighbors:
        """Each distinct row's `n` nearest distinct rows, itself included, without a matrix."""
        return nearest(self.distance, self.encoded, self.encoded, n, self.workers)

    @cached_property
    def most_clusters(self) -> int:
        """The number of distinct rows, once levels that the measure confuses are merged."""
        codes = None
        for r, view in enumerate(self.view.categorical):
            term = self.measure.by_name[view.column.name][1] if self.measure else None
            if term is None:
                continue
            table = term.top if isinstance(term, Ratio) else term
            alike = table <= 1e-12 * table.max()
            if np.count_nonzero(alike) > np.count_nonzero(alike.diagonal()):
                np.fill_diagonal(alike, True)
                codes = self.encoded.codes.copy() if codes is None else codes
                codes[r] = np.append(alike.argmax(axis=1), len(table))[codes[r]]
        if codes is None:
            return len(self)
        return len(distinct_rows(Rows(codes, self.encoded.sizes, self.encoded.values))[0])

    def encode(self, data: Any) -> Rows:
        """New rows for the engine."""
        schema = self.table.schema
        rows = self.view.encode(read_new_rows(data, schema.used, schema.missing))
        return Rows(rows.codes, self.encoded.sizes, rows.values)

    def split_measure(self, algorithm: str) -> FittedMeasure:
        """The measure, if it is a sum over columns. Otherwise refuse, naming what works."""
        assert self.measure is not None
        if not self.measure.splits:
            raise MixdistError(
                f"{algorithm} needs a distance that is a sum over columns, and "
                f'{self.measure.method!r} is not. Use it with "pam", "hclust", "mic2mac", or '
                '"kmd" with center="mode", or use a measure such as "udm".'
            )
        return self.measure


def _on_cells(
    view: View, sizes: Ints, function: Callable[[Rows, Floats], Any], cells: Cells, weights: Floats
) -> Any:
    rows = view.encode(cells)
    return function(Rows(rows.codes, sizes, rows.values), weights * rows.filled())


def _needs_all_rows(who: str, remedy: str) -> MixdistError:
    return MixdistError(
        f"{who} needs all rows together, so it cannot run on Dask. {remedy} Or compute a sample."
    )


def _merged(table: Table, view: View, workers: Workers) -> tuple[Rows, Floats, Ints, Ints]:
    rows = view.encode(table.cells, workers)
    teaches = rows.filled()
    if teaches.all():
        firsts, inverse = distinct_rows(rows)
        weights = np.bincount(inverse, table.weights)
    else:
        teaching = np.flatnonzero(teaches)
        firsts, numbers = distinct_rows(rows.take(teaching))
        firsts, weights = teaching[firsts], np.bincount(numbers, table.weights[teaching])
        inverse = np.full(len(rows), -1)
        inverse[teaching] = numbers
    return rows.compacted(firsts, workers), np.asarray(weights, dtype=float), firsts, inverse


def _own_view(table: Table, column: Column, algorithm: Algorithm) -> ColumnView:
    if column.kind != "numeric":
        return LevelView.of(column)
    if algorithm.own_numeric:
        return NumericView.of(table, column)
    return BinnedView.of(table, column, DEFAULT_BINS)
