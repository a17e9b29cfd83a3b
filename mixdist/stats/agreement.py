"""Agreement between two labellings, from their contingency table."""

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.errors import check_choice
from mixdist.stats.contingency import pairs_among
from mixdist.stats.entropy import entropy, mutual_information


def agreement(counts: Floats, average: str = "geometric") -> pd.Series:
    """The accuracy `ca`, the adjusted Rand index `ari` and `nmi`, for classes by clusters."""
    scores = accuracy(counts), adjusted_rand(counts), normalized_mutual_information(counts, average)
    return pd.Series(scores, index=["ca", "ari", "nmi"])


def accuracy(counts: Floats) -> float:
    """The share of rows covered by the best one-to-one matching of clusters to classes."""
    from scipy.optimize import linear_sum_assignment

    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


def adjusted_rand(counts: Floats) -> float:
    """The Rand index, adjusted for chance (Hubert and Arabie 1985)."""
    tables = counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum()
    both, rows, columns, everyone = (pairs_among(each).sum() for each in tables)
    if both == rows == columns:
        return 1.0
    chance = rows * columns / everyone
    return float((both - chance) / ((rows + columns) / 2 - chance))


def normalized_mutual_information(counts: Floats, average: str = "geometric") -> float:
    """Mutual information over the geometric or the arithmetic mean of the two entropies."""
    check_choice("average", average, ["geometric", "arithmetic"])
    margins = counts.sum(axis=1), counts.sum(axis=0)
    single = [np.count_nonzero(margin) == 1 for margin in margins]
    if any(single):
        return float(all(single))
    rows, columns = map(entropy, margins)
    mean = np.sqrt(rows * columns) if average == "geometric" else (rows + columns) / 2
    return float(np.clip(mutual_information(counts) / mean, 0, 1))
