"""The batch loop that the center-based algorithms share, and its restarts."""

from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.definition import Clustering
from mixdist.algorithms.model import Model
from mixdist.algorithms.starts import choose_starts
from mixdist.arrays import first_least
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import check_choice, check_whole

Init = str | pd.DataFrame


def best_of_starts(
    model: Model[Any], k: int, rng: np.random.Generator, init: Init, max_iter: int, empty: str
) -> Clustering:
    """Run the loop from each start, side by side, and keep the first of the lowest objectives."""
    check_whole("max_iter", max_iter, 1)
    check_choice("empty", empty, ["refill", "keep"])
    problem = model.problem
    starts = choose_starts(model, k, init, rng)
    problem.encoded.fused_for(k)  # once, before the threads would each build it
    runs = problem.workers.map(
        lambda start: descend(model, start, max_iter, refill=empty == "refill", starts=len(starts)),
        starts,
        work=len(problem) * problem.encoded.width * k if len(problem) > 2000 else 0,
        title=f"Starts for k = {k}",
    )
    return runs[int(first_least(np.array([run.objective for run in runs])))]


def descend(
    model: Model[Any], start: Rows, max_iter: int, *, refill: bool, starts: int = 1
) -> Clustering:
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

    objective = float(np.einsum("i,i", least, problem.weights))
    centers = model.centers(state)
    return Clustering(partition.labels, objective, costs, centers, converged, passes, starts)
