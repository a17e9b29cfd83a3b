"""Latent class analysis."""

import numbers
from dataclasses import replace

import numpy as np

from mixdist.algorithms.centers.kmodes import Prototypes
from mixdist.algorithms.centers.lloyd import Init
from mixdist.algorithms.centers.starts import choose_starts
from mixdist.algorithms.mixture.em import EMRun, from_labels, run_em
from mixdist.algorithms.mixture.model import POOLING, Mixture, Settings
from mixdist.algorithms.mixture.outcome import classified
from mixdist.arrays import Bools
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError, check_above, check_flag, check_share, check_whole
from mixdist.fitting.algorithm import Clustering, register_algorithm
from mixdist.fitting.problem import Problem
from mixdist.fitting.restarts import best_of_starts
from mixdist.stats.sample_sizes import LCA_START_ROWS
from mixdist.table.distribution import distribution_of

_SMOOTHING = 0.02  # keeps estimates off 0, and BIC within about 1 of maximum likelihood
_TIED = 0.1  # of a column's rows. Pooling is kept to such columns, as it splits wide classes
_ROUGH = 1e-5  # the tolerance at which starts are ranked


@register_algorithm(
    "lca",
    title="latent classes",
    measure=None,
    own_numeric=True,
    on_dask=True,
    hasty={"tolerance": 1e-4},
    criterion="bic",
    citation="Goodman (1974), Biometrika 61(2), 215-231",
    verified="verified: without smoothing, the log-likelihood is that of StepMix",
)
def lca(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    smoothing: float = _SMOOTHING,
    pooling: float | None = None,
    init: Init = "k-means++",
    max_iter: int = 1000,
    tolerance: float = 1e-9,
    relevance: bool = False,
    direct_effects: bool = False,
) -> Clustering:
    """A mixture within whose classes the columns are independent, fitted by EM.

    A categorical column has a probability for each level, a numeric one is normal, and missing
    values are skipped. `smoothing` is a prior count for each level; 0 gives maximum likelihood. The
    prior follows the whole table's proportions and, in an ordinal column, the class's own
    neighbouring levels. `pooling` is the part of each variance that all classes share: by default a
    half in a column where a tenth of the rows have one value, and none in other columns or without
    smoothing. The objective is minus the log-likelihood, and each row goes to its most probable
    class.

    With `relevance`, a column depends on the class only if BIC favours that. With `direct_effects`,
    it may also depend on other columns, as in `hybrid`.

    In the details, `icl` is `bic` plus twice the entropy of the posterior probabilities. R's mclust
    charges only for each row's most probable class, so its ICL is nearer to its BIC.
    """
    if not isinstance(smoothing, numbers.Real) or not 0 <= smoothing < 1e100:
        raise MixdistError(f"smoothing must be a number of 0 or more, not {smoothing!r}.")
    pooling = None if pooling is None else check_share("pooling", pooling)
    check_whole("max_iter", max_iter, 1)
    check_above("tolerance", tolerance, 0)
    check_flag("relevance", relevance)
    check_flag("direct_effects", direct_effects)
    sample = problem.sample(max(LCA_START_ROWS, 200 * k), rng)
    shared = POOLING * bool(smoothing) * _has_ties(sample) if pooling is None else pooling
    settings = Settings(float(smoothing), shared, relevance, direct_effects)
    mixture, on_sample = Mixture(problem, settings), Mixture(sample, settings)
    # EM cannot leave a share of 0, so even maximum likelihood starts from smoothed classes.
    opening = Mixture(sample, replace(settings, smoothing=max(settings.smoothing, 1), pooling=1))
    starter = Prototypes.plain(sample)
    starts = choose_starts(starter, k, init, rng)

    def run(start: Rows) -> EMRun:
        labels, _ = starter.costs_from(start).cheapest(sample.encoded, sample.workers)
        first = EMRun.at(on_sample, from_labels(opening, labels, k))
        return run_em(on_sample, first, max(tolerance, _ROUGH), max_iter, revises=True)

    def finish(best: EMRun) -> EMRun:
        start = best.parameters
        if len(sample) < len(problem):
            start = opening.m_step(start, best.statistics)
        return run_em(mixture, EMRun.at(mixture, start, best.passes), tolerance, max_iter)

    work = 10 * len(sample) * sample.encoded.width * k if len(sample) > 1000 else 0
    best = best_of_starts(problem, k, starts, run, finish, sample=sample, is_rough=True, work=work)
    return replace(classified(mixture, best), starts=len(starts))


def _has_ties(problem: Problem) -> Bools:
    """Which numeric columns (p_num, 1) have a value so common that a class could shrink onto it."""
    counts = (distribution_of(values, problem.weights)[1] for values in problem.encoded.values)
    return np.array([own.max(initial=0) >= _TIED * own.sum() for own in counts]).reshape(-1, 1)
