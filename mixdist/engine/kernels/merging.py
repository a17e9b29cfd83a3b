"""Agglomerative clustering by the update formulas of Lance and Williams.

`pairs` = (condensed, places): the distance for i < j is `condensed[places[i] + j]`.
`clusters` = (names, weights, leaves), each (n,): a cluster's number in SciPy's scheme, its weight
(0 once merged into another), and its number of leaves.
Each kernel makes the merges of `span`, and writes them to `merges` (n - 1, 4) in SciPy's form.
"""

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels.compiling import inline, kernel

Pairs = tuple[Floats, Ints]
Clusters = tuple[Ints, Floats, Floats]

_AVERAGE, _WARD, _CENTROID = range(3)


@inline
def _cell(places: Ints, i: int, j: int) -> int:
    return int(places[i] + j if i < j else places[j] + i)


@inline
def _merge(
    pairs: Pairs, clusters: Clusters, rule: int, a: int, b: int, step: int, merges: Floats
) -> None:
    """Merge clusters a and b, and update the distances. The union takes the place of b."""
    (condensed, places), (names, weights, leaves) = pairs, clusters
    height, left, right = condensed[_cell(places, a, b)], weights[a], weights[b]
    both = left + right
    merges[step, 0], merges[step, 1] = names[a], names[b]
    merges[step, 2], merges[step, 3] = height, leaves[a] + leaves[b]
    names[b], weights[a], weights[b], leaves[b] = len(names) + step, 0, both, merges[step, 3]
    for i in range(len(names)):
        if weights[i] > 0 and i != b:
            to_a, to_b = condensed[_cell(places, i, a)], condensed[_cell(places, i, b)]
            if rule == _WARD:
                merged = (left + weights[i]) * to_a + (right + weights[i]) * to_b
                merged = (merged - weights[i] * height) / (both + weights[i])
            else:
                merged = (left * to_a + right * to_b) / both
            if rule == _CENTROID:
                merged -= left * right * height / both**2
            else:  # not even rounding may bring the union nearer than both of its parts
                nearer = to_a if to_a < to_b else to_b
                merged = merged if merged > nearer else nearer
            condensed[_cell(places, i, b)] = merged


@kernel
def merge_by_chain(
    pairs: Pairs,
    clusters: Clusters,
    rule: int,
    span: tuple[int, int],
    chain: Ints,  # (n,), of which the first `depth` are in use
    depth: int,
    merges: Floats,
) -> int:
    """Merge reciprocal nearest neighbors, by the nearest-neighbor chain. Returns its new `depth`.

    This takes quadratic time whatever the ties, but the merges come in no order of height.
    """
    (condensed, places), weights = pairs, clusters[1]
    for step in range(span[0], span[1]):
        if depth == 0:
            chain[0], depth = 0, 1
            while weights[chain[0]] == 0:
                chain[0] += 1
        while True:
            a, b, least = chain[depth - 1], -1, np.inf
            if depth > 1:  # the previous link wins a tie, or the chain could go round
                b = chain[depth - 2]
                least = condensed[_cell(places, a, b)]
            for i in range(len(weights)):
                if weights[i] > 0 and i != a and (b < 0 or condensed[_cell(places, a, i)] < least):
                    b, least = i, condensed[_cell(places, a, i)]
            if depth > 1 and b == chain[depth - 2]:
                break
            chain[depth], depth = b, depth + 1
        depth -= 2
        _merge(pairs, clusters, rule, a if a < b else b, b if a < b else a, step, merges)
    return depth


@kernel
def merge_centroids(
    pairs: Pairs,
    clusters: Clusters,
    span: tuple[int, int],
    nearest: Ints,  # (n,)
    bounds: Floats,  # (n,)
    merges: Floats,
) -> None:
    """Always merge the nearest pair of all, as a union may be nearer than either of its parts.

    Each cluster has its `nearest` later cluster, and a lower bound on the distance to that, which
    is checked only when it is the least.
    """
    (condensed, places), weights = pairs, clusters[1]
    size = len(weights)
    for step in range(span[0], span[1]):
        while True:
            a, least = 0, np.inf
            for i in range(size - 1):
                if bounds[i] < least:
                    a, least = i, bounds[i]
            b = nearest[a]
            if b >= 0 and weights[b] > 0 and condensed[places[a] + b] == least:
                break
            for i in range(a, size - 1 if b < 0 else a + 1):  # at first, all are unknown
                bounds[i] = np.inf
                for j in range(i + 1, size):
                    if condensed[places[i] + j] < bounds[i] and weights[j] > 0:
                        nearest[i], bounds[i] = j, condensed[places[i] + j]

        _merge(pairs, clusters, _CENTROID, a, b, step, merges)
        bounds[a] = bounds[b] = np.inf
        for i in range(size):
            owner, other = (i, b) if i < b else (b, i)
            if weights[i] > 0 and i != b and condensed[places[owner] + other] < bounds[owner]:
                nearest[owner], bounds[owner] = other, condensed[places[owner] + other]
