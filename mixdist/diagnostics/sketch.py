"""A seeded sample of a clustering with all its distances: enough to draw it, at any size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixdist.algorithms.fit import Fit
from mixdist.arrays import Floats, Ints
from mixdist.engine.sampling import thin
from mixdist.measures.counts import divide

MAPPED_ROWS = 1000
_ROWS_FOR_A_FUNCTION = 300  # a plugin's function of two rows is called for every pair


@dataclass(frozen=True, eq=False)
class Scaling:
    """Rows in a plane.

    `points` has `x`, `y`, `cluster` and `weight`. `shares` is each axis's part of the positive
    eigenvalues, and `rows` is the number of distinct rows that the points stand for.
    """

    points: pd.DataFrame
    shares: tuple[float, float]
    rows: int


@dataclass(frozen=True, eq=False)
class Sketch:
    """Some distinct rows, with `weights` that stand for all `rows` of them."""

    distances: Floats
    labels: Ints
    weights: Floats
    rows: int

    @classmethod
    def of(cls, fit: Fit, size: int, seed: int) -> "Sketch":
        """Small clusters are drawn more densely, so that none is lost."""
        problem, geometry = fit.problem, fit.geometry
        if problem.measure and problem.measure.method.definition.needs == "rows":
            size = min(size, _ROWS_FOR_A_FUNCTION)
        even = divide(np.full(fit.k, 0.25 / fit.k), fit.sizes).take(fit.distinct_labels)
        importance = problem.weights * np.maximum(even, 1 / problem.weights.sum())
        sample, weights = thin(problem.weights, size, np.random.default_rng(seed), importance)
        rows = geometry.some(sample)
        distances = geometry.distance.between(rows, rows, problem.workers)
        np.fill_diagonal(distances, 0)
        return cls(distances, fit.distinct_labels[sample], weights, len(problem))

    def scaling(self) -> Scaling:
        """Classical scaling (Torgerson 1952), in which a row of weight w counts as w rows."""
        shares = self.weights / self.weights.sum()
        squares = self.distances**2
        means = squares @ shares
        products = (means[:, None] + means - squares - means @ shares) / 2
        roots = np.sqrt(shares)
        values, vectors = np.linalg.eigh(roots[:, None] * products * roots)
        values = np.where(values > 1e-10 * values[-1], values, 0)[::-1]
        axes, kept = np.zeros((len(shares), 2)), np.zeros(2)
        for axis in np.flatnonzero(values[:2]):
            places = products @ (roots * vectors[:, -1 - axis]) / np.sqrt(values[axis])
            # An eigenvector's sign is arbitrary, and may differ between machines.
            axes[:, axis] = places * np.sign(places[np.abs(places).argmax()])
            kept[axis] = values[axis] / values.sum()
        points = pd.DataFrame(axes, columns=["x", "y"])
        points = points.assign(cluster=self.labels, weight=self.weights)
        return Scaling(points, (float(kept[0]), float(kept[1])), self.rows)

    def widths(self) -> pd.DataFrame:
        """Each row's silhouette `width` among these rows, with its `cluster` and `weight`."""
        is_own = self.labels[:, None] == np.unique(self.labels)
        members = is_own * self.weights[:, None]
        others = members.sum(axis=0) - members
        means = divide(self.distances @ members, others)
        own, nearest = means[is_own], np.where(is_own, np.inf, means).min(axis=1)
        widths = np.where(others[is_own] > 0, divide(nearest - own, np.maximum(nearest, own)), 0)
        return pd.DataFrame({"width": widths, "cluster": self.labels, "weight": self.weights})
