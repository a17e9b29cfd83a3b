"""Agreement between two labellings, from their table of counts."""

import numpy as np
import pandas as pd

from mixdist.arrays import IN_CACHE, Floats, Ints, blocks
from mixdist.errors import MixdistError, check_choice
from mixdist.measures.formulas import entropy_terms, pairs_among
from mixdist.table.columns import read_classes


def crossed(left: Ints, right: Ints, weights: Floats, rows: int, columns: int) -> Floats:
    """The weighted table of two labellings, passing over the label -1."""
    counts = np.zeros((rows + 1) * (columns + 1))
    for block in blocks(len(left), max(IN_CACHE, 4 * len(counts))):
        cells = np.add(left[block], 1, dtype=np.intp)
        cells *= columns + 1
        cells += right[block] + 1
        counts += np.bincount(cells, weights[block], len(counts))
    return counts.reshape(rows + 1, -1)[1:, 1:]


def confusion(
    truth: pd.Series, labels: Ints, weights: Floats, copies: Floats, k: int
) -> pd.DataFrame:
    """Known classes by clusters, weighted, over the rows that have both."""
    classes = read_classes(truth)
    counts = crossed(classes.codes, labels, weights, len(classes.labels), k)
    if not counts.any():
        raise MixdistError("truth has no value in any row that was clustered.")
    if (weights != copies).any():  # sampling weights sum to the rows that are scored
        counts *= copies[(classes.codes >= 0) & (labels >= 0)].sum() / counts.sum()
    index = pd.Index(classes.labels, name=truth.name, tupleize_cols=False)
    found = pd.DataFrame(counts, index, pd.RangeIndex(k, name="cluster"))
    return found.loc[found.any(axis=1)]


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
