"""Lloyd's loop, which the center-based algorithms share: assign the rows, update the centers."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.centers.model import CenterModel, State
from mixdist.algorithms.centers.starts import choose_starts
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import check_choice, check_whole
from mixdist.fitting.algorithm import Clustering
from mixdist.fitting.restarts import best_of_starts

Init = str | pd.DataFrame


def fit_centers(
    model: CenterModel[Any], k: int, rng: np.random.Generator, init: Init, max_iter: int, empty: str
) -> Clustering:
    """Run Lloyd's loop from each of the starts that `init` chooses, and keep the best."""
    problem, refill = model.problem, wants_refill(max_iter, empty)
    starts = choose_starts(model.starter, k, init, rng)

    def run(start: Rows) -> Clustering:
        at_hand = Partition(problem.encoded, problem.weights, k)
        return lloyd(model, at_hand, model.start(start), max_iter, refill)

    def finish(best: Clustering) -> Clustering:
        state = model.start(starts[0])
        if not isinstance(init, pd.DataFrame):  # given rows start the whole table's run themselves
            at_hand = Partition.of(problem.encoded, problem.weights, best.labels, k)
            state = model.update(at_hand, state)
        return lloyd(model, problem.partition(k), state, max_iter, refill)

    return replace(best_of_starts(problem, k, starts, run, finish), starts=len(starts))


def wants_refill(max_iter: int, empty: str) -> bool:
    """Check the options that every loop has, and say whether empty clusters are refilled."""
    check_whole("max_iter", max_iter, 1)
    check_choice("empty", empty, ["refill", "keep"])
    return empty == "refill"


def lloyd(
    model: CenterModel[State], partition: Partition, state: State, max_iter: int, refill: bool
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
    found = Clustering(partition.labels, objective, costs, centers, converged, passes)
    return replace(found, details=details, sizes=partition.sizes.copy())
