"""Clustering by the entropy criterion."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from mixdist.algorithms.centers.frequencies import Frequencies, level_costs
from mixdist.algorithms.centers.lloyd import Init, fit_centers, wants_refill
from mixdist.algorithms.centers.starts import check_init, choose_starts
from mixdist.arrays import Floats, Ints, divide
from mixdist.engine.costs import LookupCosts
from mixdist.engine.online import move_by_entropy
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import check_choice
from mixdist.fitting.algorithm import Clustering, register_algorithm
from mixdist.fitting.problem import Problem
from mixdist.fitting.restarts import best_of_starts
from mixdist.stats.entropy import x_log_x


@register_algorithm(
    "ecc",
    title="entropy clustering",
    measure=None,
    gaps_as_levels=True,
    column_weights=False,
    on_dask=True,
    citation="Li, Ma and Ogihara (2004), ICML, 536-543",
    verified="verified against a third-party program; the order of moves is ours",
)
def ecc(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    update: str = "online",
    init: Init = "k-means++",
    max_iter: int = 100,
    empty: str = "refill",
) -> Clustering:
    """Minimize the expected entropy of a row given its cluster, in nats.

    `update="online"` starts with all rows in one cluster, or from the rows given as `init`, and
    moves distinct rows one at a time in a random order. `"batch"` runs the shared loop on smoothed
    log shares; it is several times as fast, and a little less accurate. Only it runs on Dask.
    """
    check_choice("update", update, ["online", "batch"])
    model = _LogShares(problem)
    if update == "batch":
        return fit_centers(model, k, rng, init, max_iter, empty)

    wants_refill(max_iter, empty)
    problem.table.backend.require_all_rows('ecc with update="online"', 'Pass update="batch".')
    labels: Ints = np.zeros(len(problem), dtype=np.int16)
    check_init(init)
    if isinstance(init, pd.DataFrame):
        (start,) = choose_starts(model.starter, k, init, rng)
        labels, _ = model.costs_from(start).cheapest(problem.encoded, problem.workers)
    orders = rng.spawn(1 if isinstance(init, pd.DataFrame) else problem.n_init)
    run = partial(_online, problem, k, labels, max_iter)
    return replace(best_of_starts(problem, k, orders, run), starts=len(orders))


def _online(
    problem: Problem, k: int, labels: Ints, max_iter: int, rng: np.random.Generator
) -> Clustering:
    partition = Partition.of(problem.encoded, problem.weights, labels, k)
    passes, moved = 0, 1
    while moved and passes < max_iter:
        moved, passes = move_by_entropy(partition, rng.permutation(len(problem))), passes + 1
    partition.refill(problem.weights)  # rows too light to gain by moving leave clusters empty

    # Entropy is concave, so a fitted row is cheapest where it is when counted at up to its weight.
    sizes, weight = partition.sizes, min(problem.weights.min(), 1)
    by_slot = _growth(sizes, weight) - _growth(partition.counts, weight)
    costs = level_costs(problem.encoded, by_slot, sizes)
    objective, centers = _entropy(partition), partition.modes()
    return Clustering(partition.labels, objective, costs, centers, not moved, passes)


def _growth(counts: Floats, weight: float) -> Floats:
    """How much n ln n grows for each unit of an added `weight`, however small that is."""
    return np.log(counts + weight) + counts / weight * np.log1p(divide(np.array(weight), counts))


class _LogShares(Frequencies[LookupCosts]):
    """The model of batch `ecc`: a level costs minus the log of its smoothed share of a cluster."""

    def learn(self, partition: Partition) -> LookupCosts:
        rows, sizes = partition.rows, partition.sizes
        totals = sizes + 0.5 * rows.n_levels[rows.column_of_slot, None]
        return level_costs(rows, -np.log((partition.counts + 0.5) / totals), sizes)

    def learnt_costs(self, state: LookupCosts) -> LookupCosts:
        return state

    def objective(self, partition: Partition, state: Rows | LookupCosts, cost: float) -> float:
        return _entropy(partition)


def _entropy(partition: Partition) -> float:
    total = partition.rows.width * x_log_x(partition.sizes).sum() - x_log_x(partition.counts).sum()
    return float(max(total, 0) / partition.sizes.sum())
