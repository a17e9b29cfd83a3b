"""Place a sample of the rows in a plane, for the map of a clustering."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, divide
from mixdist.diagnostics.geometry import Geometry, sample_by_cluster
from mixdist.fitting.fit import Fit
from mixdist.fitting.method import Method
from mixdist.stats.mds import classical_mds
from mixdist.stats.sample_sizes import MAP_ROWS, SLOW_MAP_ROWS


@dataclass(frozen=True, eq=False)
class ClusterMap:
    """A sample of rows on the first two axes of classical multidimensional scaling.

    `points` has `x`, `y`, `cluster` and `weight`. `shares` is each axis's part of the positive
    eigenvalues, and `rows` is the number of distinct rows that the points stand for.
    """

    points: pd.DataFrame
    shares: Floats
    rows: int

    @classmethod
    def of(cls, fit: Fit) -> "ClusterMap":
        """The map of a fit, in which a row of weight w counts as w rows."""
        size = SLOW_MAP_ROWS if Method.used_by(fit).compares_rows else MAP_ROWS
        geometry, (sample, weights) = Geometry.of(fit), sample_by_cluster([fit], size)
        rows = geometry.rows(sample)
        distances = geometry.distance.between(rows, rows, fit.problem.workers)
        np.fill_diagonal(distances, 0)
        axes, values = classical_mds(distances**2, weights / weights.sum())
        shares = np.pad(divide(values[:2], values.sum()), (0, 2))[:2]
        x, y = np.pad(axes[:, :2], [(0, 0), (0, 2)]).T[:2]
        points = {"x": x, "y": y, "cluster": fit.distinct_labels[sample], "weight": weights}
        return cls(pd.DataFrame(points), shares, len(fit.problem))
