"""The linkages that depend on the sizes of clusters, for weighted leaves."""

import numpy as np

from mixdist.arrays import Floats, blocks

WEIGHTED_LINKAGES = ("average", "ward", "centroid")

_STEPS_AT_ONCE = 2**23


def weighted_linkage(condensed: Floats, weights: Floats, method: str) -> Floats:
    """SciPy's linkage matrix, as if each leaf were repeated. It overwrites `condensed`."""
    from mixdist.engine.kernels import merging

    size, rule = len(weights), WEIGHTED_LINKAGES.index(method)
    line = np.arange(size)
    places = line * size - line * (line + 3) // 2 - 1
    if method != "average":
        np.square(condensed, out=condensed)
    if method == "ward":
        for i in range(size - 1):
            later = weights[i + 1 :]
            condensed[places[i] + i + 1 : places[i] + size] *= 2 / (1 / weights[i] + 1 / later)

    merges, leaves = np.empty((size - 1, 4)), np.ones(size)
    clusters = (line, weights.copy(), leaves, np.full(size, -1), np.full(size, -np.inf))
    for steps in blocks(size - 1, _STEPS_AT_ONCE // size):
        merging.merge_nearest(condensed, places, clusters, rule, steps.start, steps.stop, merges)
    if method != "average":
        merges[:, 2] = np.sqrt(np.maximum(merges[:, 2], 0))
    if method != "centroid":  # these heights cannot fall, except by rounding
        np.maximum.accumulate(merges[:, 2], out=merges[:, 2])
    return merges
