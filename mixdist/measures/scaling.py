"""Classical scaling: points for levels, given the squared distances between them."""

import numpy as np

from mixdist.arrays import Floats

_ROUNDING = 1e-11


def level_points(squared: Floats) -> Floats:
    """Levels by axes, widest axis first. Axes with negative eigenvalues are dropped."""
    spreads, axes = np.linalg.eigh(_inner_products(squared))
    kept = np.flatnonzero(spreads > _ROUNDING * spreads[-1])[::-1]
    return np.asarray(axes[:, kept] * np.sqrt(spreads[kept]))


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
    squared = table.copy()
    np.fill_diagonal(squared, 0)
    if len(squared) > 2 and not is_euclidean(squared):
        points = level_points(squared)
        inner = points @ points.T
        squared = np.maximum(inner.diagonal()[:, None] + inner.diagonal() - inner - inner.T, 0)
    return squared


def _inner_products(squared: Floats) -> Floats:
    means = squared.mean(axis=0)
    return np.asarray((means[:, None] + (means - means.mean()) - squared) / 2)
