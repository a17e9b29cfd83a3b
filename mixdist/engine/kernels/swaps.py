"""The swaps of FasterPAM (Schubert and Rousseeuw 2021).

`state` = (medoids, lines, ranks, nearest). `lines[j]` are the distances from medoid j to all
rows. `ranks` hold each row's nearest and second nearest medoid, and `nearest` their distances.
"""

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels.compiling import inline, kernel

State = tuple[Ints, Floats, Ints, Floats]


@inline
def _changes(distance: float, first: float, second: float) -> tuple[float, float]:
    """What a row gains from a new medoid, and what it then loses if its own is removed."""
    kept = distance if distance < first else first
    return kept - first, (distance if distance < second else second) - kept


@kernel
def rank_medoids(state: State, changed: int) -> None:
    """Find each row's two nearest medoids again after one has `changed`, or all for -1."""
    _, lines, ranks, nearest = state
    for i in range(lines.shape[1]):
        first, stop = changed, changed + 1
        if changed < 0 or ranks[0, i] == changed or ranks[1, i] == changed:
            first, stop = 0, len(lines)
            ranks[0, i], ranks[1, i], nearest[0, i], nearest[1, i] = 0, 0, np.inf, np.inf
        for j in range(first, stop):
            if lines[j, i] < nearest[0, i]:
                ranks[1, i], nearest[1, i] = ranks[0, i], nearest[0, i]
                ranks[0, i], nearest[0, i] = j, lines[j, i]
            elif lines[j, i] < nearest[1, i]:
                ranks[1, i], nearest[1, i] = j, lines[j, i]


@kernel
def add_changes(distances: Floats, weights: Floats, state: State, changes: Floats) -> None:
    """For each candidate, a column of `distances`: each medoid's loss, then the shared gain."""
    _, _, ranks, nearest = state
    for i in range(len(weights)):
        own, shared = changes[ranks[0, i]], changes[len(changes) - 1]
        weight, first, second, line = weights[i], nearest[0, i], nearest[1, i], distances[i]
        for c in range(len(line)):
            gain, loss = _changes(line[c], first, second)
            shared[c] += weight * gain
            own[c] += weight * loss


@kernel
def swap_eagerly(
    lines: Floats, places: Ints, candidates: Ints, weights: Floats, state: State, losses: Floats
) -> int:
    """Make each candidate's best swap at once, if it helps. Returns the number made.

    The distances of `candidates[c]` are `lines[places[c]]`. `losses` is four lines of scratch.
    """
    medoids, own_lines, ranks, nearest = state
    swaps, scale = 0, 0.0
    for i in range(len(weights)):
        scale += weights[i] * nearest[0, i]
    for c in range(len(candidates)):
        line, shared, taken = lines[places[c]], 0.0, False
        for j in range(len(medoids)):
            losses[0, j] = losses[1, j] = losses[2, j] = losses[3, j] = 0
            taken |= medoids[j] == candidates[c]
        for i in range(np.uint64(0 if taken else len(weights))):
            gain, loss = _changes(line[i], nearest[0, i], nearest[1, i])
            shared += weights[i] * gain
            # Neighbouring rows share a medoid, and would wait for each other on one line.
            losses[i & np.uint64(3), np.uint32(ranks[0, i])] += weights[i] * loss
        best, least = 0, np.inf
        for j in range(len(medoids)):
            loss = losses[0, j] + losses[1, j] + losses[2, j] + losses[3, j]
            if loss < least - 1e-12 * scale:
                best, least = j, loss
        if shared + least < -1e-11 * scale:
            medoids[best] = candidates[c]
            for i in range(len(line)):
                own_lines[best, i] = line[i]
            rank_medoids(state, best)
            swaps += 1
    return swaps
