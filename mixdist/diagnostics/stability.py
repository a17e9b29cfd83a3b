"""Whether the same clusters come back from other rows."""

from functools import partial

import numpy as np

from mixdist.arrays import Floats, Ints, divide
from mixdist.fitting.method import Method
from mixdist.fitting.resampling import rows_of
from mixdist.stats.contingency import contingency_table
from mixdist.table.table import Table
from mixdist.workers import Workers

DISSOLVED = 0.5  # Hennig's bound for a cluster that did not come back


def bootstrap_jaccard(
    method: Method, k: int, table: Table, labels: Ints, rng: np.random.Generator
) -> Floats:
    """Each cluster's Jaccard similarity to its best match in one bootstrap sample (Hennig 2007).

    It is NaN for a cluster that has no row in the sample. `labels` may have a line for each of
    several runs, and the result then has one too.
    """
    size = labels.shape[-1]
    drawn = np.sort(rng.integers(size, size=size))
    again = method.refit(rows_of(table, drawn), [k], int(rng.integers(2**32)), Workers())
    if not again:
        return np.full((*labels.shape[:-1], k), np.nan)
    rows, firsts = np.unique(drawn, return_index=True)
    found = again[0].labels[firsts]

    def similarities(own: Ints) -> Floats:
        both = contingency_table(own[rows], found, table.weights.total[rows], k, k)
        sizes = both.sum(axis=1)
        best = divide(both, sizes[:, None] + both.sum(axis=0) - both).max(axis=1)
        return np.where(sizes > 0, best, np.nan)

    return np.apply_along_axis(similarities, -1, labels)


def split_strength(method: Method, k: int, table: Table, rng: np.random.Generator) -> float:
    """Prediction strength on one split into halves (Tibshirani and Walther 2005).

    In the worst cluster of one half, the share of pairs that the other half's fit keeps together.
    It is NaN if no cluster has a pair.
    """
    order, seed = rng.permutation(len(table.weights)), int(rng.integers(2**32))
    halves = [rows_of(table, np.sort(rows)) for rows in np.array_split(order, 2) if len(rows)]
    fits = [fit for half in halves for fit in method.refit(half, [k], seed, Workers())]
    if len(fits) < 2:
        return np.nan
    strengths = []
    for half, own, other in zip(halves, fits, fits[::-1], strict=True):
        predicted = other.predictor.label(half.cells, Workers())
        tabulate = partial(contingency_table, own.labels, predicted, rows=k, columns=k)
        both, squares = tabulate(half.weights.total), tabulate(half.weights.total**2)
        # A pair weighs the product of its rows' weights, and no row is paired with itself.
        together = (both**2 - squares).sum(axis=1)
        pairs = both.sum(axis=1) ** 2 - squares.sum(axis=1)
        if (has_pairs := pairs > 1e-12 * squares.sum(axis=1)).any():
            strengths.append((together[has_pairs] / pairs[has_pairs]).min())
    return float(np.mean(strengths)) if strengths else np.nan
