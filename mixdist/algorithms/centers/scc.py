"""Soft subspace clustering on smoothed frequencies."""

import numbers
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.centers.collapse import best_uncollapsed
from mixdist.algorithms.centers.frequencies import Frequencies, level_costs
from mixdist.algorithms.centers.lloyd import Init
from mixdist.algorithms.centers.profiles import by_column
from mixdist.algorithms.centers.weighting import inverse_weights
from mixdist.arrays import Floats, divide
from mixdist.engine.costs import LookupCosts
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.fitting.algorithm import Clustering, Deferred, register_algorithm
from mixdist.fitting.fit import Fit
from mixdist.fitting.problem import Problem


@register_algorithm(
    "scc",
    title="soft subspace clustering",
    measure=None,
    gaps_as_levels=True,
    column_weights=False,
    on_dask=True,
    citation="Chen, Wang, Wang and Zhu (2016), Pattern Recognition 51, 322-332",
    verified="reconstructed, and experimental: it does not reproduce the published results",
)
def scc(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    theta: float = 2,
    init: Init = "k-means++",
    max_iter: int = 100,
    empty: str = "refill",
) -> Clustering:
    """Experimental. Each cluster has smoothed level shares P and a weight w for each column::

        a level a costs w^theta (1 - 2 P(a) + sum of P^2)
        w is proportional to (the members' mean of that bracket)^(-1 / (theta - 1))

    `theta` may be anything but 1, and 0 switches the weights off. Where a few clusters absorb the
    rest, the fit is made again, with a note: the whole table's mean of that bracket is added to
    the members', and the objective is the sum of the rows' costs. Rows given as `init` and
    `empty="keep"` get the published procedure alone.
    """
    if not isinstance(theta, numbers.Real) or theta == 1 or not abs(theta) <= 50:
        raise MixdistError(f"theta must be a number from -50 to 50 other than 1, not {theta!r}.")
    models = [
        (_Subspaces(problem, theta), ""),
        (_Restrained(problem, theta), "smoothed weights, and an objective that counts every row"),
    ]
    found = best_uncollapsed(models, k, rng, init, max_iter, empty)
    note = "scc is experimental: it does not reproduce its published results."
    return replace(found, notes=(note, *found.notes))


@dataclass(frozen=True, eq=False)
class _State:
    """The clusters of `scc`: smoothed frequencies, and (n_categorical, k) column `weights`."""

    squares: Floats  # (n_slots, k): the squared distance of a level's indicator from P
    weights: Floats
    bandwidths: Floats
    sizes: Floats


class _Subspaces(Frequencies[_State]):
    """The model of `scc` as published, in which each cluster weights the columns in its own way."""

    def __init__(self, problem: Problem, theta: float) -> None:
        super().__init__(problem)
        self.theta = theta

    @cached_property
    def smoothing(self) -> float:
        """What is added to each dispersion: here only enough to keep the weights finite."""
        return 1e-4

    def learn(self, partition: Partition) -> _State:
        rows, sizes = partition.rows, partition.sizes.copy()
        shares, even = divide(partition.counts, sizes), 1 / rows.n_levels[:, None]
        purity = rows.sum_by_column(shares**2)
        excess = (sizes - 1) * (purity - even).sum(axis=0)
        impurity = (1 - purity).sum(axis=0)
        bandwidths = np.where(excess > 0, np.minimum(divide(impurity, excess), 1), 1)
        bandwidths[sizes <= 1] = 0

        smoothed = bandwidths * even[rows.column_of_slot] + (1 - bandwidths) * shares
        rows.zero_missing(smoothed)
        squares = 1 - 2 * smoothed + rows.sum_by_column(smoothed**2)[rows.column_of_slot]
        weights = inverse_weights(rows.sum_by_column(shares * squares) + self.smoothing, self.theta)
        least = 1e-300 ** (1 / max(abs(self.theta), 1))  # so that no power of a weight overflows
        return _State(squares, np.maximum(weights, least), bandwidths, sizes)

    def learnt_costs(self, state: _State) -> LookupCosts:
        rows = self.problem.encoded
        by_slot = (state.weights**self.theta)[rows.column_of_slot] * state.squares
        return level_costs(rows, by_slot, state.sizes)

    def objective(self, partition: Partition, state: Rows | _State, cost: float) -> float:
        by_slot = self.learnt_costs(self.learn(partition)).by_slot
        return float((divide(partition.counts, partition.sizes) * by_slot).sum())

    def details(self, state: Rows | _State) -> dict[str, Any]:
        assert isinstance(state, _State)
        bandwidths = Deferred(_by_cluster, state.bandwidths)
        return {"weights": by_column(state.weights), "bandwidths": bandwidths}


class _Restrained(_Subspaces):
    """The model to which `scc` falls back when a few clusters have absorbed the rest.

    As published, a pure column takes all the weight, and a cluster of one row costs nothing. Here
    the weights are smoothed, and the objective is a sum over rows.
    """

    @cached_property
    def smoothing(self) -> float:
        purity = self.whole.rows.sum_by_column((self.whole.counts / self.whole.sizes) ** 2)
        return max(float(1 - purity.mean()), 1e-4)

    def objective(self, partition: Partition, state: Rows | _State, cost: float) -> float:
        return cost


def _by_cluster(values: Floats, fit: Fit) -> pd.Series:
    return pd.Series(values[fit.order], pd.RangeIndex(fit.k, name="cluster"), name="bandwidth")
