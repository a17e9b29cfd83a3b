"""Spectral clustering, as a mixdist plugin."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import eigsh

import mixdist as md

_DENSE_ROWS = 500


@md.register_algorithm(
    "spectral",
    title="spectral clustering",
    measure="gower",
    citation="Ng, Jordan and Weiss (2002), NIPS 14, 849-856",
    verified="reconstructed",
)
def spectral(
    problem: md.Problem, k: int, rng: np.random.Generator, neighbors: int = 15
) -> np.ndarray:
    """Cut the graph that links each distinct row to its nearest `neighbors`.

    It follows clusters of any shape, and needs no rows-by-rows matrix. New rows go to the
    nearest medoid, which suits only compact clusters.
    """
    if not isinstance(neighbors, int) or neighbors < 1:
        raise md.MixdistError(f"neighbors must be a whole number of 1 or more, not {neighbors!r}.")
    if k in (1, len(problem)):
        return np.arange(len(problem)) % k
    axes = _leading_axes(_graph(problem, neighbors), k, rng)
    points = axes / np.linalg.norm(axes, axis=1, keepdims=True)

    # Unscaled k-prototypes on numbers alone is weighted k-means.
    k_means = md.algorithm("kpt", scale=False)
    seed = int(rng.integers(2**32))
    found = md.fit(pd.DataFrame(points), k=k, algorithm=k_means, weights=problem.weights, seed=seed)
    return found.labels.to_numpy(dtype=int)


def _graph(problem: md.Problem, neighbors: int) -> sparse.csr_array:
    """Links that fade with distance, each on the scale of the wider of its rows' neighborhoods.

    On the narrower one's, a stray row beside a tight cluster would be cut off as its own.
    """
    size = len(problem)
    distances, indices = problem.neighbors(min(neighbors + 1, size))
    reach = np.maximum(distances[:, -1], 1e-12)
    strengths = np.exp(-((distances / np.maximum(reach[:, None], reach[indices])) ** 2))
    strengths *= problem.weights[:, None] * problem.weights[indices]
    lines = np.repeat(np.arange(size), indices.shape[1])
    links = sparse.csr_array((strengths.ravel(), (lines, indices.ravel())), shape=(size, size))
    return links + links.T


def _leading_axes(links: sparse.csr_array, k: int, rng: np.random.Generator) -> np.ndarray:
    """The first k eigenvectors of the normalized graph."""
    size = links.shape[0]
    scale = sparse.diags_array(links.sum(axis=1) ** -0.5)
    normalized = scale @ links @ scale
    if size <= max(_DENSE_ROWS, 2 * k):
        axes = np.linalg.eigh(normalized.toarray())[1][:, -k:]
    else:  # the eigenvalues crowd below 1, and inverting around there sets them apart
        axes = eigsh(normalized, k, sigma=1.001, v0=rng.random(size))[1]
    return axes + 1e-12  # a fragment that no axis reaches still needs a direction
