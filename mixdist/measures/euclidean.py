"""The Euclidean approximation to a measure, which k-means needs."""

import numpy as np

from mixdist.arrays import Floats
from mixdist.engine.level_tables import common_entry, lies_on_a_line
from mixdist.measures.fitted import FittedMeasure, level_table
from mixdist.memo import memoized
from mixdist.stats.mds import classical_mds, is_euclidean


@memoized
def squared_distances(measure: FittedMeasure) -> list[tuple[float, Floats]]:
    """Each categorical column's weight, and squared Euclidean distances (V, V) between levels."""
    if measure.configured.definition.coding:
        return [(weight, table**2) for weight, table in measure.level_terms]
    return [(weight, nearest_euclidean(level_table(term))) for weight, term in measure.level_terms]


def numeric_scales(measure: FittedMeasure) -> Floats:
    """Factors that make each numeric column's mean squared difference its mean term."""
    if measure.configured.definition.coding:
        return measure.numeric_costs
    terms = zip(measure.numeric_terms, measure.encoder.numeric, strict=True)
    scales = [w * slope * e.mean_difference / (2 * e.variance or 1) for (w, slope), e in terms]
    return np.array(scales)


def nearest_euclidean(table: Floats) -> Floats:
    """Squared Euclidean distances (V, V) near `table`, by classical MDS, with a zero diagonal."""
    squared = table - np.diag(table.diagonal()) if table.diagonal().any() else table
    # Distances along a line, and equal ones, are known to be the squares of Euclidean ones.
    is_known = len(table) <= 2 or lies_on_a_line(squared) or common_entry(squared) is not None
    if not is_known and not is_euclidean(squared):
        points = classical_mds(squared)[0]
        inner = points @ points.T
        squared = np.maximum(inner.diagonal()[:, None] + inner.diagonal() - inner - inner.T, 0)
    return squared
