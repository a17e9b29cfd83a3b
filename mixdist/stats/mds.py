"""Points of few dimensions: classical scaling (Torgerson 1952), and principal components."""

import numpy as np

from mixdist.arrays import Floats

_ROUNDING = 1e-11  # an eigenvalue this small beside the greatest is rounding error
_WIDE = 400  # coordinates, past which an exact eigendecomposition is the slower way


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


def principal_components(points: Floats, weights: Floats, most: int) -> Floats:
    """The scores (n, axes) of `points` on up to `most` principal axes. `weights` add up to 1.

    With very many coordinates, the axes are found by subspace iteration.
    """
    points = points - weights @ points
    scaled = points * np.sqrt(weights)[:, None]
    if points.shape[1] > _WIDE:
        basis = scaled[:: max(len(points) // (2 * most), 1)].T
        for _ in range(3):
            basis = np.linalg.qr(scaled.T @ (scaled @ basis))[0]
        points, scaled = points @ basis, scaled @ basis
    values, vectors = np.linalg.eigh(scaled.T @ scaled)
    kept = np.flatnonzero(values > _ROUNDING * values.max(initial=0))[::-1][:most]
    return np.asarray(points @ vectors[:, kept])
