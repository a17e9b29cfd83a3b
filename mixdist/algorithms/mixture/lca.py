"""Latent class analysis."""

import numbers
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.centers.kmodes import Prototypes
from mixdist.algorithms.centers.lloyd import Init
from mixdist.algorithms.centers.starts import choose_starts
from mixdist.algorithms.mixture.em import EMRun, Mixture, MixtureParameters
from mixdist.arrays import Floats, blocks
from mixdist.engine.expectation import responsibilities
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError, check_above, check_share, check_whole
from mixdist.fitting.algorithm import Clustering, Deferred, DeferredByRow, register_algorithm
from mixdist.fitting.fit import Fit
from mixdist.fitting.likelihood import Likelihood
from mixdist.fitting.problem import Problem
from mixdist.fitting.restarts import best_of_starts
from mixdist.limits import require_memory
from mixdist.stats.entropy import entropy_terms
from mixdist.stats.sample_sizes import LCA_START_ROWS

SMOOTHING = 0.5  # as in Jeffreys' prior
POOLING = 0.5  # so that no class can shrink onto a few equal values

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
    smoothing: float = SMOOTHING,
    pooling: float | None = None,
    init: Init = "k-means++",
    max_iter: int = 1000,
    tolerance: float = 1e-9,
) -> Clustering:
    """A mixture within whose classes the columns are independent, fitted by EM.

    A categorical column has a probability for each level, a numeric one is normal, and missing
    values are skipped. `smoothing` is a prior count for each level; 0 gives maximum likelihood. The
    prior follows the whole table's proportions and, in an ordinal column, the class's own
    neighbouring levels. `pooling` is the part of each variance that all classes share: by default a
    half, or none without smoothing. The objective is minus the log-likelihood, and each row goes to
    its most probable class.

    In the details, `icl` is `bic` plus twice the entropy of the posterior probabilities. R's mclust
    charges only for each row's most probable class, so its ICL is nearer to its BIC.
    """
    if not isinstance(smoothing, numbers.Real) or not 0 <= smoothing < 1e100:
        raise MixdistError(f"smoothing must be a number of 0 or more, not {smoothing!r}.")
    pooling = POOLING * bool(smoothing) if pooling is None else check_share("pooling", pooling)
    check_whole("max_iter", max_iter, 1)
    check_above("tolerance", tolerance, 0)
    sample = problem.sample(max(LCA_START_ROWS, 200 * k), rng)
    mixture, on_sample = (Mixture(each, float(smoothing), pooling) for each in (problem, sample))
    # EM cannot leave a share of 0, so even maximum likelihood starts from smoothed classes.
    opening = Mixture(sample, max(float(smoothing), 2 * SMOOTHING), 1)
    starter = Prototypes.plain(sample)
    starts = choose_starts(starter, k, init, rng)

    def run(start: Rows) -> EMRun:
        labels, _ = starter.costs_from(start).cheapest(sample.encoded, sample.workers)
        return on_sample.run_em(opening.from_labels(labels, k), max(tolerance, _ROUGH), max_iter)

    def finish(best: EMRun) -> EMRun:
        start = best.parameters if len(sample) == len(problem) else opening.m_step(best.statistics)
        last = mixture.run_em(start, tolerance, max_iter)
        return replace(last, passes=best.passes + last.passes - 1)

    work = 10 * len(sample) * sample.encoded.width * k if len(sample) > 1000 else 0
    best = best_of_starts(problem, k, starts, run, finish, sample=sample, is_rough=True, work=work)
    return replace(classified(mixture, best), starts=len(starts))


