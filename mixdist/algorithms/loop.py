"""The batch loop that the center-based algorithms share, and its restarts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.definition import Clustering
from mixdist.algorithms.model import Model, State
from mixdist.algorithms.problem import Problem
from mixdist.algorithms.starts import choose_starts
from mixdist.arrays import first_least
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import check_choice, check_whole
from mixdist.workers import Item

Init = str | pd.DataFrame


def best_of_starts(
    model: Model[Any], k: int, rng: np.random.Generator, init: Init, max_iter: int, empty: str
) -> Clustering:
    """Run the loop from each of the starts that `init` chooses, and keep the best."""
    problem, refill = model.problem, wants_refill(max_iter, empty)
    starts = choose_starts(model.starter, k, init, rng)

    def run(start: Rows) -> Clustering:
        at_hand = Partition(problem.encoded, problem.weights, k)
        return descend(model, at_hand, model.start(start), max_iter, refill)

    if not problem.is_sample:
        return best_run(problem, k, starts, run)
    # The starts compete on the sample, and only the best goes on to all of the table.
    state = model.start(starts[0])
    if not isinstance(init, pd.DataFrame):
        best = best_run(problem, k, starts, run)
        state = model.update(Partition.of(problem.encoded, problem.weights, best.labels, k), state)
    return replace(
        descend(model, problem.partition(k), state, max_iter, refill), starts=len(starts)
    )


def wants_refill(max_iter: int, empty: str) -> bool:
    """Check the options that every loop has, and say whether empty clusters are refilled."""
    check_whole("max_iter", max_iter, 1)
    check_choice("empty", empty, ["refill", "keep"])
    return empty == "refill"


def best_run(
    problem: Problem, k: int, starts: Sequence[Item], run: Callable[[Item], Clustering]
) -> Clustering:
    """Run from each start, side by side, and keep the first of the lowest objectives."""
    problem.require_time_for(k, len(starts))
    problem.encoded.fused_for(k)  # once, before the threads would each build it
    runs = problem.workers.map(
        run,
        starts,
        work=len(problem) * problem.encoded.width * k if len(problem) > 2000 else 0,
        title=f"Starts for k = {k}",
    )
    best = runs[int(first_least(np.array([each.objective for each in runs])))]
    return replace(best, starts=len(starts))


def descend(
    model: Model[State], partition: Partition, state: State, max_iter: int, refill: bool
) -> Clustering:
    """Assign and update until no row moves, a labelling recurs, or `max_iter` updates are made.

    It ends on an assignment, so the labels are those that prediction would give.
    """
    problem = model.problem
    costs = model.costs(state)
    seen: set[int] = set()
    passes = 0
    while True:
        passes += 1
        if converged := not partition.assign(costs, problem.workers):
            break
        refilled = refill and partition.refill()
        fingerprint = partition.fingerprint()
        last = passes > max_iter or fingerprint in seen
        if last and not refilled:
            converged = costs.equals(model.costs(model.update(partition, state)))
            break
        seen.add(fingerprint)
        state, before = model.update(partition, state), costs
        costs = model.costs(state)
        if last:
            partition.least = costs.at(problem.encoded, partition.labels)
            break
        if converged := not refilled and costs.equals(before):  # another pass would move nothing
            break

    objective = model.objective(partition, state, partition.cost)
    centers, details = model.centers(partition, state), model.details(state)
    return Clustering(
        partition.labels,
        objective,
        costs,
        centers,
        converged,
        passes,
        details=details,
        sizes=partition.sizes.copy(),
    )
