"""The steps of a mixture model's E-step, each a loop of its own over one block of rows.

A `batch` (block length, k_pad) holds first the rows' costs, and then their responsibilities.
"""

import math
from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels import NormalArrays, lanes
from mixdist.engine.kernels.compiling import inline, kernel
from mixdist.engine.kernels.lookups import keep_cheaper
from mixdist.engine.kernels.softmax import exponentiate
from mixdist.engine.layout import LANES


@inline
def _cell(values: Floats, i: Any, q: int, normals: NormalArrays, j: int) -> tuple[Any, float, Any]:
    """An observed cell's residuals, their relative precision, and its costs before the cap."""
    means, scales, offsets, parents, slopes, noise, _, _ = normals
    residual, unknown = lanes.full(values[q, i]) - lanes.load(means, q, j), 0.0
    for m in range(parents.shape[1]):
        if parents[q, m] < 0:
            break
        p = np.uint64(parents[q, m])
        if values[p, i] == values[p, i]:
            deviation = lanes.full(values[p, i]) - lanes.load(means, p, j)
            residual = residual - lanes.full(slopes[q, m]) * deviation
        else:
            unknown += noise[q, m]
    term = lanes.load(scales, q, j) * residual * residual
    if unknown == 0:
        return residual, 1.0, term + lanes.load(offsets, q, j)
    precision = 1 / (1 + unknown * unknown)
    term = term * lanes.full(precision) - lanes.full(math.log(precision) / 2)
    return residual, precision, term + lanes.load(offsets, q, j)


@kernel
def fill_costs(
    levels: tuple[Ints, Ints, Floats, Floats],  # fused codes, starts, their table, and the base
    values: Floats,
    normals: NormalArrays,
    first: int,
    batch: Floats,
) -> None:
    """Set `batch` to the costs of the rows from `first` on, as `MixtureCosts` defines them."""
    (codes, starts, table, base), caps, weights = levels, normals[6], normals[7]
    for j in range(0, batch.shape[1], LANES):
        for t in range(np.uint64(len(batch))):
            total = lanes.load(base, 0, j)
            for g in range(len(codes)):
                total = total + lanes.load(table, starts[g] + codes[g, np.uint64(first) + t], j)
            lanes.store(batch, t, j, total)
        for q in range(len(values)):
            cap, weight = lanes.full(caps[q]), lanes.full(weights[q])
            for t in range(np.uint64(len(batch))):
                i = np.uint64(first) + t
                if values[q, i] == values[q, i]:
                    cost = _cell(values, i, q, normals, j)[2]
                    lanes.add(batch, t, j, weight * lanes.lesser(cost, cap))


@kernel
def assign(batch: Floats, labels: Ints, least: Floats) -> None:
    """Set each row's cheapest cluster in `labels`, and its cost in `least`."""
    for t in range(np.uint64(len(batch))):
        best, label = np.inf, 0
        for j in range(0, batch.shape[1], LANES):
            best, label = keep_cheaper(lanes.load(batch, t, j), j, best, label)
        labels[t], least[t] = label, best


@kernel
def normalize(batch: Floats, weights: Floats, odds: Floats, sums: Floats) -> tuple[float, float]:
    """Turn the costs of `batch` into responsibilities times the rows' `weights`.

    Returns the log-likelihood and the responsibilities' entropy. `odds` is scratch of the batch's
    shape, and `sums` of its length.
    """
    log_likelihood, expected = 0.0, lanes.full(0.0)
    for t in range(np.uint64(len(batch))):
        for j in range(0, batch.shape[1], LANES):
            lanes.store(odds, t, j, lanes.load(batch, t, j))
        least, sums[t] = exponentiate(odds, t)
        log_likelihood -= weights[t] * least
        for j in range(0, batch.shape[1], LANES):  # bounded, since padding costs infinity
            excess = lanes.lesser(lanes.load(batch, t, j) - lanes.full(least), lanes.full(1e3))
            shares = lanes.load(odds, t, j) * lanes.full(weights[t] / sums[t])
            expected = expected + shares * excess
            lanes.store(batch, t, j, shares)
    logs = 0.0
    for t in range(np.uint64(len(batch))):
        logs += weights[t] * math.log(sums[t])
    return log_likelihood + logs, lanes.total(expected) + logs


@kernel
def add_levels(codes: Ints, starts: Ints, first: int, batch: Floats, by_line: Floats) -> None:
    """Add the rows' responsibilities to `by_line` (n_lines + 1, k_pad), with the sizes last."""
    for j in range(0, batch.shape[1], LANES):
        sizes = lanes.full(0.0)
        for t in range(np.uint64(len(batch))):
            shares = lanes.load(batch, t, j)
            sizes = sizes + shares
            for g in range(len(codes)):
                lanes.add(by_line, starts[g] + codes[g, np.uint64(first) + t], j, shares)
        lanes.add(by_line, len(by_line) - 1, j, sizes)


@kernel
def add_moments(
    values: Floats, normals: NormalArrays, first: int, batch: Floats, moments: Floats
) -> None:
    """Add to `moments` (3 * p_num, k_pad) those of the residuals, without cells at their cap."""
    for j in range(0, batch.shape[1], LANES):
        for q in range(len(values)):
            cap = lanes.full(normals[6][q])
            present = sums = squares = lanes.full(0.0)
            for t in range(np.uint64(len(batch))):
                i = np.uint64(first) + t
                if values[q, i] == values[q, i]:
                    residual, precision, cost = _cell(values, i, q, normals, j)
                    shares = lanes.load(batch, t, j) * lanes.full(precision)
                    shares = lanes.if_equal(cost, lanes.lesser(cost, cap), shares)
                    present, term = present + shares, shares * residual
                    sums, squares = sums + term, squares + term * residual * lanes.full(precision)
            lanes.add(moments, q, j, present)
            lanes.add(moments, len(values) + q, j, sums)
            lanes.add(moments, 2 * len(values) + q, j, squares)
