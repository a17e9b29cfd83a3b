"""Classical multidimensional scaling (Torgerson 1952): points that have given distances."""

import numpy as np

from mixdist.arrays import Floats

_ROUNDING = 1e-11  # an eigenvalue this small beside the greatest is rounding error


def classical_mds(squared: Floats, shares: Floats | None = None) -> tuple[Floats, Floats]:
    """The (n, axes) points for (n, n) squared distances, and each axis's eigenvalue, falling.

    `shares` weight the points. Axes whose eigenvalue is not positive are dropped.
    """
    inner = _inner_products(squared, shares)
    roots = np.ones(1) if shares is None else np.sqrt(shares)
    values, vectors = np.linalg.eigh(inner if shares is None else roots[:, None] * inner * roots)
    kept = np.flatnonzero(values > _ROUNDING * values[-1])[::-1]
    points = vectors[:, kept] * np.sqrt(values[kept]) / roots[:, None]
    # An eigenvector's sign is arbitrary, and may differ between machines.
    return points * np.where(points[0] > 0, -1, 1), values[kept]


def is_euclidean(squared: Floats) -> bool:
    """Whether some points have just these squared distances. Far cheaper than finding them."""
    inner = _inner_products(squared, None)
    inner[np.diag_indices_from(inner)] += _ROUNDING * squared.max() * len(inner) + 1e-300
    try:
        np.linalg.cholesky(inner)
    except np.linalg.LinAlgError:
        return False
    return True


def _inner_products(squared: Floats, shares: Floats | None) -> Floats:
    means = np.average(squared, axis=0, weights=shares)
    return np.asarray((means[:, None] + (means - np.average(means, weights=shares)) - squared) / 2)
