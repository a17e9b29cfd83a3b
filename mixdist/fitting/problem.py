"""What an algorithm is given: the table's distinct rows, with their weights and the measure."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints
from mixdist.encoding.encoder import Encoder
from mixdist.engine.backend import IN_MEMORY
from mixdist.engine.distance import Distance
from mixdist.engine.neighbors import Neighbors, nearest
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.unseen import require_codable
from mixdist.stats.sampling import defensive_sample
from mixdist.table.cells import Cells
from mixdist.table.table import Table
from mixdist.table.weights import RowWeights, rescaled
from mixdist.workers import Workers


@dataclass(frozen=True, eq=False)
class Problem:
    """A table made ready for one algorithm: its distinct rows, in an order that is always the same.

    Rows that the measure cannot tell apart are merged, and their weights are added.

    Attributes
    ----------
    weights : ndarray of shape (n_distinct,)
        Each distinct row's total weight.
    n_init : int
        The number of starts that the user asked for.
    encoded : Rows
        The distinct rows as the engine takes them.
    measure : FittedMeasure or None
        None if the algorithm takes no measure, or left it no column.
    firsts : ndarray of shape (n_distinct,)
        Where in the table each distinct row first occurs.
    inverse : ndarray of shape (n_rows,)
        Each table row's number among the distinct rows, or -1 if it is not among them.
    memo : dict
        For work that an algorithm can reuse when it is run for another k. Nothing else uses it.
    """

    table: Table
    encoder: Encoder
    measure: FittedMeasure | None
    encoded: Rows
    weights: Floats
    firsts: Ints
    n_init: int
    workers: Workers
    _inverse: Callable[[], Ints]  # deferred, since few subsets ever need theirs
    memo: dict[Any, Any] = field(default_factory=dict, init=False)
    cache: dict[Any, Any] = field(default_factory=dict, init=False)  # of `memoized` functions

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def inverse(self) -> Ints:
        return self._inverse()

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The distinct rows in the user's labels and units. A binned column shows its bins."""
        rows, cells = self.encoder.decode(self.encoded), self.table.cells.columns
        for column in (encoder.column for encoder in self.encoder.numeric):
            rows[column.name] = column.unit.restore(cells[column.name][self.firsts])
        return rows

    @cached_property
    def distance(self) -> Distance:
        """The measure's distance, with the mean distance where two rows share no column."""
        if self.measure is None or self.measure.encoder.columns != self.encoder.columns:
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

    def total(self, function: Callable[[Rows, Floats], Any]) -> Any:
        """The sum of a function of rows and weights over the whole table, in memory or on Dask."""
        encode = partial(_encoded_part, self.encoder, self.encoded.n_levels)
        return self.table.backend.total(function, (self.encoded, self.weights), encode)

    def partition(self, k: int) -> Partition:
        """An empty partition of the whole table into k clusters, in memory or on Dask."""
        return self.table.backend.partition(self.encoded, self.weights, k, self.total)

    def sample(self, size: int, rng: np.random.Generator) -> "Problem":
        """This problem or, if it has more distinct rows, a sample whose weights average 1.

        Rows are drawn half by weight and half evenly, so there are enough whatever the weights.
        A sample is always in memory.
        """
        rows, weights = defensive_sample(self.weights, size, rng)
        if len(self) > size:
            return self.subset(rows, rescaled(weights, np.ones(len(rows))))
        return self.subset(rows, weights) if self.table.backend.is_distributed else self

    def subset(self, rows: Ints, weights: Floats) -> "Problem":
        """The problem of some of the distinct rows alone, with new weights, in memory."""
        return replace(
            self,
            table=replace(self.table, backend=IN_MEMORY),
            encoded=self.encoded.take(rows),
            weights=weights,
            firsts=self.firsts[rows],
            _inverse=partial(_inverse_of_subset, self._inverse, len(self), rows),
        )

    def unmerged(self) -> "Problem":
        """The same problem on the table's own rows, in the table's own order."""
        has_value = self.inverse >= 0
        return replace(
            self,
            encoded=self.encoded.take(self.inverse[has_value]),
            weights=self.table.weights.total[has_value],
            firsts=np.flatnonzero(has_value),
            _inverse=partial(np.asarray, np.where(has_value, has_value.cumsum() - 1, -1)),
        )


def _encoded_part(
    encoder: Encoder, n_levels: Ints, cells: Cells, weights: RowWeights
) -> tuple[Rows, Floats]:
    rows = encoder.encode(cells)
    return Rows(rows.codes, n_levels, rows.values), weights.total * rows.filled()


def _inverse_of_subset(inverse: Callable[[], Ints], n_distinct: int, rows: Ints) -> Ints:
    numbers = np.full(n_distinct + 1, -1)
    numbers[rows] = np.arange(len(rows))
    return numbers[inverse()]
