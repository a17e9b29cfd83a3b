"""A latent class model's estimates, in the user's own labels and units."""

from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.mixture.em import MixtureParameters
from mixdist.arrays import Floats
from mixdist.engine.expectation import responsibilities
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
    """The parameters, with a column for each cluster."""
    encoder, slots = fit.problem.encoder, fit.problem.encoded.slots
    shares = parameters.shares[parameters.structure.pairing.marginal_slots]
    lines: dict[tuple[Any, Any], Floats] = {("(class)", "share"): parameters.mixing_weights}
    for column, first in zip(encoder.categorical, slots, strict=False):
        levels = column.levels
        for place in column.column.display_order(levels):
            lines[column.column.name, levels[place]] = shares[first + place]
    normals = zip(encoder.numeric, parameters.means, parameters.variances, strict=True)
    for numeric, means, variances in normals:
        low = numeric.low + numeric.column.unit.origin
        lines[numeric.column.name, "mean"] = low + numeric.span * means
        lines[numeric.column.name, "sd"] = numeric.span * np.sqrt(variances)
    index = pd.MultiIndex.from_tuples(list(lines), names=["column", "parameter"])
    values = np.array(list(lines.values()))[:, fit.order]
    return pd.DataFrame(values, index, pd.RangeIndex(fit.k, name="cluster"))
