"""Classical scaling: points for levels, given the squared distances between them."""

import numpy as np

from mixdist.arrays import Floats
from mixdist.engine.level_tables import common_entry, lies_on_a_line
from mixdist.measures.fitted import FittedMeasure, level_table

_ROUNDING = 1e-11


def squared_gaps(measure: FittedMeasure) -> list[tuple[float, Floats]]:
    """Each categorical column's weight, and the squared distances that k-means works with."""
    if measure.method.definition.coding:
        return [(weight, table**2) for weight, table in measure.level_terms]
    if "squared gaps" not in measure.memo:
        terms = measure.level_terms
        measure.memo["squared gaps"] = [
            (w, nearest_euclidean(level_table(term))) for w, term in terms
        ]
    return list(measure.memo["squared gaps"])


def numeric_scales(measure: FittedMeasure) -> Floats:
    """Factors that make each numeric column's mean squared difference its mean term."""
    if measure.method.definition.coding:
        return measure.numeric_costs
    columns = zip(measure.numeric_terms, measure.view.numeric, strict=True)
    return np.array(
        [w * slope * view.mean_gap / (2 * view.variance or 1) for (w, slope), view in columns]
    )


def level_points(squared: Floats) -> Floats:
    """Levels by axes, widest axis first. Axes with negative eigenvalues are dropped."""
    spreads, axes = np.linalg.eigh(_inner_products(squared))
    kept = np.flatnonzero(spreads > _ROUNDING * spreads[-1])[::-1]
    points = axes[:, kept] * np.sqrt(spreads[kept])
    return np.asarray(points * np.where(points[0] > 0, -1, 1))  # the same way up everywhere


def is_euclidean(squared: Floats) -> bool:
    """Whether some points have just these squared distances. Far cheaper than finding them."""
    inner = _inner_products(squared)
    inner[np.diag_indices_from(inner)] += _ROUNDING * squared.max() * len(inner) + 1e-300
    try:
        np.linalg.cholesky(inner)
    except np.linalg.LinAlgError:
        return False
    return True


def nearest_euclidean(table: Floats) -> Floats:
    """The squared distances between the points of `table`, with its diagonal taken as 0."""
    squared = table
    if table.diagonal().any():
        squared = table - np.diag(table.diagonal())
    # Distances along a line, and equal ones, are known to be the squares of Euclidean ones.
    is_plain = len(table) <= 2 or lies_on_a_line(squared) or common_entry(squared) is not None
    if not is_plain and not is_euclidean(squared):
        points = level_points(squared)
        inner = points @ points.T
        squared = np.maximum(inner.diagonal()[:, None] + inner.diagonal() - inner - inner.T, 0)
    return squared


def _inner_products(squared: Floats) -> Floats:
    means = squared.mean(axis=0)
    return np.asarray((means[:, None] + (means - means.mean()) - squared) / 2)
