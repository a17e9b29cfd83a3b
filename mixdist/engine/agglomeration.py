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

    pairs, clusters = (condensed, places), (line, weights.copy(), np.ones(size))
    links, bounds = np.full(size, -1), np.full(size, -np.inf)
    merges, depth = np.empty((size - 1, 4)), 0
    for steps in blocks(size - 1, _STEPS_AT_ONCE // size):
        span = (steps.start, steps.stop)
        if method == "centroid":
            merging.merge_centroids(pairs, clusters, span, links, bounds, merges)
        else:
            depth = merging.merge_mutual(pairs, clusters, rule, span, links, depth, merges)
    if method != "centroid":
        merges = _by_height(merges)
    if method != "average":
        merges[:, 2] = np.sqrt(np.maximum(merges[:, 2], 0))
    merges[:, :2].sort()
    return merges


def _by_height(merges: Floats) -> Floats:
    """Sort the merges, and rename the clusters, which are named after the merge that made them."""
    order, leaves = merges[:, 2].argsort(stable=True), len(merges) + 1
    names = np.append(np.arange(leaves), leaves + order.argsort())
    merges[:, :2] = names[merges[:, :2].astype(int)]
    return merges[order]
