"""One finished clustering of a table, numbered as the user sees it."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.completion import completed
from mixdist.algorithms.definition import Clustering, ConfiguredAlgorithm, Deferred
from mixdist.algorithms.geometry import Geometry
from mixdist.algorithms.predictor import NO_LABEL, Predictor
from mixdist.algorithms.problem import Problem
from mixdist.arrays import Floats, Ints, members_of
from mixdist.engine.costs import Costs
from mixdist.engine.rows import Rows
from mixdist.measures.view import BinnedView, NumericView, View
from mixdist.measures.warping import WarpedView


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
        return cls(found.problem or problem, algorithm, k, found, found.costs, found.centers)

    @cached_property
    def _own_sizes(self) -> Floats:
        if self.problem.is_sample and self.found.sizes is not None:
            return self.found.sizes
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
        return self.renumbered(self.found.labels)

    @cached_property
    def labels(self) -> Ints:
        """The cluster of each row of the table, or NO_LABEL. A row of weight 0 is a new row."""
        cells, inverse = self.problem.table.cells, self.problem.inverse
        labels = np.append(self.distinct_labels, np.int16(NO_LABEL)).take(inverse)
        if len(others := np.flatnonzero(inverse < 0)):
            labels[others] = self.predictor.label(cells.take(others), self.problem.workers)
        return labels

    @cached_property
    def geometry(self) -> Geometry:
        """The distance under which the clusters are judged."""
        return Geometry.of(self.problem, self.found.distance)

    @property
    def measure_geometry(self) -> Geometry:
        """The measure's own distance on all columns, whatever the algorithm made of it."""
        return Geometry.of(self.problem, None)

    def with_weightless(self, view: View, rows: Rows) -> tuple[Rows, Ints, Ints]:
        """The distinct `rows` followed by those of weight 0, and the clusters of all.

        Last comes each table row's place among them, or -1 if it has no cluster.
        """
        labels, places = self.distinct_labels, self.problem.inverse
        if len(others := np.flatnonzero((places < 0) & (self.labels >= 0))):
            places = places.copy()
            places[others] = len(rows) + np.arange(len(others))
            rows = rows.followed_by(view.encode(self.problem.table.cells.take(others)))
            labels = np.append(labels, self.labels[others])
        return rows, labels, places

    @cached_property
    def predictor(self) -> Predictor:
        """All that it takes to label new rows."""
        problem = self.problem
        schema, sizes = problem.table.schema, problem.encoded.sizes
        return Predictor(schema, problem.view, sizes, self.costs, self._numbering)

    def detail(self, name: str) -> Any:
        """One of the algorithm's own findings, by the user's numbering and the table's rows."""
        value = self.found.details[name]
        return value(self) if isinstance(value, Deferred) else value

    def by_row(self, by_distinct: Any, name: str) -> pd.Series:
        """Whole numbers by distinct row as a Series by table row, `<NA>` where it took no part."""
        inverse = self.problem.inverse
        array = pd.arrays.IntegerArray(np.asarray(by_distinct, np.int64)[inverse], inverse < 0)
        return pd.Series(array, self.problem.table.cells.index, name=name)

    def renumbered(self, own_labels: Ints) -> Ints:
        """The user's numbers for the algorithm's."""
        return self._numbering.take(own_labels)

    def centers(self) -> pd.DataFrame:
        """A row for each cluster in the user's labels and units; for bins, the median."""
        view, own = self.problem.view, self.own_centers.take(self.order)
        centers = view.decode(own)
        for numeric, values, scaled in zip(
            view.numeric, self.problem.encoded.values, own.values, strict=True
        ):
            if numeric.is_linear:
                centers[numeric.column.name] = self._unscaled(numeric, values, scaled)
        if binned := [
            each.column for each in view.columns if isinstance(each, BinnedView | WarpedView)
        ]:
            labels = np.where(self.problem.inverse < 0, np.int16(self.k), self.labels)
            members = members_of(labels, self.k)
            for column in binned:
                median = partial(self._median, column.name)
                medians = self.problem.workers.map(median, members, work=10 * len(labels))
                centers[column.name] = column.unit.restore(np.array(medians))
        return centers.rename_axis(index="cluster")

    def _unscaled(self, view: NumericView, values: Floats, scaled: Floats) -> pd.Index:
        """A center that is one of the table's values comes back as that very value."""
        rows = np.flatnonzero(np.isin(values, scaled))
        known, firsts = np.unique(values[rows], return_index=True)
        cells = self.problem.table.cells.columns[view.column.name][
            self.problem.firsts[rows[firsts]]
        ]
        exact = dict(zip(known.tolist(), cells.tolist(), strict=True))
        unscaled = [exact.get(value, view.low + value * view.span) for value in scaled.tolist()]
        return view.column.unit.restore(np.array(unscaled))

    def _median(self, name: Hashable, rows: Ints) -> float:
        values, weights = self.problem.table.distribution(name, rows)
        if not len(values):
            return np.nan
        running = weights.cumsum()
        halves = running[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12])
        lower, upper = values[running.searchsorted(halves)]
        return float(lower + (upper - lower) / 2)
