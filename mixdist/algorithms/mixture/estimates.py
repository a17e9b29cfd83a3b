"""A latent class model's estimates, in the user's own labels and units."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.mixture.model import MixtureParameters
from mixdist.arrays import IN_CACHE, Floats, blocks, divide
from mixdist.encoding.asinh import AsinhEncoder
from mixdist.encoding.numeric import NumericEncoder
from mixdist.engine.expectation import responsibilities
from mixdist.engine.mixture import MixtureCosts
from mixdist.engine.rows import Rows
from mixdist.fitting.fit import Fit
from mixdist.limits import require_memory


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
    the `mean` of a transformed column. Cells that the model takes as outliers are left out of both.
    `model_sd` is the deviation that the likelihood uses.
    """
    encoders, numbers = fit.problem.encoder.numeric, []
    assert isinstance(fit.costs, MixtureCosts)
    if encoders:
        centers = untransformed(encoders, parameters.means)
        present, sums, squares = fit.problem.total(partial(_moments, encoders, fit.costs, centers))
        shifts = divide(sums, present)
        spreads = np.sqrt(np.maximum(divide(squares, present) - shifts**2, 0))
        spreads[present < 1e-6] = np.nan  # the class has no value in the column
    for q, each in enumerate(encoders):
        mean = each.low + each.span * (centers[q] + shifts[q] * (not each.is_linear))
        deviations = each.span * spreads[q], each.span * np.sqrt(parameters.variances[q])
        numbers.append([each.column.unit.origin + mean, *deviations])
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
    keys = [key for key, _ in lines]
    if any(not pd.api.types.is_bool(level) and level in (0, 1) for _, level in keys):
        # An index would take True for 1.
        keys = [(name, str(a) if pd.api.types.is_bool(a) else a) for name, a in keys]
    index = pd.MultiIndex.from_tuples(keys, names=["column", "parameter"])
    values = np.array([line for _, line in lines], dtype=float)[:, fit.order]
    return pd.DataFrame(values, index, pd.RangeIndex(fit.k, name="cluster"))


def untransformed(encoders: Sequence[NumericEncoder], values: Floats) -> Floats:
    """Encoded `values` (p_num, any) as `(value - low) / span`, with no transform."""
    lines = [
        np.sinh(own * each.unit) if isinstance(each, AsinhEncoder) else own
        for each, own in zip(encoders, values, strict=True)
    ]
    return np.array(lines).reshape(values.shape)


def _moments(
    encoders: Sequence[NumericEncoder],
    costs: MixtureCosts,
    centers: Floats,
    rows: Rows,
    weights: Floats,
) -> Floats:
    """The sums (3, p_num, k) of 1, d and d^2 over the values' deviations d from the `centers`."""
    moments = np.zeros((3, *centers.shape))
    for block in blocks(len(rows), 8 * IN_CACHE // centers.shape[1]):
        some = rows.take(block)
        shares = responsibilities(costs.matrix(some)).T * weights[block]
        for q, values in enumerate(untransformed(encoders, some.values)):
            is_known = ~np.isnan(values)
            own = shares * (is_known & ~costs.normals.is_outlying(q, some.values[q]))
            deviations = np.nan_to_num(values) - centers[q, :, None]
            terms = own * deviations
            moments[:, q] += own.sum(axis=1), terms.sum(axis=1), (terms * deviations).sum(axis=1)
    return moments
