"""The one loop over random starts: they compete on a sample, and the best goes on to all rows."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np

from mixdist.arrays import argmin
from mixdist.fitting.problem import Problem
from mixdist.limits import require_time_to_cluster
from mixdist.workers import Item


class _Scored(Protocol):
    """The outcome of one start, of which a lower objective is better."""

    @property
    def objective(self) -> float: ...


Run = TypeVar("Run", bound=_Scored)


def best_of_starts(
    problem: Problem,
    k: int,
    starts: Sequence[Item],
    run: Callable[[Item], Run],
    finish: Callable[[Run], Run] = lambda best: best,
    *,
    sample: Problem | None = None,
    is_rough: bool = False,
    work: float | None = None,
) -> Run:
    """Call `run` on each start, side by side, and take the first of the lowest objectives.

    The runs work on `sample`, by default on the problem's rows at hand. `finish` carries the best
    on to the whole table. It is skipped if the runs saw all of that, unless they stopped early
    (`is_rough`). `work` is a rough count of steps, by which threads are used or not.
    """
    sample = sample or problem
    require_time_for_starts(sample, k, len(starts))
    sample.encoded.fused_for(k)  # once, before the threads would each build it
    if work is None:  # on few rows, a run is mostly Python, and threads only get in the way
        work = len(sample) * sample.encoded.width * k if len(sample) > 2000 else 0
    runs = problem.workers.map(run, starts, work=work, title=f"Starts for k = {k}")
    best = runs[int(argmin(np.array([each.objective for each in runs])))]
    if is_rough or len(sample) < len(problem):
        return finish(best)
    return problem.table.backend.finish(best, finish)


def require_time_for_starts(problem: Problem, k: int, starts: int) -> None:
    """Refuse a search that nobody would wait for."""
    purpose = f"Clustering {len(problem):,} distinct rows into {k:,}"
    require_time_to_cluster(starts, len(problem) * problem.encoded.width, k, purpose)
