"""The swaps of FasterPAM (Schubert and Rousseeuw 2021)."""

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels.compiling import inline, kernel

# `medoids` (k,); `to_medoids` (k, n), their distances to all rows; `ranks` (2, n), each row's
# nearest and second nearest medoid; and `nearest` (2, n), its distances to those two.
State = tuple[Ints, Floats, Ints, Floats]


@inline
def _changes(distance: float, first: float, second: float) -> tuple[float, float]:
    """The change in a row's cost from adding a medoid, and from then removing its nearest one."""
    kept = distance if distance < first else first
    return kept - first, (distance if distance < second else second) - kept


@kernel
def rank_medoids(state: State, changed: int) -> None:
    """Find each row's two nearest medoids again after one has `changed`, or all for -1."""
    _, to_medoids, ranks, nearest = state
    for i in range(to_medoids.shape[1]):
        first, stop = changed, changed + 1
        if changed < 0 or ranks[0, i] == changed or ranks[1, i] == changed:
            first, stop = 0, len(to_medoids)
            ranks[0, i], ranks[1, i], nearest[0, i], nearest[1, i] = 0, 0, np.inf, np.inf
        for j in range(first, stop):
            if to_medoids[j, i] < nearest[0, i]:
                ranks[1, i], nearest[1, i] = ranks[0, i], nearest[0, i]
                ranks[0, i], nearest[0, i] = j, to_medoids[j, i]
            elif to_medoids[j, i] < nearest[1, i]:
                ranks[1, i], nearest[1, i] = j, to_medoids[j, i]


@kernel
def add_changes(distances: Floats, weights: Floats, state: State, changes: Floats) -> None:
    """Add up the change in the objective for m candidates, from their `distances` (n, m).

    `changes` (k + 1, m) gets the loss from removing each medoid, then the change that all share.
    """
    _, _, ranks, nearest = state
    for i in range(len(weights)):
        own, shared = changes[ranks[0, i]], changes[len(changes) - 1]
        weight, first, second, row = weights[i], nearest[0, i], nearest[1, i], distances[i]
        for c in range(len(row)):
            change, loss = _changes(row[c], first, second)
            shared[c] += weight * change
            own[c] += weight * loss


@kernel
def swap_eagerly(
    matrix: Floats, places: Ints, candidates: Ints, weights: Floats, state: State, losses: Floats
) -> int:
    """Make each candidate's best swap at once, if it helps. Returns the number made.

    The distances (n,) of `candidates[c]` are `matrix[places[c]]`. `losses` (4, k) is scratch.
    """
    medoids, to_medoids, ranks, nearest = state
    swaps, scale = 0, 0.0
    for i in range(len(weights)):
        scale += weights[i] * nearest[0, i]
    for c in range(len(candidates)):
        row, shared, taken = matrix[places[c]], 0.0, False
        for j in range(len(medoids)):
            losses[0, j] = losses[1, j] = losses[2, j] = losses[3, j] = 0
            taken |= medoids[j] == candidates[c]
        for i in range(np.uint64(0 if taken else len(weights))):
            change, loss = _changes(row[i], nearest[0, i], nearest[1, i])
            shared += weights[i] * change
            # Adjacent rows often share a medoid, and would wait for each other on one accumulator.
            losses[i & np.uint64(3), np.uint32(ranks[0, i])] += weights[i] * loss
        best, least = 0, np.inf
        for j in range(len(medoids)):
            loss = losses[0, j] + losses[1, j] + losses[2, j] + losses[3, j]
            if loss < least - 1e-12 * scale:  # of losses equal but for rounding, the first wins
                best, least = j, loss
        if shared + least < -1e-11 * scale:  # a gain of rounding error could make swaps cycle
            medoids[best] = candidates[c]
            for i in range(len(row)):
                to_medoids[best, i] = row[i]
            rank_medoids(state, best)
            swaps += 1
    return swaps
