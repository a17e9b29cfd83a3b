"""Soft subspace clustering on smoothed frequencies."""

import numbers
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.definition import Clustering, Deferred, register_algorithm
from mixdist.algorithms.fit import Fit
from mixdist.algorithms.frequencies import Frequencies, level_costs
from mixdist.algorithms.loop import Init, best_of_starts
from mixdist.algorithms.problem import Problem
from mixdist.algorithms.profiles import by_column
from mixdist.algorithms.weighting import inverse_weights
from mixdist.arrays import Floats
from mixdist.engine.costs import LookupCosts
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.measures.counts import divide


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

    `theta` may be anything but 1, and 0 switches the weights off.
    """
    if not isinstance(theta, numbers.Real) or theta == 1 or not abs(theta) <= 50:
        raise MixdistError(f"theta must be a number from -50 to 50 other than 1, not {theta!r}.")
    found = best_of_starts(_Subspaces(problem, theta), k, rng, init, max_iter, empty)
    return replace(
        found, notes=("scc is experimental: it does not reproduce its published results.",)
    )


@dataclass(frozen=True, eq=False)
class _State:
    gaps: Floats  # by slot: the squared gap between being sure of that level, and P
    weights: Floats
    bandwidths: Floats
    sizes: Floats


class _Subspaces(Frequencies[_State]):
    def __init__(self, problem: Problem, theta: float) -> None:
        super().__init__(problem)
        self.theta = theta

    def learn(self, partition: Partition) -> _State:
        rows, sizes = partition.rows, partition.sizes.copy()
        shares, even = divide(partition.counts, sizes), 1 / rows.sizes[:, None]
        purity = rows.sum_by_column(shares**2)
        excess = (sizes - 1) * (purity - even).sum(axis=0)
        bandwidths = np.where(
            excess > 0, np.minimum(divide((1 - purity).sum(axis=0), excess), 1), 1
        )
        bandwidths[sizes <= 1] = 0

        smoothed = rows.without_gaps(
            bandwidths * even[rows.column_of_slot] + (1 - bandwidths) * shares
        )
        gaps = 1 - 2 * smoothed + rows.sum_by_column(smoothed**2)[rows.column_of_slot]
        weights = inverse_weights(rows.sum_by_column(shares * gaps) + 1e-4, self.theta)
        return _State(
            gaps, np.maximum(weights, 1e-300 ** (1 / max(abs(self.theta), 1))), bandwidths, sizes
        )

    def learnt_costs(self, state: _State) -> LookupCosts:
        rows = self.problem.encoded
        by_slot = (state.weights**self.theta)[rows.column_of_slot] * state.gaps
        return level_costs(rows, by_slot, state.sizes)

    def objective(self, partition: Partition, state: Rows | _State, cost: float) -> float:
        by_slot = self.learnt_costs(self.learn(partition)).by_slot
        return float((divide(partition.counts, partition.sizes) * by_slot).sum())

    def details(self, state: Rows | _State) -> dict[str, Any]:
        assert isinstance(state, _State)
        return {
            "weights": by_column(state.weights),
            "bandwidths": Deferred(_by_cluster, state.bandwidths),
        }


def _by_cluster(values: Floats, fit: Fit) -> pd.Series:
    return pd.Series(values[fit.order], pd.RangeIndex(fit.k, name="cluster"), name="bandwidth")
