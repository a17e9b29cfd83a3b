"""Counts and sums by cluster."""

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels import RowArrays, lanes
from mixdist.engine.kernels.compiling import inline, kernel
from mixdist.engine.layout import LANES


@kernel
def add_lines(source: Floats, origins: Ints, targets: Ints, out: Floats) -> None:
    """Add `source[origins[t]]` to `out[targets[t]]` for every t. Both tables are (any, k_pad)."""
    for t in range(len(origins)):
        for j in range(0, out.shape[1], LANES):
            lanes.add(out, targets[t], j, lanes.load(source, origins[t], j))


@kernel
def move_rows(rows: RowArrays, weights: Floats, old: Ints, new: Ints, counts: Floats) -> int:
    """Update `counts` for the rows whose label differs in `old` and `new` (n,). Returns how many.

    `counts` is (n_lines + 1, k_pad), with the cluster sizes last. An old label of -1 is no cluster.
    """
    codes, starts, _ = rows
    sizes, moved = len(counts) - 1, 0
    for i in range(len(new)):
        if old[i] != new[i]:
            moved += 1
            weight, target, origin = weights[i], np.uint64(new[i]), old[i]
            counts[sizes, target] += weight
            for g in range(len(codes)):
                counts[np.uint64(starts[g] + codes[g, i]), target] += weight
            if origin >= 0:
                counts[sizes, origin] -= weight
                for g in range(len(codes)):
                    counts[np.uint64(starts[g] + codes[g, i]), origin] -= weight
    return moved


@kernel
def sum_values(values: Floats, weights: Floats, labels: Ints, sums: Floats, absent: Floats) -> None:
    """Add weighted `values` (p_num, n) to `sums` (p_num, k), and NaNs' weights to `absent`."""
    for i in range(len(labels)):
        j, weight = np.uint64(labels[i]), weights[i]
        for q in range(len(values)):
            value = values[q, i]
            if value == value:
                sums[q, j] += weight * value
            else:
                absent[q, j] += weight


@kernel
def find_medians(
    values: Floats, order: Ints, weights: Floats, labels: Ints, halves: Floats, medians: Floats
) -> None:
    """Set `medians` (k,) where each cluster's weight passes `halves` (k,), up `values[order]`."""
    for i in order:
        j = labels[i]
        if halves[j] > 0:
            halves[j] -= weights[i]
            medians[j] = values[i]


@kernel
def sum_deviations(
    values: Floats, weights: Floats, labels: Ints, centers: Floats, closeness: bool, sums: Floats
) -> None:
    """Add weighted d^2, or for `closeness` exp(-d^2 / 2), to `sums` (p_num, k).

    d is the difference of `values` (p_num, n) from `centers` (p_num, k). Both lie between 0 and 1.
    """
    for i in range(len(labels)):
        j, weight = np.uint64(labels[i]), weights[i]
        for q in range(len(values)):
            square = (values[q, i] - centers[q, j]) ** 2
            if square == square:
                sums[q, j] += weight * (_gaussian(square) if closeness else square)


@inline
def _gaussian(square: float) -> float:
    """exp(-square / 2) for `square` from 0 to 1, to 1e-13, in a third of the library's time."""
    x = square * -0.0625
    x2 = x * x
    low = 1 + x + x2 * (1 / 2 + x * (1 / 6))  # the Taylor series of exp(x), in two halves
    high = 1 / 24 + x * (1 / 120) + x2 * (1 / 720 + x * (1 / 5040))
    return (((low + x2 * x2 * high) ** 2) ** 2) ** 2


@kernel
def add_by_label(distances: Floats, labels: Ints, weights: Floats, totals: Floats) -> None:
    """Add each `weights[i] * distances[i]` to `totals[labels[i]]`. They are (n, m) and (k, m)."""
    for i in range(len(distances)):
        row, total, weight = distances[i], totals[labels[i]], weights[i]
        for j in range(len(row)):
            total[j] += weight * row[j]


@kernel
def add_absolute_differences(
    values: Floats,  # (n,): one numeric column
    order: Ints,  # (n,): sorts it
    members: tuple[Ints, int, Floats],  # the labels, the first of a few clusters, and the weights
    slope: float,
    running: Floats,  # (2, few)
    totals: Floats,  # (n, few)
) -> None:
    """Add to `totals` each row's summed distance in one column to the members of a few clusters.

    `running` holds each cluster's weight and sum below the current value, minus those above it.
    """
    labels, first, weights = members
    for i in order:
        for j in range(totals.shape[1]):
            totals[i, j] += slope * (values[i] * running[0, j] - running[1, j])
        own = labels[i] - first
        if 0 <= own < totals.shape[1]:
            running[0, own] += 2 * weights[i]
            running[1, own] += 2 * weights[i] * values[i]
