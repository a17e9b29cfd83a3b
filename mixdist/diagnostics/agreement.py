"""Agreement between two labellings, from their table of counts."""

import numpy as np
import pandas as pd

from mixdist.algorithms.fit import Fit
from mixdist.arrays import Floats
from mixdist.errors import MixdistError, check_choice
from mixdist.measures.formulas import entropy_terms, pairs_among
from mixdist.table.columns import read_classes


def confusion(fit: Fit, truth: pd.Series) -> pd.DataFrame:
    """Known classes by clusters, weighted, over the rows that have both."""
    classes = read_classes(truth)
    weights = fit.problem.table.weights
    scored = (classes.codes >= 0) & (fit.labels >= 0) & (weights > 0)
    if not scored.any():
        raise MixdistError("truth has no value in any row that was clustered.")
    cells = classes.codes[scored].astype(np.intp) * fit.k + fit.labels[scored]
    counts = np.bincount(cells, weights[scored], len(classes.labels) * fit.k).reshape(-1, fit.k)
    index = pd.Index(classes.labels, name=truth.name, tupleize_cols=False)
    table = pd.DataFrame(counts, index, pd.RangeIndex(fit.k, name="cluster"))
    return table.loc[table.any(axis=1)]


def agreement(counts: Floats, average: str = "geometric") -> pd.Series:
    """CA, ARI and NMI of a table of classes by clusters."""
    scores = accuracy(counts), adjusted_rand(counts), mutual_information(counts, average)
    return pd.Series(scores, index=["ca", "ari", "nmi"])


def accuracy(counts: Floats) -> float:
    """The share of rows covered by the best one-to-one matching of clusters to classes."""
    from scipy.optimize import linear_sum_assignment

    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


def adjusted_rand(counts: Floats) -> float:
    """The Rand index, adjusted for chance (Hubert and Arabie 1985)."""
    both, rows, columns, everyone = (
        pairs_among(each).sum()
        for each in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    if both == rows == columns:
        return 1.0
    chance = rows * columns / everyone
    return float((both - chance) / ((rows + columns) / 2 - chance))


def mutual_information(counts: Floats, average: str = "geometric") -> float:
    """Mutual information over the geometric or the arithmetic mean of the two entropies."""
    check_choice("average", average, ["geometric", "arithmetic"])
    margins = counts.sum(axis=1), counts.sum(axis=0)
    single = [np.count_nonzero(margin) == 1 for margin in margins]
    if any(single):
        return float(all(single))
    joint, rows, columns = (entropy_terms(each / counts.sum()).sum() for each in (counts, *margins))
    mean = np.sqrt(rows * columns) if average == "geometric" else (rows + columns) / 2
    return float(np.clip((rows + columns - joint) / mean, 0, 1))
