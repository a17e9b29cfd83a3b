"""Fit again with more even weights when a few clusters have absorbed the rest."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.centers.lloyd import Init, fit_centers, wants_refill
from mixdist.algorithms.centers.model import CenterModel
from mixdist.engine.partition import EmptyClusterError
from mixdist.fitting.algorithm import Clustering

_SMALL = 0.2  # of the mean size; k-means and k-modes seldom leave a cluster smaller
_APART = 1.5  # a margin, or the table's farthest row would always pass for an outlier


def best_uncollapsed(
    models: Sequence[tuple[CenterModel[Any], str]],
    k: int,
    rng: np.random.Generator,
    init: Init,
    max_iter: int,
    empty: str,
) -> Clustering:
    """The fit of the first model that does not collapse, or of the last.

    The first is the published one, and each other comes with the words for what it changes. Given
    starting rows and `empty="keep"` ask for the published procedure, and get only that.
    """
    if not wants_refill(max_iter, empty) or isinstance(init, pd.DataFrame):
        models = models[:1]
    for model, change in models:
        is_last = model is models[-1][0]
        try:
            found = fit_centers(model, k, rng, init, max_iter, empty)
        except EmptyClusterError:
            if is_last:
                raise
        else:
            stands = found.converged or not change  # the published one may cycle, and says so
            if is_last or (stands and not _has_collapsed(model, found)):
                break
    note = "The published procedure collapsed: a few clusters absorbed the rest. "
    note += f"This fit has {change}."
    return replace(found, notes=(note,)) if change else found


def _has_collapsed(model: CenterModel[Any], found: Clustering) -> bool:
    """Whether a small cluster is a remnant: it does not last, or it lies among the large ones.

    A real one is, on average, farther from their centers than any of their own rows is.
    """
    assert found.sizes is not None
    assert found.centers is not None
    mean = found.sizes.mean()
    small = (found.sizes <= max(_SMALL * mean, 1)) & (found.sizes < mean)
    if not small.any() or not found.converged:
        return bool(small.any())
    problem, labels = model.problem, found.labels
    large = model.starter.costs_from(found.centers.take(np.flatnonzero(~small)))
    _, far = large.cheapest(problem.encoded, problem.workers)
    excess = far - _APART * far[~small[labels]].max(initial=0)
    return bool((np.bincount(labels, excess * problem.weights, len(small))[small] <= 0).any())
