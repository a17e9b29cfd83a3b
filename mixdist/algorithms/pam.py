"""Partitioning around medoids, by the eager swaps of FasterPAM."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mixdist.arrays import Ints
from mixdist.engine.distance import DistanceCosts
from mixdist.engine.medoids import medoid_candidates
from mixdist.engine.swapping import SwapResult, SwapSearch
from mixdist.errors import check_whole
from mixdist.fitting.algorithm import Clustering, Deferred, register_algorithm
from mixdist.fitting.fit import Fit
from mixdist.fitting.problem import Problem
from mixdist.fitting.restarts import best_of_starts
from mixdist.stats.sample_sizes import PAM_START_ROWS, PAM_SWAP_ROWS
from mixdist.stats.sampling import defensive_sample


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

    It accepts any measure. The random starts run on a sample, and the best is then improved on all
    rows until no swap of a medoid helps. Past `max_rows` distinct rows that last step uses a sample
    of at most 10,000, and a note says so. Rows with many missing values may not be medoids.
    """
    check_whole("max_iter", max_iter, 1)
    notes: tuple[str, ...] = ()
    sample: Ints = np.arange(len(problem))
    weights = problem.weights
    size = max(min(check_whole("max_rows", max_rows, 1), PAM_SWAP_ROWS), 10 * k)
    if len(problem) > max(max_rows, size):
        sample, weights = defensive_sample(problem.weights, size, rng)
        notes = (f"The medoids were chosen on a sample of {len(sample):,} distinct rows.",)
    searched = problem.subset(sample, weights) if notes else problem
    best = _search(searched, k, rng, max_iter)

    medoids = np.sort(sample[best.medoids])
    costs = DistanceCosts(problem.distance, problem.encoded.take(medoids))
    labels, least = costs.cheapest(problem.encoded, problem.workers)
    # A medoid is at 0 from itself, though under some measures not from its copies.
    labels[medoids], least[medoids] = np.arange(k), costs.at(costs.centers, np.arange(k))
    least[medoids] *= 1 - 1 / np.maximum(problem.weights[medoids], 1)
    objective = float(np.einsum("i,i", least, problem.weights))
    found = Clustering(labels, objective, costs, costs.centers, best.converged, best.passes)
    details = {"medoids": Deferred(row_positions, medoids)}
    return replace(found, starts=problem.n_init, details=details, notes=notes, pinned=medoids)


def row_positions(distinct: Ints, fit: Fit) -> pd.Series:
    """Each cluster's own row, as its first position in the table."""
    positions = fit.positions[distinct][fit.order]
    return pd.Series(positions, pd.RangeIndex(fit.k, name="cluster"), name="position")


def _search(problem: Problem, k: int, rng: np.random.Generator, max_iter: int) -> SwapResult:
    rows, weights = defensive_sample(problem.weights, PAM_START_ROWS + 4 * k, rng)
    sample, whole = problem.subset(rows, weights), _swaps(problem, k)
    first = _swaps(sample, k) if len(sample) < len(problem) else whole
    chances = weights[first.candidates] / weights[first.candidates].sum()
    first.prepare()

    def run(own: np.random.Generator) -> SwapResult:
        medoids = own.choice(first.candidates, k, replace=False, p=chances)
        return first.improve(medoids, own, max_iter)

    def finish(best: SwapResult) -> SwapResult:
        return whole.improve(rows[best.medoids], rng, max_iter)

    starts, work = rng.spawn(problem.n_init), problem.n_init * len(sample) ** 2
    return best_of_starts(problem, k, starts, run, finish, sample=sample, work=work)


def _swaps(problem: Problem, k: int) -> SwapSearch:
    rows, weights = problem.encoded, problem.weights
    candidates = medoid_candidates(rows, weights, k)
    return SwapSearch(problem.distance, rows, weights, candidates, problem.workers)
