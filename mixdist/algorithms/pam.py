"""Partitioning around medoids, by the eager swaps of FasterPAM."""

import numpy as np
import pandas as pd

from mixdist.algorithms.definition import Clustering, Deferred, register_algorithm
from mixdist.algorithms.fit import Fit
from mixdist.algorithms.problem import Problem
from mixdist.arrays import Floats, Ints, first_least
from mixdist.engine.distance import DistanceCosts
from mixdist.engine.medoids import well_filled
from mixdist.engine.sampling import thin
from mixdist.engine.swapping import SwapSearch
from mixdist.errors import check_whole

_ROWS_FOR_STARTS = 1000
_ROWS_IN_SAMPLE = 10_000


@register_algorithm(
    "pam",
    aliases=("kmedoids",),
    title="k-medoids",
    citation="Schubert and Rousseeuw (2021), Information Systems 101, 101804",
    verified="verified: no single swap improves the result",
)
def pam(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    max_rows: int = 20_000,
    max_iter: int = 100,
) -> Clustering:
    """Choose k rows, the medoids, to minimize the sum of each row's distance to the nearest.

    It accepts any measure. The starts compete on a sample, and the best is then improved on all
    rows until no swap of a medoid helps. Past `max_rows` distinct rows that last step uses a
    sample of at most 10,000, and a note says so. With gaps, only well-filled rows may be medoids.
    """
    check_whole("max_iter", max_iter, 1)
    notes: tuple[str, ...] = ()
    sample: Ints = np.arange(len(problem))
    weights = problem.weights
    size = max(min(check_whole("max_rows", max_rows, 1), _ROWS_IN_SAMPLE), 10 * k)
    if len(problem) > max(max_rows, size):
        sample, weights = _sample(problem, size, rng)
        notes = (f"The medoids were chosen on a sample of {len(sample):,} distinct rows.",)
    searched = problem.among(sample, weights) if notes else problem
    medoids, passes, converged = _search(searched, k, rng, max_iter)

    medoids = np.sort(sample[medoids])
    costs = DistanceCosts(problem.distance, problem.encoded.take(medoids))
    labels, least = costs.cheapest(problem.encoded, problem.workers)
    # A medoid is at 0 from itself, though under some measures not from its copies.
    labels[medoids], least[medoids] = np.arange(k), costs.at(costs.centers, np.arange(k))
    least[medoids] *= 1 - 1 / np.maximum(problem.weights[medoids], 1)
    return Clustering(
        labels,
        float(np.einsum("i,i", least, problem.weights)),
        costs,
        costs.centers,
        converged,
        passes,
        starts=problem.n_init,
        details={"medoids": Deferred(row_positions, medoids)},
        notes=notes,
        pinned=medoids,
    )


def row_positions(distinct: Ints, fit: Fit) -> pd.Series:
    """Each cluster's own row, as its first position in the table."""
    positions = fit.positions[distinct][fit.order]
    return pd.Series(positions, pd.RangeIndex(fit.k, name="cluster"), name="position")


def _search(
    problem: Problem, k: int, rng: np.random.Generator, max_iter: int
) -> tuple[Ints, int, bool]:
    sample, weights = _sample(problem, _ROWS_FOR_STARTS + 4 * k, rng)
    whole = _swaps(problem, k)
    small = _swaps(problem.among(sample, weights), k) if len(sample) < len(problem) else whole
    chances = weights[small.candidates] / weights[small.candidates].sum()
    starts = [
        (each.choice(small.candidates, k, replace=False, p=chances), each)
        for each in rng.spawn(problem.n_init)
    ]
    small.prepare()
    runs = problem.workers.map(
        lambda start: small.improve(*start, max_iter),
        starts,
        work=len(starts) * len(sample) ** 2,
        title=f"Starts for k = {k}",
    )
    best = runs[int(first_least(np.array([run.loss for run in runs])))]
    if small is not whole:
        best = whole.improve(sample[best.medoids], rng, max_iter)
    return best.medoids, best.passes, best.converged


def _swaps(problem: Problem, k: int) -> SwapSearch:
    rows, weights = problem.encoded, problem.weights
    return SwapSearch(
        problem.distance, rows, weights, well_filled(rows, weights, k), problem.workers
    )


def _sample(problem: Problem, size: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Half by weight and half evenly, so that there are enough rows whatever the weights."""
    importance = problem.weights / problem.weights.sum() + 1 / len(problem)
    return thin(problem.weights, size, rng, importance)
