"""Agglomeration by the updates of Lance and Williams."""

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels.compiling import kernel

_AVERAGE, _WARD = 0, 1


@kernel
def merge_nearest(
    condensed: Floats,
    places: Ints,
    clusters: tuple[Ints, Floats, Floats, Ints, Floats],
    rule: int,
    first: int,
    stop: int,
    merges: Floats,
) -> None:
    """Make the merges from `first` to `stop`. The pair i < j is `condensed[places[i] + j]`.

    Each cluster has a name, a weight (0 once merged away), a number of leaves, its nearest later
    cluster, and a lower bound on the distance to that, which is checked only when it is the least.
    """
    names, weights, leaves, nearest, bounds = clusters
    size = len(names)
    for step in range(first, stop):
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

        merges[step, 0] = names[a] if names[a] < names[b] else names[b]
        merges[step, 1] = names[a] + names[b] - merges[step, 0]
        merges[step, 2], merges[step, 3] = least, leaves[a] + leaves[b]
        left, right = weights[a], weights[b]
        both = left + right
        names[b], weights[b], leaves[b] = size + step, both, merges[step, 3]
        weights[a], bounds[a], bounds[b] = 0, np.inf, np.inf
        for i in range(size):
            if weights[i] > 0 and i != b:
                to_a = condensed[places[i] + a if i < a else places[a] + i]
                cell = places[i] + b if i < b else places[b] + i
                if rule == _WARD:
                    merged = (left + weights[i]) * to_a + (right + weights[i]) * condensed[cell]
                    merged = (merged - weights[i] * least) / (both + weights[i])
                else:
                    merged = (left * to_a + right * condensed[cell]) / both
                    merged -= 0 if rule == _AVERAGE else left * right * least / both**2
                condensed[cell] = merged
                owner, other = (i, b) if i < b else (b, i)
                if merged < bounds[owner]:
                    nearest[owner], bounds[owner] = other, merged
