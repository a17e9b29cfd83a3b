"""Average, Ward and centroid linkage for weighted rows, which SciPy does not offer."""

import numpy as np

from mixdist.arrays import Floats, blocks
from mixdist.engine.layout import condensed_places

WEIGHTED_LINKAGES = ("average", "ward", "centroid")

_STEPS_AT_ONCE = 2**23


def weighted_linkage(condensed: Floats, weights: Floats, method: str) -> Floats:
    """SciPy's linkage matrix (n - 1, 4), as if each row were repeated by its weight.

    It overwrites the `condensed` distances (n (n - 1) / 2,).
    """
    from mixdist.engine.kernels import merging

    size, rule = len(weights), WEIGHTED_LINKAGES.index(method)
    places = condensed_places(size)
    if method != "average":
        np.square(condensed, out=condensed)
    if method == "ward":
        for i in range(size - 1):
            later = weights[i + 1 :]
            condensed[places[i] + i + 1 : places[i] + size] *= 2 / (1 / weights[i] + 1 / later)

    pairs, clusters = (condensed, places), (np.arange(size), weights.copy(), np.ones(size))
    links, bounds = np.full(size, -1), np.full(size, -np.inf)
    merges, depth = np.empty((size - 1, 4)), 0
    for steps in blocks(size - 1, _STEPS_AT_ONCE // size):
        span = (steps.start, steps.stop)
        if method == "centroid":
            merging.merge_centroids(pairs, clusters, span, links, bounds, merges)
        else:
            depth = merging.merge_by_chain(pairs, clusters, rule, span, links, depth, merges)
    if method != "centroid":
        merges = _by_height(merges)
    if method != "average":
        merges[:, 2] = np.sqrt(np.maximum(merges[:, 2], 0))
    merges[:, :2].sort()
    return merges


def _by_height(merges: Floats) -> Floats:
    """The merges sorted by height, with the clusters renumbered to match the new order."""
    order, leaves = merges[:, 2].argsort(stable=True), len(merges) + 1
    names = np.append(np.arange(leaves), leaves + order.argsort())
    merges[:, :2] = names[merges[:, :2].astype(int)]
    return merges[order]
