"""The default model's starting partitions, each from another projection of the rows."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from mixdist.arrays import Floats, Ints, divide
from mixdist.fitting.problem import Problem
from mixdist.measures.euclidean import numeric_scales, squared_distances
from mixdist.stats.divisive import Divisions
from mixdist.stats.mds import classical_mds, principal_components

_AXES = 30  # principal components, which hold any grouping that a start could find
_AXES_OF_A_COLUMN, _ALL_AXES = 24, 4000  # bounds on the coordinates before that reduction
_NEIGHBORS, _AMONG = 3, 500  # rows, whose differences estimate the covariance within clusters


class Projections:
    """A problem's rows as points, in several ways that each bring out another kind of cluster."""

    def __init__(self, problem: Problem) -> None:
        self._weights = problem.weights / problem.weights.sum()
        self._columns, self._divisions = _coordinates(problem), dict[object, Divisions]()
        self._first_numeric = len(problem.encoded.codes)
        weights = [problem.table.column_weight(e.column.name) for e in problem.encoder.stacked]
        self._column_weights = np.array(weights) / max(weights)

    def starts(self, k: int) -> Iterator[Ints]:
        """Different partitions into k clusters, the most often useful first."""
        every, leading, seen = (0, _AXES), (0, max(k - 1, 1)), set()
        plan = [
            ("measured", every, False),
            ("standardized", every, False),
            ("measured", every, True),
            ("local", every, False),
            ("local", every, True),
            ("standardized", leading, False),
            ("sphered", every, False),
            ("sphered", every, True),
            ("winsorized", every, False),
            ("standardized", (1, max(k, 2)), False),  # past the main gradient, for other groupings
            ("categorical", every, False),
            ("measured", leading, False),
            ("standardized", (2, max(k + 1, 3)), False),
            ("standardized", every, True),
            ("numeric", every, False),
        ]
        for name, axes, favours_small in plan:
            points = getattr(self, name)[:, slice(*axes)]
            if not points.shape[1]:
                continue
            if (key := (name, axes[0], points.shape[1])) not in self._divisions:
                self._divisions[key] = Divisions(points, self._weights)
            labels = self._divisions[key].partition(k, favours_small=favours_small)
            if labels is None:
                continue
            firsts = np.unique(labels, return_index=True)[1][labels].tobytes()  # in any numbering
            if firsts not in seen:
                seen.add(firsts)
                yield labels

    @cached_property
    def measured(self) -> Floats:
        """In the measure's geometry."""
        return self._components(self._columns)

    @cached_property
    def standardized(self) -> Floats:
        """With each column's first axis of unit variance, as in factor analysis of mixed data."""
        return self._components(self._standard_columns)

    @cached_property
    def categorical(self) -> Floats:
        """The categorical columns alone."""
        return self._components(self._columns[: self._first_numeric])

    @cached_property
    def numeric(self) -> Floats:
        """The standardized numeric columns alone."""
        return self._components(self._standard_columns[self._first_numeric :])

    @cached_property
    def sphered(self) -> Floats:
        """The same with equal variance in all directions, so that no common factor leads."""
        return np.asarray(self.numeric / np.sqrt(self._weights @ self.numeric**2))

    @cached_property
    def local(self) -> Floats:
        """The same, sphered by the differences between nearest neighbors, which share a cluster."""
        points = self.sphered
        if len(points) <= _NEIGHBORS + 1 or points.shape[1] < 2:
            return points[:, :0]
        for _ in range(2):  # the first round improves the neighbors
            some = points[:: max(len(points) // _AMONG, 1)]
            squares = (some**2).sum(axis=1) - 2 * some @ some.T
            np.fill_diagonal(squares, np.inf)
            nearest = squares.argpartition(_NEIGHBORS - 1, axis=1)[:, :_NEIGHBORS]
            steps = (some[:, None] - some[nearest]).reshape(-1, some.shape[1])
            values, vectors = np.linalg.eigh(steps.T @ steps / len(steps))
            points = points @ (vectors / np.sqrt(values + 0.01 * values.mean() + 1e-12))
        return points

    @cached_property
    def winsorized(self) -> Floats:
        """In the measure's geometry, with each numeric column's outer 5% drawn in."""
        levels, numeric = self._columns[: self._first_numeric], self._columns[self._first_numeric :]
        if not numeric:
            return np.zeros((len(self._weights), 0))
        values, weights = np.hstack(numeric), self._weights
        ends = np.quantile(values, [0.05, 0.95], axis=0, weights=weights, method="inverted_cdf")
        inner = values.clip(*ends)
        scales = np.sqrt(divide(self._variances(values), self._variances(inner)))
        return self._components([*levels, inner * scales])

    @cached_property
    def _standard_columns(self) -> list[Floats]:
        largest = np.array([self._variances(each).max(initial=0) for each in self._columns])
        scales = np.sqrt(divide(self._column_weights, largest))
        return [each * scale for each, scale in zip(self._columns, scales, strict=True)]

    def _variances(self, points: Floats) -> Floats:
        variances = self._weights @ (points - self._weights @ points) ** 2
        return np.where(np.ptp(points, axis=0) > 0, variances, 0)

    def _components(self, columns: list[Floats]) -> Floats:
        points = np.hstack([np.zeros((len(self._weights), 0)), *columns])
        return principal_components(points, self._weights, _AXES)


def _coordinates(problem: Problem) -> list[Floats]:
    """Each column's coordinates (n, axes) under the measure. A missing value is at the mean.

    A transformed column has one axis, with the variance that the measure gave the column.
    """
    measure, encoder, rows = problem.measure, problem.encoder, problem.encoded
    assert measure is not None
    most = int(np.clip(_ALL_AXES // rows.width, 1, _AXES_OF_A_COLUMN))
    points, variances = {}, {}
    tables = zip(measure.encoder.categorical, squared_distances(measure), strict=True)
    for each, (weight, squared) in tables:
        shares = np.maximum(each.counts / each.counts.sum(), 1e-12)
        variances[each.column] = weight * shares @ squared @ shares / 2
        if each in encoder.categorical:
            found = classical_mds(weight * squared, shares)[0][:, :most]
            points[each] = np.vstack([found, np.zeros(found.shape[1])])
    for numeric, scale in zip(measure.encoder.numeric, numeric_scales(measure), strict=True):
        variances[numeric.column] = scale * numeric.variance
    columns = [
        points[each][codes] for each, codes in zip(encoder.categorical, rows.codes, strict=True)
    ]
    for numeric, values in zip(encoder.numeric, rows.values, strict=True):
        scale = np.sqrt(variances[numeric.column] / numeric.variance)
        columns.append(scale * np.nan_to_num(values - numeric.mean)[:, None])
    unit = np.sqrt(max(variances.values())) or 1  # so that no threshold depends on the scale
    return [each / unit for each in columns]
