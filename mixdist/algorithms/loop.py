"""The batch loop that the center-based algorithms share, and its restarts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.definition import Clustering
from mixdist.algorithms.model import Model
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
    refill = wants_refill(max_iter, empty)
    starts = choose_starts(model.starter, k, init, rng)
    return best_run(model.problem, k, starts, lambda start: descend(model, start, max_iter, refill))


def wants_refill(max_iter: int, empty: str) -> bool:
    """Check the options that every loop has, and say whether empty clusters are refilled."""
    check_whole("max_iter", max_iter, 1)
    check_choice("empty", empty, ["refill", "keep"])
    return empty == "refill"


def best_run(
    problem: Problem, k: int, starts: Sequence[Item], run: Callable[[Item], Clustering]
) -> Clustering:
    """Run from each start, side by side, and keep the first of the lowest objectives."""
    problem.encoded.fused_for(k)  # once, before the threads would each build it
    runs = problem.workers.map(
        run,
        starts,
        work=len(problem) * problem.encoded.width * k if len(problem) > 2000 else 0,
        title=f"Starts for k = {k}",
    )
    best = runs[int(first_least(np.array([each.objective for each in runs])))]
    return replace(best, starts=len(starts))


def descend(model: Model[Any], start: Rows, max_iter: int, refill: bool) -> Clustering:
    """Assign and update until no row moves, a labelling recurs, or `max_iter` updates are made.

    It ends on an assignment, so the labels are those that prediction would give.
    """
    problem = model.problem
    partition = Partition(problem.encoded, problem.weights, len(start))
    state = model.start(start)
    costs = model.costs(state)
    seen: set[int] = set()
    passes = 0
    while True:
        labels, least = costs.cheapest(problem.encoded, problem.workers)
        passes += 1
        if converged := not partition.relabel(labels):
            break
        refilled = refill and partition.refill(least)
        fingerprint = partition.fingerprint()
        last = passes > max_iter or fingerprint in seen
        if last and not refilled:
            converged = costs.equals(model.costs(model.update(partition, state)))
            break
        seen.add(fingerprint)
        state, before = model.update(partition, state), costs
        costs = model.costs(state)
        if last:
            least = costs.at(problem.encoded, partition.labels)
            break
        if converged := not refilled and costs.equals(before):  # another pass would move nothing
            break

    objective = model.objective(partition, state, float(np.einsum("i,i", least, problem.weights)))
    centers, details = model.centers(partition, state), model.details(state)
    return Clustering(
        partition.labels, objective, costs, centers, converged, passes, details=details
    )
