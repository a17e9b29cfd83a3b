"""The Euclidean geometry that k-means needs, as near as it can be to a measure's own."""

import numpy as np

from mixdist.arrays import Floats
from mixdist.engine.level_tables import common_entry, lies_on_a_line
from mixdist.measures.fitted import FittedMeasure, level_table
from mixdist.memo import memoized
from mixdist.stats.mds import classical_mds, is_euclidean


@memoized
def squared_distances(measure: FittedMeasure) -> list[tuple[float, Floats]]:
    """Each categorical column's weight, and the squared distances that k-means works with."""
    if measure.configured.definition.coding:
        return [(weight, table**2) for weight, table in measure.level_terms]
    return [(weight, nearest_euclidean(level_table(term))) for weight, term in measure.level_terms]


def numeric_scales(measure: FittedMeasure) -> Floats:
    """Factors that make each numeric column's mean squared difference its mean term."""
    if measure.configured.definition.coding:
        return measure.numeric_costs
    columns = zip(measure.numeric_terms, measure.encoder.numeric, strict=True)
    return np.array(
        [
            w * slope * encoder.mean_difference / (2 * encoder.variance or 1)
            for (w, slope), encoder in columns
        ]
    )


def nearest_euclidean(table: Floats) -> Floats:
    """The squared distances between the points of `table`, with its diagonal taken as 0."""
    squared = table
    if table.diagonal().any():
        squared = table - np.diag(table.diagonal())
    # Distances along a line, and equal ones, are known to be the squares of Euclidean ones.
    is_plain = len(table) <= 2 or lies_on_a_line(squared) or common_entry(squared) is not None
    if not is_plain and not is_euclidean(squared):
        points = classical_mds(squared)[0]
        inner = points @ points.T
        squared = np.maximum(inner.diagonal()[:, None] + inner.diagonal() - inner - inner.T, 0)
    return squared
