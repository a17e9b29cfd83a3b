"""Move one row at a time."""

import math

from mixdist.arrays import TIE, Floats, Ints
from mixdist.engine.kernels.compiling import inline, kernel

_GAIN = 1e-9  # what another cluster must save for a row to leave its own


@inline
def _growth(tables: tuple[Floats, Floats, Floats], line: int, j: int, weight: float) -> float:
    """How much n ln n grows when a count grows by `weight`, which may be negative."""
    counts, logs, inverses = tables
    x = weight * inverses[line, j]
    if abs(x) < 0.01:  # the series is exact to rounding, and spares a logarithm
        series = x * (1 / 2 - x * (1 / 6 - x * (1 / 12 - x * (1 / 20 - x * (1 / 30)))))
        return float(weight * (logs[line, j] + 1 + series))
    after = counts[line, j] + weight
    return float((after * math.log(after) if after > 0 else 0) - counts[line, j] * logs[line, j])


@inline
def _entropy_change(
    tables: tuple[Floats, Floats, Floats], slots: Ints, t: int, j: int, weight: float
) -> float:
    change = slots.shape[1] * _growth(tables, len(tables[0]) - 1, j, weight)
    for r in range(slots.shape[1]):
        change -= _growth(tables, slots[t, r], j, weight)
    return float(change)


@inline
def _add(tables: tuple[Floats, Floats, Floats], line: int, j: int, weight: float) -> None:
    counts, logs, inverses = tables
    counts[line, j] += weight
    usable = counts[line, j] if counts[line, j] > 0 else 1e-300
    logs[line, j], inverses[line, j] = math.log(usable), 1 / usable


@kernel
def by_entropy(
    slots: Ints,
    visited: Ints,
    weights: Floats,
    labels: Ints,
    tables: tuple[Floats, Floats, Floats],
    by_one: Floats,
    added: Floats,
) -> None:
    """Row `visited[t]` has the slots `slots[t]`.

    `tables` are the counts by slot and cluster, with the sizes last, their logarithms and their
    inverses. `added` is scratch, as is `by_one`, which keeps the growths for a weight of 1.
    """
    sizes, columns, k = len(tables[0]) - 1, slots.shape[1], len(added)
    for line in range(sizes + 1):
        for j in range(k):
            by_one[line, j] = _growth(tables, line, j, 1.0)
    for t in range(len(visited)):
        weight, own = weights[visited[t]], labels[visited[t]]
        if weight == 1:
            for j in range(k):
                added[j] = columns * by_one[sizes, j]
            for r in range(columns):
                line = slots[t, r]
                for j in range(k):
                    added[j] -= by_one[line, j]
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
                line = slots[t, r] if r < columns else sizes
                _add(tables, line, own, -weight)
                _add(tables, line, best, weight)
                by_one[line, own] = _growth(tables, line, own, 1.0)
                by_one[line, best] = _growth(tables, line, best, 1.0)


@kernel
def by_similarity(
    cells: tuple[Ints, Ints, Floats],
    span: tuple[int, int],
    weights: Floats,
    labels: Ints,
    clusters: tuple[Floats, Floats, Floats, Floats],
    likeness: tuple[Floats, Ints],
    root: bool,
    scratch: Floats,
) -> None:
    """A row stays counted in its own cluster while it is compared.

    `clusters` are: the summed similarity to each slot and then the numeric sums; the weight
    present in each column and then the sizes; what stands in for a quotient of those when nothing
    is present; and the weights of the columns.
    """
    codes, slots, values = cells
    totals, counts, known, column_weights = clusters
    flat, line_starts = likeness
    levels, sizes, numeric = len(codes), len(counts) - 1, slots[len(codes)]
    for i in range(span[0], span[1]):
        nearness = 0.0
        for j in range(totals.shape[1]):
            similar, far = 0.0, 0.0
            for r in range(sizes):
                line = slots[r] + codes[r, i] if r < levels else numeric + r - levels
                mean = totals[line, j] / counts[r, j] if counts[r, j] > 0 else known[line, j]
                if r < levels:
                    similar += column_weights[r, j] * mean
                elif values[r - levels, i] == values[r - levels, i]:
                    far += column_weights[r, j] * (values[r - levels, i] - mean) ** 2
            near = math.exp(-0.5 * (math.sqrt(far) if root else far)) if len(values) else 1.0
            scratch[0, j], scratch[1, j] = similar, near
            nearness += near if counts[sizes, j] > 0 else 0
        best, most = 0, -1.0
        for j in range(totals.shape[1]):
            similar = scratch[0, j] + (scratch[1, j] / nearness if len(values) else 0)
            if counts[sizes, j] > 0 and similar > most + TIE * abs(most):
                best, most = j, similar

        own, labels[i] = int(labels[i]), best
        for side in range(0 if own == best else 1 if own < 0 else 2):
            j, weight = (own, -weights[i]) if side else (best, weights[i])
            counts[sizes, j] += weight
            for r in range(levels):
                if slots[r] + codes[r, i] < slots[r + 1] - 1:
                    counts[r, j] += weight
                    start = line_starts[slots[r] + codes[r, i]]
                    for b in range(slots[r + 1] - slots[r]):
                        totals[slots[r] + b, j] += weight * flat[start + b]
            for q in range(len(values)):
                if values[q, i] == values[q, i]:
                    counts[levels + q, j] += weight
                    totals[numeric + q, j] += weight * values[q, i]
