"""Counts and sums by cluster."""

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels import lanes
from mixdist.engine.kernels.compiling import inline, kernel
from mixdist.engine.kernels.pricing import RowArrays
from mixdist.engine.layout import LANES


@kernel
def add_lines(source: Floats, origins: Ints, targets: Ints, out: Floats) -> None:
    """Add line `origins[t]` of `source` to line `targets[t]` of `out`, for every t."""
    for t in range(len(origins)):
        for j in range(0, out.shape[1], LANES):
            total = lanes.load(out, targets[t], j) + lanes.load(source, origins[t], j)
            lanes.store(out, targets[t], j, total)


@kernel
def move_rows(rows: RowArrays, weights: Floats, old: Ints, new: Ints, counts: Floats) -> int:
    """Move each row whose label changed between the columns of `counts`. Returns how many.

    The last line of `counts` holds the clusters' sizes. An old label of -1 is no cluster.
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
    """By column and cluster, add up the weighted values, and the weight of the gaps."""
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
    """Walk up one column until each cluster has passed its half of the weight."""
    for i in order:
        j = labels[i]
        if halves[j] > 0:
            halves[j] -= weights[i]
            medians[j] = values[i]


@kernel
def sum_deviations(
    values: Floats, weights: Floats, labels: Ints, centers: Floats, closeness: bool, sums: Floats
) -> None:
    """By column and cluster, add up d^2 from the center or, for `closeness`, exp(-d^2 / 2).

    Values and centers lie between 0 and 1.
    """
    for i in range(len(labels)):
        j, weight = np.uint64(labels[i]), weights[i]
        for q in range(len(values)):
            square = (values[q, i] - centers[q, j]) ** 2
            if square == square:
                sums[q, j] += weight * (_bell(square) if closeness else square)


@inline
def _bell(square: float) -> float:
    """exp(-square / 2) from 0 to 1, to 1e-13, in a third of the library's time."""
    x = square * -0.0625
    x2 = x * x
    eighth = (
        1
        + x
        + x2 * (1 / 2 + x * (1 / 6))
        + x2 * x2 * (1 / 24 + x * (1 / 120) + x2 * (1 / 720 + x * (1 / 5040)))
    )
    return ((eighth**2) ** 2) ** 2


@kernel
def add_weighted_lines(lines: Floats, labels: Ints, weights: Floats, totals: Floats) -> None:
    """Add each line, times its weight, to the line of `totals` that its label names."""
    for i in range(len(lines)):
        line, total, weight = lines[i], totals[labels[i]], weights[i]
        for j in range(len(line)):
            total[j] += weight * line[j]


@kernel
def add_absolute_differences(
    values: Floats,
    order: Ints,
    members: tuple[Ints, int, Floats],
    slope: float,
    running: Floats,
    totals: Floats,
) -> None:
    """Add to `totals` each row's summed distance in one column to the members of some clusters.

    `members` are the labels, the first of those clusters, and the weights. Walking up the column,
    `running` holds each cluster's weight and sum below the row, less those above it.
    """
    labels, first, weights = members
    for i in order:
        for j in range(totals.shape[1]):
            totals[i, j] += slope * (values[i] * running[0, j] - running[1, j])
        own = labels[i] - first
        if 0 <= own < totals.shape[1]:
            running[0, own] += 2 * weights[i]
            running[1, own] += 2 * weights[i] * values[i]
