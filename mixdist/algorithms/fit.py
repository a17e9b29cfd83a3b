"""One finished clustering of a table, numbered as the user sees it."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mixdist.algorithms.completion import completed
from mixdist.algorithms.definition import Clustering, ConfiguredAlgorithm
from mixdist.algorithms.problem import Problem
from mixdist.arrays import Floats, Ints, members_of
from mixdist.engine.costs import Costs
from mixdist.engine.distance import Distance
from mixdist.engine.rows import Rows
from mixdist.measures.view import BinnedView
from mixdist.table.cells import Cells

NO_LABEL = -1


@dataclass(frozen=True, eq=False)
class Fit:
    """The algorithm's own numbering settles ties. The user's is by falling size."""

    problem: Problem
    algorithm: ConfiguredAlgorithm
    k: int
    found: Clustering
    costs: Costs
    own_centers: Rows

    @classmethod
    def of(cls, problem: Problem, algorithm: ConfiguredAlgorithm, k: int, seed: int) -> "Fit":
        """Run the algorithm. Each k has the same seed, whichever others are tried beside it."""
        rng = np.random.default_rng(seed)
        found = completed(
            algorithm(problem, k, rng, **algorithm.options), problem, k, algorithm.name
        )
        assert found.costs is not None
        assert found.centers is not None
        return cls(problem, algorithm, k, found, found.costs, found.centers)

    @cached_property
    def _own_sizes(self) -> Floats:
        return np.bincount(self.found.labels, self.problem.weights, self.k).astype(float)

    @cached_property
    def order(self) -> Ints:
        """The algorithm's number for each of the user's."""
        return np.argsort(-self._own_sizes, stable=True)

    @cached_property
    def _numbering(self) -> Ints:
        return np.append(self.order.argsort(), NO_LABEL).astype(np.int16)

    @property
    def sizes(self) -> Floats:
        """The weight in each cluster."""
        return self._own_sizes[self.order]

    @cached_property
    def distinct_labels(self) -> Ints:
        """The cluster of each distinct row."""
        return self._numbering.take(self.found.labels)

    @cached_property
    def labels(self) -> Ints:
        """The cluster of each row of the table, or NO_LABEL. A row of weight 0 is a new row."""
        cells, inverse = self.problem.table.cells, self.problem.inverse
        labels = np.append(self.distinct_labels, np.int16(NO_LABEL)).take(inverse)
        if len(others := np.flatnonzero(inverse < 0)):
            labels[others] = self.predict(cells.take(others))
        return labels

    @cached_property
    def distance(self) -> Distance:
        """The distance under which the clusters are judged."""
        problem, distance = self.problem, self.found.distance
        if distance is None and problem.measure:
            distance = problem.measure.distance
        assert distance is not None
        return distance.never_nan(problem.encoded, problem.weights)

    def predict(self, cells: Cells) -> Ints:
        """The cluster of each new row, or NO_LABEL if it has no value to go by."""
        rows = self.problem.view.encode(cells)
        labels, _ = self.costs.cheapest(rows, self.problem.workers)
        return self._numbering.take(np.where(rows.filled() & cells.kept, labels, NO_LABEL))

    def centers(self) -> pd.DataFrame:
        """A row for each cluster in the user's labels and units; for bins, the median."""
        view = self.problem.view
        centers = view.decode(self.own_centers.take(self.order))
        if binned := [each.column for each in view.columns if isinstance(each, BinnedView)]:
            labels = np.where(self.problem.inverse < 0, np.int16(self.k), self.labels)
            members = members_of(labels, self.k)
            for column in binned:
                medians = [self._median(column.name, rows) for rows in members]
                centers[column.name] = column.unit.restore(np.array(medians))
        return centers.rename_axis(index="cluster")

    def _median(self, name: Hashable, rows: Ints) -> float:
        values, weights = self.problem.table.distribution(name, rows)
        if not len(values):
            return np.nan
        running = weights.cumsum()
        halves = running[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12])
        lower, upper = values[running.searchsorted(halves)]
        return float(lower + (upper - lower) / 2)
