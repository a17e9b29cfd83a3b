"""Bivariate residuals: the association between two columns that a latent class model leaves out."""

from functools import partial
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd

from mixdist.algorithms.mixture.model import MixtureParameters
from mixdist.algorithms.mixture.outcome import MixtureClustering
from mixdist.arrays import Floats, blocks, divide, starts_of
from mixdist.engine.costs import Costs
from mixdist.engine.counting import count_pairs
from mixdist.engine.expectation import level_counts, responsibilities
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.fitting.fit import Fit
from mixdist.limits import require_memory, require_time
from mixdist.workers import Workers, interruptible

_MOST_COLUMNS = 1000  # which make half a million pairs
_REMEDY = "Fit fewer columns, or group rare levels."


def bivariate_residuals(fit: Fit) -> pd.DataFrame:
    """A row for each pair of columns, with the greatest residual first.

    With a numeric column, chi-square is the number of rows times the squared correlation, or
    correlation ratio, within the classes. A correlation that the model implies is taken off.
    """
    model, problem = fit.clustering, fit.problem
    assert isinstance(model, MixtureClustering)
    assert model.likelihood is not None
    rows, parameters, encoder = problem.encoded, model.parameters, problem.encoder
    p, first, levels = rows.width, len(rows.codes), int(rows.n_levels.sum())
    if p > _MOST_COLUMNS:
        raise MixdistError(
            f"residuals() takes up to {_MOST_COLUMNS:,} columns, not {p:,}. {_REMEDY}"
        )
    require_memory(6 * levels**2 + 3 * fit.k * p**2, "The residuals", _REMEDY)
    require_time(len(rows) * fit.k * p**2 / 4, "The residuals", _REMEDY)
    both, observed, *numeric = problem.total(partial(_sums, fit.costs, parameters.means))

    chi2, n = np.zeros((p, p)), both.sum(axis=0)
    if first:
        column, starts = np.repeat(np.arange(first), rows.n_levels), starts_of(rows.n_levels)[:-1]
        expected = np.zeros_like(observed)
        for j, sizes in enumerate(both):
            expected += sizes[np.ix_(column, column)] * _two_way(parameters, j)
        cells = divide((observed - expected) ** 2, expected)
        chi2[:first, :first] = np.add.reduceat(np.add.reduceat(cells, starts), starts, axis=1)
    if p > first:
        chi2[:, first:] = n[:, first:] * _unexplained(rows, parameters, *numeric)

    free = np.ones(p, dtype=int)
    free[:first] = [np.count_nonzero(each.counts) - 1 for each in encoder.categorical]
    linked = np.zeros((p, p), dtype=bool)
    for parent, child in parameters.structure.effects:
        linked[parent, child] = linked[child, parent] = True
    place = {each: r for r, each in enumerate(encoder.stacked)}
    left, right = np.triu_indices(p, 1)  # in the table's order
    a, b = np.sort(np.array([place[each] for each in encoder.columns])[[left, right]], axis=0)
    names, df = pd.Index(encoder.names, tupleize_cols=False), np.outer(free, free)[a, b]
    found = np.where((n[a, b] > 0) & (df > 0), chi2[a, b] / model.likelihood.design_effect, np.nan)
    table = {"column": names[left], "other": names[right], "residual": found / np.maximum(df, 1)}
    frame = pd.DataFrame(table | {"chi2": found, "df": df, "direct_effect": linked[a, b]})
    return frame.sort_values("residual", ascending=False, kind="stable", ignore_index=True)


def _sums(costs: Costs, means: Floats, rows: Rows, weights: Floats) -> tuple[Floats, ...]:
    """Each class's rows with both of two columns, the two-way tables, and `_unexplained`'s sums."""
    (q, k), p, first = means.shape, rows.width, len(rows.codes)
    both, products, squares = np.zeros((k, p, p)), np.zeros((q, q)), np.zeros((p, q))
    by_level = np.zeros((rows.slots[-1], 2 * q))
    for block in interruptible(blocks(len(rows), 2**20 // (p + k))):
        some, mean = rows.take(block), np.zeros((q, len(weights[block])))
        known, shares = some.presence * 1.0, responsibilities(costs.matrix(some)).T * weights[block]
        for j, own in enumerate(shares):
            deviations = np.nan_to_num(some.values - means[:, j, None])
            both[j] += (known * own) @ known.T
            products += (weighted := deviations * own) @ deviations.T
            squares += known @ (weighted * deviations).T
            mean += weighted
        if q and first:
            by_level += level_counts(some, np.vstack([mean, known[first:] * weights[block]]).T)
    tables = count_pairs(rows, weights, Workers()) if first else np.zeros(0)
    return both, tables, products, squares, by_level


def _two_way(parameters: MixtureParameters, j: int) -> Floats:
    """The probabilities (L, L) of each two levels in class j, through any direct effects."""
    pairing, parents = parameters.structure.pairing, parameters.structure.level_parents
    starts = starts_of(pairing.n_levels)
    joint, margins = np.zeros((starts[-1], starts[-1])), np.zeros(starts[-1])
    graph = {child: [parent] * (parent >= 0) for child, parent in enumerate(parents)}
    for child in TopologicalSorter(graph).static_order():
        own, parent = slice(*starts[child : child + 2]), parents[child]
        shares = parameters.shares[pairing.slots[child] : pairing.slots[child + 1] - 1, j]
        if parent < 0:
            joint[:, own], margins[own] = np.outer(margins, shares), shares
        else:
            given = slice(*starts[parent : parent + 2])
            steps = shares.reshape(-1, pairing.n_levels[child])[:-1]
            joint[:, own], margins[own] = joint[:, given] @ steps, margins[given] @ steps
        joint[own] = joint[:, own].T.copy()
        joint[own, own] = np.diag(margins[own])
    return joint


def _unexplained(
    rows: Rows, parameters: MixtureParameters, products: Floats, squares: Floats, by_level: Floats
) -> Floats:
    """Chi-square for each row (p, p_num), of every column against each numeric one."""
    structure, first = parameters.structure, len(rows.codes)
    sums, counts = np.hsplit(by_level, 2)
    between = rows.sum_by_column(divide(sums**2, counts))
    between -= divide(rows.sum_by_column(sums) ** 2, rows.sum_by_column(counts))
    paths = structure.through_parents(
        np.diag(np.sqrt(parameters.variances @ parameters.mixing_weights))
    )
    paths /= np.linalg.norm(paths, axis=1, keepdims=True)
    implied, observed = (
        paths @ paths.T,
        divide(products, np.sqrt(squares[first:] * squares[first:].T)),
    )
    excess = divide(observed - implied, 1 - implied**2)  # over its standard error in one row
    return np.vstack([divide(np.maximum(between, 0), squares[:first]), excess**2])