def classified(mixture: Mixture, run: EMRun) -> Clustering:
    """Each row in its most probable class, with the model's statistics as details."""
    problem, parameters, k = mixture.problem, run.parameters, len(run.parameters.mixing_weights)
    costs = mixture.costs(parameters)
    partition, notes = problem.partition(k), []
    partition.assign(costs, problem.workers)
    if partition.refill():
        notes.append("Some classes were most probable for no row, and got the least likely ones.")

    # Densities are per unit of the user's own, not of the scaled columns.
    spans = np.array([encoder.span for encoder in problem.encoder.numeric])
    weights = mixture.column_weights[len(problem.encoded.codes) :]
    shift = (weights * np.log(spans) * run.statistics.moments[0].sum(axis=1)).sum()
    log_likelihood = float(run.statistics.log_likelihood - shift)
    n_parameters = mixture.n_parameters(k)
    bic = float(n_parameters * np.log(run.statistics.sizes.sum()) - 2 * log_likelihood)
    details: dict[str, Any] = {
        "probabilities": DeferredByRow(_probabilities),
        "log_likelihood": log_likelihood,
        "parameters": n_parameters,
        "bic": bic,
        "icl": DeferredByRow(_icl, bic),
        "entropy": DeferredByRow(_relative_entropy),
        "classes": Deferred(_class_table, parameters),
    }
    centers = _centers(partition, mixture)
    found = Clustering(partition.labels, -log_likelihood, costs, centers, run.converged, run.passes)
    found = replace(found, likelihood=_likelihood(found, problem, log_likelihood, n_parameters))
    return replace(found, details=details, notes=tuple(notes), sizes=partition.sizes.copy())


def _likelihood(found: Clustering, problem: Problem, value: float, count: int) -> Likelihood:
    assert found.costs is not None
    entropies = entropy_terms(responsibilities(found.costs.matrix(problem.encoded))).sum(axis=1)
    return Likelihood(value, count, problem.weights.sum(), entropies @ problem.weights * np.log(2))


def _centers(partition: Partition, mixture: Mixture) -> Rows:
    """The members' means and commonest levels or, where levels have an order, their median."""
    centers, slots = partition.modes(), partition.rows.slots
    for r, encoder in enumerate(mixture.problem.encoder.categorical):
        if encoder.column.kind != "nominal":
            running = partition.counts[slots[r] : slots[r + 1]].cumsum(axis=0)
            medians = (running >= running[-1] / 2).argmax(axis=0)
            centers.codes[r] = np.where(running[-1] > 0, medians, centers.codes[r])
    return centers


def _probabilities(fit: Fit) -> pd.DataFrame:
    require_memory(3 * len(fit.labels) * fit.k, "Each row's probabilities", "Use fewer clusters.")
    rows, _, places = fit.with_excluded(fit.problem.encoder, fit.problem.encoded)
    by_row = responsibilities(fit.costs.matrix(rows)[:, fit.order])[places]
    by_row[places < 0] = np.nan
    return pd.DataFrame(by_row, fit.problem.table.whole_index, pd.RangeIndex(fit.k, name="cluster"))


def _uncertainty(fit: Fit) -> float:
    """The summed entropy of the rows' posterior probabilities, in nats."""
    rows, total = fit.problem.encoded, 0.0
    for block in blocks(len(rows), 2**20 // fit.k):
        entropies = entropy_terms(responsibilities(fit.costs.matrix(rows.take(block)))).sum(axis=1)
        total += (entropies * fit.problem.weights[block]).sum()
    return float(total * np.log(2))


def _icl(bic: float, fit: Fit) -> float:
    return bic + 2 * _uncertainty(fit)


def _relative_entropy(fit: Fit) -> float:
    """1 if every row's class is certain, and 0 if none is known at all."""
    most = fit.problem.weights.sum() * np.log(fit.k)
    return float(1 - _uncertainty(fit) / most) if most else 1.0


def _class_table(parameters: MixtureParameters, fit: Fit) -> pd.DataFrame:
    """The parameters, with a column for each cluster."""
    encoder, slots = fit.problem.encoder, fit.problem.encoded.slots
    lines: dict[tuple[Any, Any], Floats] = {("(class)", "share"): parameters.mixing_weights}
    for column, first in zip(encoder.categorical, slots, strict=False):
        levels = column.levels
        for place in column.column.display_order(levels):
            lines[column.column.name, levels[place]] = parameters.shares[first + place]
    normals = zip(encoder.numeric, parameters.means, parameters.variances, strict=True)
    for numeric, means, variances in normals:
        low = numeric.low + numeric.column.unit.origin
        lines[numeric.column.name, "mean"] = low + numeric.span * means
        lines[numeric.column.name, "sd"] = numeric.span * np.sqrt(variances)
    index = pd.MultiIndex.from_tuples(list(lines), names=["column", "parameter"])
    values = np.array(list(lines.values()))[:, fit.order]
    return pd.DataFrame(values, index, pd.RangeIndex(fit.k, name="cluster"))
