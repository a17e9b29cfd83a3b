"""Posterior probabilities of new rows, and how often a mixture model assigns a row wrongly."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd

from mixdist.arrays import IN_CACHE, Floats, Ints, blocks
from mixdist.engine.costs import Costs, LookupCosts
from mixdist.engine.expectation import responsibilities
from mixdist.engine.mixture import MixtureCosts
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.fitting.fit import Fit
from mixdist.fitting.predictor import Predictor
from mixdist.limits import require_memory
from mixdist.table.cells import Cells
from mixdist.table.frames import is_dask
from mixdist.table.new_rows import read_new_rows, read_own_rows
from mixdist.table.schema import input_names
from mixdist.workers import Workers

MIXTURES = ("lca", "hybrid")
# Given a predictor, encoded rows, their clusters and their index, a line for each row.
ByRow = Callable[[Predictor, Rows, Ints, pd.Index], pd.DataFrame]


def require_mixture(predictor: Predictor, algorithm: str, call: str) -> None:
    """Refuse a result whose costs are not minus log densities."""
    costs = predictor.costs
    # Earlier files hold a mixture as lookups, whose `base` has the classes' shares.
    was_mixture = isinstance(costs, LookupCosts) and np.ndim(costs.base) == 1
    if not isinstance(costs, MixtureCosts) and not (was_mixture and algorithm in MIXTURES):
        raise MixdistError(
            f"{call} needs a latent class model, and this fit by {algorithm!r} is not one. Fit "
            'with the default algorithm or "lca", or see margins() for how clearly rows belong.'
        )


def for_new_rows(
    function: ByRow, predictor: Predictor, data: Any, workers: Workers, *, is_fitted: bool = False
) -> pd.DataFrame:
    """A function of rows that are read and labelled as `predict` does it. It is lazy on Dask."""
    if not is_dask(data):
        return _of_cells(function, predictor, predictor.read(data), workers)
    nothing = _of_cells(function, predictor, predictor.read(data._meta), workers)
    needed = data[input_names(predictor.schema.needed)]
    on_part = partial(_of_part, function, predictor, is_fitted)
    return cast(pd.DataFrame, needed.map_partitions(on_part, meta=nothing))


def posterior(predictor: Predictor, rows: Rows, labels: Ints, index: pd.Index) -> pd.DataFrame:
    """Each row's probability of each cluster, or NaN if it has no label."""
    order = predictor.numbering[:-1].argsort()
    require_memory(3 * len(rows) * len(order), "Each row's probabilities", "Pass fewer rows.")
    chances = responsibilities(predictor.costs.matrix(rows)[:, order])
    chances[labels < 0] = np.nan
    return pd.DataFrame(chances, index, pd.RangeIndex(len(order), name="cluster"))


def classification_table(fit: Fit) -> pd.DataFrame:
    """The chance of being assigned to each class (across), given the true one (down)."""
    problem = fit.problem
    labels = None if problem.table.backend.is_distributed else fit.clustering.labels
    joint = problem.total(partial(_expected, fit.costs, fit.k, labels))
    return _given_true(joint[np.ix_(fit.order, fit.order)])


def saved_classification(chances: pd.DataFrame, labels: pd.Series, weights: Floats) -> pd.DataFrame:
    """The same table, from the probabilities, labels and weights in a file."""
    has_label = labels.notna().to_numpy()
    own = labels[has_label].to_numpy(int)
    return _given_true(_joint(chances.to_numpy()[has_label], own, weights[has_label]))


def _expected(costs: Costs, k: int, labels: Ints | None, rows: Rows, weights: Floats) -> Floats:
    labels = costs.cheapest(rows, Workers())[0] if labels is None else labels
    joint = np.zeros((k, k))
    for block in blocks(len(rows), IN_CACHE):
        chances = responsibilities(costs.matrix(rows.take(block)))
        joint += _joint(chances, labels[block], weights[block])
    return joint


def _joint(chances: Floats, labels: Ints, weights: Floats) -> Floats:
    return np.array([np.bincount(labels, own * weights, chances.shape[1]) for own in chances.T])


def _given_true(joint: Floats) -> pd.DataFrame:
    true, assigned = (pd.RangeIndex(len(joint), name=name) for name in ("true", "assigned"))
    table = pd.DataFrame(joint, true, assigned)
    return table.div(table.sum(axis=1), axis=0)


def _of_part(
    function: ByRow, predictor: Predictor, is_fitted: bool, frame: pd.DataFrame
) -> pd.DataFrame:
    own, new = partial(read_own_rows, lenient=True), partial(read_new_rows, is_partition=True)
    cells = (own if is_fitted else new)(frame, predictor.schema.needed, predictor.schema.missing)
    return _of_cells(function, predictor, cells, Workers())


def _of_cells(
    function: ByRow, predictor: Predictor, cells: Cells, workers: Workers
) -> pd.DataFrame:
    rows = predictor.encoder.encode(cells)
    coded = Rows(rows.codes, predictor.n_levels, rows.values)
    return function(predictor, coded, predictor.label(cells, workers), cells.index.view())
