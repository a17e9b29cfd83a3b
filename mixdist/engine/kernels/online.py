"""Kernels that move one row at a time, and update the clusters after each move."""

import math

from mixdist.arrays import TIE, Floats, Ints
from mixdist.engine.kernels.compiling import inline, kernel

_GAIN = 1e-9  # the least saving for which a row moves, so that rounding cannot move it to and fro

# The counts (n_slots + 1, k) with the cluster sizes last, their logarithms, and their inverses.
Tables = tuple[Floats, Floats, Floats]


@inline
def _growth(tables: Tables, slot: int, j: int, weight: float) -> float:
    """How much n ln n grows when a count grows by `weight`, which may be negative."""
    counts, logs, inverses = tables
    x = weight * inverses[slot, j]
    if abs(x) < 0.01:  # the series omits only x^6 / 42, below 3e-14, and spares a logarithm
        series = x * (1 / 2 - x * (1 / 6 - x * (1 / 12 - x * (1 / 20 - x * (1 / 30)))))
        return float(weight * (logs[slot, j] + 1 + series))
    after = counts[slot, j] + weight
    return float((after * math.log(after) if after > 0 else 0) - counts[slot, j] * logs[slot, j])


@inline
def _entropy_change(tables: Tables, slots: Ints, t: int, j: int, weight: float) -> float:
    """The change in cluster j's size times entropy, if it gains `weight` of the row `slots[t]`."""
    change = slots.shape[1] * _growth(tables, len(tables[0]) - 1, j, weight)
    for r in range(slots.shape[1]):
        change -= _growth(tables, slots[t, r], j, weight)
    return float(change)


@inline
def _add(tables: Tables, slot: int, j: int, weight: float) -> None:
    counts, logs, inverses = tables
    counts[slot, j] += weight
    usable = counts[slot, j] if counts[slot, j] > 0 else 1e-300  # keeps the logarithm finite
    logs[slot, j], inverses[slot, j] = math.log(usable), 1 / usable


@kernel
def by_entropy(
    slots: Ints,  # (m, p_cat): those of the visited rows
    visited: Ints,  # (m,)
    weights: Floats,
    labels: Ints,
    tables: Tables,
    by_one: Floats,  # (n_slots + 1, k), scratch: `_growth` for a weight of 1
    added: Floats,  # (k,), scratch
) -> None:
    """Move each `visited` row in turn to the cluster where it adds least entropy."""
    sizes, columns, k = len(tables[0]) - 1, slots.shape[1], len(added)
    for slot in range(sizes + 1):
        for j in range(k):
            by_one[slot, j] = _growth(tables, slot, j, 1.0)
    for t in range(len(visited)):
        weight, own = weights[visited[t]], labels[visited[t]]
        if weight == 1:
            for j in range(k):
                added[j] = columns * by_one[sizes, j]
            for r in range(columns):
                slot = slots[t, r]
                for j in range(k):
                    added[j] -= by_one[slot, j]
        else:
            for j in range(k):
                added[j] = _entropy_change(tables, slots, t, j, weight)
        added[own] = -_entropy_change(tables, slots, t, own, -weight)
        best = 0
        for j in range(k):
            if added[j] < added[best] - TIE * abs(added[best]):
                best = j
        if added[best] < added[own] - _GAIN:
            labels[visited[t]] = best
            for r in range(columns + 1):
                slot = slots[t, r] if r < columns else sizes
                _add(tables, slot, own, -weight)
                _add(tables, slot, best, weight)
                by_one[slot, own] = _growth(tables, slot, own, 1.0)
                by_one[slot, best] = _growth(tables, slot, best, 1.0)


@kernel
def by_similarity(
    cells: tuple[Ints, Ints, Floats],  # the codes, slots and values of Rows
    span: tuple[int, int],
    weights: Floats,
    labels: Ints,
    clusters: tuple[Floats, Floats, Floats, Floats],
    similarity: tuple[Floats, Ints],  # as LevelTables.flat
    root: bool,
    scratch: Floats,  # (2, k)
) -> None:
    """Move each row of `span` in turn to its most similar cluster.

    A row stays counted in its own cluster while it is compared. Of `clusters`, `totals`
    (n_slots + p_num, k) are the members' summed similarity to each slot, then their numeric sums;
    `counts` (p + 1, k) are the observed weight in each column, then the cluster sizes; `fallback`
    replaces a total over a count of 0; and `column_weights` are (p, k).
    """
    codes, slots, values = cells
    totals, counts, fallback, column_weights = clusters
    flat, offsets = similarity
    p_cat, sizes, numeric = len(codes), len(counts) - 1, slots[len(codes)]
    for i in range(span[0], span[1]):
        normalizer = 0.0
        for j in range(totals.shape[1]):
            similar, squares = 0.0, 0.0
            for r in range(sizes):
                slot = slots[r] + codes[r, i] if r < p_cat else numeric + r - p_cat
                mean = totals[slot, j] / counts[r, j] if counts[r, j] > 0 else fallback[slot, j]
                if r < p_cat:
                    similar += column_weights[r, j] * mean
                elif values[r - p_cat, i] == values[r - p_cat, i]:
                    squares += column_weights[r, j] * (values[r - p_cat, i] - mean) ** 2
            distance = math.sqrt(squares) if root else squares
            near = math.exp(-0.5 * distance) if len(values) else 1.0
            scratch[0, j], scratch[1, j] = similar, near
            normalizer += near if counts[sizes, j] > 0 else 0
        best, most = 0, -1.0
        for j in range(totals.shape[1]):
            similar = scratch[0, j] + (scratch[1, j] / normalizer if len(values) else 0)
            if counts[sizes, j] > 0 and similar > most + TIE * abs(most):
                best, most = j, similar

        own, labels[i] = int(labels[i]), best
        for side in range(0 if own == best else 1 if own < 0 else 2):
            j, weight = (own, -weights[i]) if side else (best, weights[i])
            counts[sizes, j] += weight
            for r in range(p_cat):
                if slots[r] + codes[r, i] < slots[r + 1] - 1:
                    counts[r, j] += weight
                    start = offsets[slots[r] + codes[r, i]]
                    for b in range(slots[r + 1] - slots[r]):
                        totals[slots[r] + b, j] += weight * flat[start + b]
            for q in range(len(values)):
                if values[q, i] == values[q, i]:
                    counts[p_cat + q, j] += weight
                    totals[numeric + q, j] += weight * values[q, i]
