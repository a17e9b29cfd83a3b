"""A latent class model's estimates, in the user's own labels and units."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.mixture.model import MixtureParameters
from mixdist.arrays import IN_CACHE, Floats, blocks, divide
from mixdist.encoding.numeric import NumericEncoder
from mixdist.engine.costs import Costs
from mixdist.engine.expectation import responsibilities
from mixdist.engine.rows import Rows
from mixdist.fitting.fit import Fit
from mixdist.limits import require_memory
from mixdist.table.quantities import Unit


def probabilities(fit: Fit) -> pd.DataFrame:
    """Each row's posterior probability of each cluster."""
    require_memory(3 * len(fit.labels) * fit.k, "Each row's probabilities", "Use fewer clusters.")
    rows, _, places = fit.with_excluded(fit.problem.encoder, fit.problem.encoded)
    by_row = responsibilities(fit.costs.matrix(rows)[:, fit.order])[places]
    by_row[places < 0] = np.nan
    return pd.DataFrame(by_row, fit.problem.table.whole_index, pd.RangeIndex(fit.k, name="cluster"))


def class_table(parameters: MixtureParameters, fit: Fit) -> pd.DataFrame:
    """The estimates, with a column for each cluster.

    `sd` is the class's own spread, with rows weighted by their posterior probabilities, and so is
    the `mean` of a transformed column. `model_sd` is the deviation that the likelihood uses.
    """
    encoders, numbers = fit.problem.encoder.numeric, []
    if encoders:
        centers = untransformed(encoders, parameters.means)
        present, sums, squares = fit.problem.total(partial(_moments, encoders, fit.costs, centers))
        shifts = divide(sums, present)
        spreads = np.sqrt(np.maximum(divide(squares, present) - shifts**2, 0))
        spreads[present < 1e-6] = np.nan  # the class has no value in the column
    for q, each in enumerate(encoders):
        column, mean = each.column, centers[q] + shifts[q] * (not each.is_linear)
        span, model_sd = column.high - column.low, each.span * np.sqrt(parameters.variances[q])
        numbers.append([column.unit.origin + column.low + span * mean, span * spreads[q], model_sd])
    shares = parameters.shares[parameters.structure.pairing.marginal_slots]
    return labelled(fit, parameters.mixing_weights, shares, numbers)


def labelled(fit: Fit, sizes: Floats, shares: Floats, numbers: Sequence[Any]) -> pd.DataFrame:
    """A table of figures for the classes (k,), the slots (n_slots, k) and each numeric column."""
    encoder, slots = fit.problem.encoder, fit.problem.encoded.slots
    lines: list[tuple[tuple[Any, Any], Floats]] = [(("(class)", "share"), sizes)]
    for each, first in zip(encoder.categorical, slots, strict=False):
        levels, column = each.levels, each.column
        lines += [
            ((column.name, levels[a]), shares[first + a]) for a in column.display_order(levels)
        ]
    for numeric, own in zip(encoder.numeric, numbers, strict=True):
        names = ["mean", "sd", "model_sd"][: 2 + numeric.is_linear]
        lines += [((numeric.column.name, name), own[m]) for m, name in enumerate(names)]
    index = pd.MultiIndex.from_tuples([key for key, _ in lines], names=["column", "parameter"])
    values = np.array([line for _, line in lines], dtype=float)[:, fit.order]
    return pd.DataFrame(values, index, pd.RangeIndex(fit.k, name="cluster"))


def untransformed(encoders: Sequence[NumericEncoder], values: Floats) -> Floats:
    """Encoded `values` (p_num, any) as shares of their columns' ranges, with no transform."""
    shares = np.empty_like(values)
    for each, own, out in zip(encoders, values, shares, strict=True):
        column = replace(each.column, unit=Unit())  # so that dates stay floats
        plain = replace(each, column=column).decode(own).to_numpy()
        out[:] = (plain - column.low) / (column.high - column.low or 1)
    return shares


def _moments(
    encoders: Sequence[NumericEncoder], costs: Costs, centers: Floats, rows: Rows, weights: Floats
) -> Floats:
    """The sums (3, p_num, k) of 1, d and d^2 over the values' deviations d from the `centers`."""
    moments = np.zeros((3, *centers.shape))
    for block in blocks(len(rows), 8 * IN_CACHE // centers.shape[1]):
        some = rows.take(block)
        shares = responsibilities(costs.matrix(some)).T * weights[block]
        for q, values in enumerate(untransformed(encoders, some.values)):
            is_known = ~np.isnan(values)
            own, deviations = shares * is_known, np.nan_to_num(values) - centers[q, :, None]
            terms = own * deviations
            moments[:, q] += own.sum(axis=1), terms.sum(axis=1), (terms * deviations).sum(axis=1)
    return moments
