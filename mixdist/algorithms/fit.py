"""One finished clustering of a table, numbered as the user sees it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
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
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.measures.counts import divide
from mixdist.measures.view import BinnedView, NumericView, View
from mixdist.measures.warping import WarpedView
from mixdist.table.cells import Cells, gaps_in
from mixdist.table.frames import trimmed
from mixdist.workers import Workers

FEW_ANSWERED = 0.1  # of a cluster's rows; a center of fewer does not describe the cluster


def by_falling_size(sizes: Floats | Ints, labels: Ints) -> Ints:
    """The clusters from largest to smallest. Of equal ones, that of the earlier row comes first.

    The rows are in canonical order, so one partition has one numbering however it was found.
    """
    firsts = np.full(len(sizes), len(labels))
    if len(np.unique(sizes)) < len(sizes):
        occurring, places = np.unique(labels, return_index=True)
        firsts[occurring] = places
    return np.lexsort((firsts, -sizes))


@dataclass(frozen=True, eq=False)
class Fit:
    """One algorithm's solution for one k, mapped back to the table's rows.

    Clusters are renumbered by falling size. Ties between centers are broken before that.
    """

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

    @property
    def _has_given_starts(self) -> bool:
        return isinstance(self.algorithm.options.get("init"), pd.DataFrame)

    @cached_property
    def _own_sizes(self) -> Floats:
        if self.problem.is_sample and self.found.sizes is not None:
            return self.found.sizes
        return np.bincount(self.found.labels, self.problem.weights, self.k).astype(float)

    @cached_property
    def order(self) -> Ints:
        """The algorithm's number for each of the user's."""
        if self._has_given_starts:  # no chance is involved, and their order settles ties
            return np.argsort(-self._own_sizes, stable=True)
        return by_falling_size(self._own_sizes, self.found.labels)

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
        """The cluster of each row that takes part, or NO_LABEL."""
        return np.append(self.distinct_labels, np.int16(NO_LABEL)).take(self.problem.inverse)

    @cached_property
    def whole_labels(self) -> Ints:
        """The same for all the user's rows. One that takes no part is labelled as a new row is."""
        table = self.problem.table
        if table.excluded is None:
            return self.labels
        others = self.predictor.label(table.excluded.cells, self.problem.workers)
        return table.interleaved(self.labels, others)

    @cached_property
    def positions(self) -> Ints:
        """Where each distinct row first occurs among all the user's."""
        return self.problem.table.positions[self.problem.firsts]

    def without_excluded(self) -> "Fit":
        """The same fit, had the user left out the rows that take no part."""
        cells = self.problem.table.cells
        index = trimmed(cells.index)
        if self.problem.table.excluded is None and index is cells.index:
            return self  # with all that it has worked out
        cells = replace(cells, index=index)
        table = replace(self.problem.table, cells=cells, excluded=None)
        return replace(self, problem=replace(self.problem, table=table))

    @cached_property
    def counts(self) -> Floats:
        """Slots by clusters: the weight at each level, in the whole table."""
        problem = self.problem
        if problem.is_sample:
            partition = problem.partition(self.k)
            partition.assign(self.costs, problem.workers)
        else:
            partition = Partition.of(problem.encoded, problem.weights, self.found.labels, self.k)
        return partition.counts[:, self.order]

    @cached_property
    def bases(self) -> dict[Hashable, tuple[Floats, Floats]]:
        """For each column with gaps, the number and share of each cluster's rows with a value."""
        table = self.problem.table
        if not (names := [column.name for column in table.schema.used if column.gaps]):
            return {}
        if table.parts:
            count = partial(_count_predicted, self.predictor, names)
            rows, *absent = table.parts.total_beside(count, [])
        else:
            rows, *absent = _count_gaps(self.labels, self.k, names, table.cells, table.copies)
        bases = rows - np.array(absent)
        shares = np.where(rows > 0, divide(bases, rows), 1)
        return dict(zip(names, zip(bases, shares, strict=True), strict=True))

    @cached_property
    def geometry(self) -> Geometry:
        """The distance under which the clusters are judged."""
        return Geometry.of(self.problem, self.found.distance)

    @property
    def measure_geometry(self) -> Geometry:
        """The measure's own distance on all columns, whatever the algorithm made of it."""
        return Geometry.of(self.problem, None)

    def with_excluded(self, view: View, rows: Rows) -> tuple[Rows, Ints, Ints]:
        """The distinct `rows` followed by the labelled ones that take no part, and their clusters.

        Last comes the place among them of each of the user's rows, or -1 if it has no cluster.
        """
        table, labels = self.problem.table, self.distinct_labels
        if table.excluded is None:
            return rows, labels, self.problem.inverse
        others = self.whole_labels[~table.excluded.takes_part]
        labelled = np.flatnonzero(others >= 0)
        places = np.where(others >= 0, len(rows) + (others >= 0).cumsum() - 1, -1)
        rows = rows.followed_by(view.encode(table.excluded.cells.take(labelled)))
        return (
            rows,
            np.append(labels, others[labelled]),
            table.interleaved(self.problem.inverse, places),
        )

    @cached_property
    def predictor(self) -> Predictor:
        """All that it takes to label new rows."""
        problem = self.problem
        schema, sizes = problem.table.schema, problem.encoded.sizes
        return Predictor(schema, problem.view, sizes, self.costs, self._numbering, self._pinned())

    def _pinned(self) -> tuple[Rows, Ints] | None:
        """The rows that the algorithm pinned or that fill a cluster alone, if they need it."""
        labels = self.found.labels
        chosen = np.flatnonzero((np.bincount(labels) == 1)[labels])
        if self.found.pinned is not None:
            chosen = np.union1d(chosen, self.found.pinned)
        if not len(chosen):
            return None
        cheapest, _ = self.costs.cheapest(self.problem.encoded.take(chosen), self.problem.workers)
        chosen = chosen[cheapest != labels[chosen]]
        return (self.problem.encoded.take(chosen), labels[chosen]) if len(chosen) else None

    def details(self) -> dict[str, Any]:
        """The algorithm's own findings, by the user's numbering and the table's rows."""
        found = self.found.details.items()
        return {name: each(self) if isinstance(each, Deferred) else each for name, each in found}

    def by_row(self, by_distinct: Any, name: str) -> pd.Series:
        """Whole numbers by distinct row as a Series by table row, `<NA>` where it took no part."""
        inverse = self.problem.table.interleaved(self.problem.inverse, -1)
        array = pd.arrays.IntegerArray(np.asarray(by_distinct, np.int64)[inverse], inverse < 0)
        return pd.Series(array, self.problem.table.whole_index, name=name)

    def renumbered(self, own_labels: Ints) -> Ints:
        """The user's numbers for the algorithm's."""
        return self._numbering.take(own_labels)

    def centers(self) -> pd.DataFrame:
        """A row for each cluster in the user's labels and units; for bins, the median.

        A cell is missing if under a tenth of the cluster has a value in that column.
        """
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
        for name, (base, share) in self.bases.items():
            is_users_own = (base == 0) & self._has_given_starts
            if (is_thin := (share < FEW_ANSWERED) & ~is_users_own).any():
                centers[name] = centers[name].mask(is_thin)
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


def _count_gaps(
    labels: Ints, k: int, names: list[Hashable], cells: Cells, copies: Floats
) -> Floats:
    """By cluster: the number of rows, and then that of each column's gaps."""
    chosen = (gaps_in(cells.columns[name]) for name in names)
    return np.array(
        [
            np.bincount(labels[rows] + 1, copies[rows], k + 1)[1:]
            for rows in chain([labels >= 0], chosen)
        ],
        float,
    )


def _count_predicted(
    predictor: Predictor, names: list[Hashable], cells: Cells, _: Floats, copies: Floats, *__: Any
) -> Floats:
    return _count_gaps(predictor.label(cells, Workers()), predictor.costs.k, names, cells, copies)
