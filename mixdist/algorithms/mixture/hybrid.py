"""The default: k-means in a measure's geometry, refined by latent classes as far as they fit."""

from dataclasses import replace

import numpy as np

from mixdist.algorithms.centers.kmeans import Means
from mixdist.algorithms.centers.lloyd import fit_centers
from mixdist.algorithms.mixture.adequacy import Associations
from mixdist.algorithms.mixture.em import Mixture, MixtureParameters
from mixdist.algorithms.mixture.lca import POOLING, SMOOTHING, classified
from mixdist.algorithms.mixture.merging import merged_labels
from mixdist.arrays import Floats, Ints, divide
from mixdist.encoding.encoder import Encoder
from mixdist.encoding.numeric import QuantileEncoder
from mixdist.engine.expectation import SufficientStatistics, responsibilities
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.partition import Partition
from mixdist.errors import check_flag
from mixdist.fitting.algorithm import Clustering, register_algorithm
from mixdist.fitting.preparing import max_clusters
from mixdist.fitting.problem import Problem
from mixdist.measures.definition import DEFAULT_BINS
from mixdist.measures.euclidean import numeric_scales, squared_distances
from mixdist.measures.formulas import mismatches
from mixdist.memo import memoized
from mixdist.stats.sample_sizes import HYBRID_START_ROWS
from mixdist.table.schema import Column
from mixdist.table.table import Table

_TOLERANCE = 1e-4  # in log-likelihood for each row; enough to rank the starts
_FAINT = 1e-6  # the weight of a column that should only break ties
_GAIN_PER_PARAMETER = 2  # in log-likelihood, which chance does not reach
_MOST_MERGED = 40  # clusters; past this, doubling them costs more than it finds


def _quantile_encoder(table: Table, column: Column, power: float = 0.5) -> QuantileEncoder | None:
    """The transform of a numeric column. One of few values is left to the measure, as levels."""
    values, counts = table.sketch(column.name)
    is_continuous = len(values) > DEFAULT_BINS
    return QuantileEncoder.between(column, values, counts, power) if is_continuous else None


@register_algorithm(
    "hybrid",
    title="k-means refined by latent classes",
    measure="udm",
    numeric_view=_quantile_encoder,
    on_dask=True,
    hasty={"search": False},
    criterion="icl",
    citation="mixdist (2027)",
    verified="verified on simulated and labelled tables",
)
def hybrid(problem: Problem, k: int, rng: np.random.Generator, search: bool = True) -> Clustering:
    """Run `kms`, and then one EM step of `lca`, or `lca` to convergence if that model is accepted.

    Numeric columns are transformed halfway to their ranks, and have the weight in `kms` that the
    measure gives them. EM starts from that partition, from a finer one merged down to k, from the
    numeric columns alone, and from the multimodal ones. The model is accepted if it gains more than
    2 in log-likelihood for each parameter, and leaves under a tenth of the association between
    columns unexplained. Failing that, the same is tried on ranks. Without local independence, EM
    would cluster on whichever columns repeat each other. The search uses a sample of 4,000 distinct
    rows, or 20k if that is more, and the last steps use all. The objective is minus the log-
    likelihood. `search=False` always stops after the one step.
    """
    check_flag("search", search)
    assert problem.measure is not None
    problem.measure.require_split("hybrid")
    first_rng, second_rng = rng.spawn(2)
    size = max(HYBRID_START_ROWS, 20 * k)
    sample = problem.sample(size, first_rng)
    initial = fit_centers(_means(sample), k, first_rng, "k-means++", 100, "refill")
    solved, parameters = problem, _adequate_classes(sample, initial, first_rng) if search else None
    if search and parameters is None and not all(e.is_linear for e in problem.encoder.numeric):
        sample = _on_ranks(problem.sample(size, second_rng))
        fewer = replace(sample, n_init=-(-sample.n_init // 3))
        on_ranks = fit_centers(_means(fewer), k, second_rng, "k-means++", 100, "refill")
        if parameters := _adequate_classes(sample, on_ranks, second_rng):
            solved = _on_ranks(problem)

    mixture = _mixture(solved)
    if parameters:
        run = mixture.run_em(parameters, _TOLERANCE / 10, 200)
    else:
        assert initial.costs is not None
        partition = problem.partition(k)
        partition.assign(initial.costs, problem.workers)
        one_step = mixture.m_step(SufficientStatistics.of(partition))
        run = replace(mixture.run_em(one_step, 0, 0), converged=True)
    found = classified(mixture, run)
    if found.notes and len(initial.labels) == len(problem):  # k-means has no class to fill by force
        return replace(initial, objective=found.objective, details={"latent_classes_hold": False})
    details = {"probabilities": found.details["probabilities"]}
    details["latent_classes_hold"] = bool(parameters)
    passes = initial.passes + run.passes
    return replace(found, starts=initial.starts, passes=passes, details=details, problem=solved)


def _mixture(problem: Problem) -> Mixture:
    """The model of `lca`, but as in k-means only the ratios of column weights matter."""
    mixture = Mixture(problem, SMOOTHING, POOLING)
    mixture.column_weights = mixture.column_weights / mixture.column_weights.mean()
    return mixture


def _means(problem: Problem) -> Means:
    return Means(problem, *_kmeans_geometry(problem))


@memoized
def _kmeans_geometry(problem: Problem) -> tuple[LevelTables, Floats]:
    """The geometry of `kms`, where a transformed column has the variance that the measure gave."""
    measure, tables, variances = problem.measure, {}, {}
    assert measure is not None
    encoders = measure.encoder
    squares = squared_distances(measure)
    for each, (weight, squared) in zip(encoders.categorical, squares, strict=True):
        shares = each.counts / each.counts.sum()
        tables[each.column] = squared if weight == 1 else weight * squared
        variances[each.column] = shares @ tables[each.column] @ shares / 2
    for numeric, scale in zip(encoders.numeric, numeric_scales(measure), strict=True):
        variances[numeric.column] = scale * numeric.variance
    levels = LevelTables([tables[each.column] for each in problem.encoder.categorical])
    return levels, np.array([variances[e.column] / e.variance for e in problem.encoder.numeric])


def _adequate_classes(
    sample: Problem, initial: Clustering, rng: np.random.Generator
) -> MixtureParameters | None:
    """The best latent classes from a few starts, if that model holds."""
    assert initial.costs is not None
    k, starts = initial.costs.k, [initial.labels]
    finer = min(2 * k + 2, max_clusters(sample))
    if 1 < k < finer <= 2 * _MOST_MERGED:
        fine = fit_centers(_means(replace(sample, n_init=2)), finer, rng, "k-means++", 20, "refill")
        partition = Partition.of(sample.encoded, sample.weights, fine.labels, finer)
        starts.append(merged_labels(partition, k))

    numeric = len(sample.encoded.values)
    if numeric and len(sample.encoded.codes):  # noise in levels can mask numbers
        starts.append(_on_numbers(sample, np.ones(numeric), k, rng))
    if numeric > 1:  # and so can noise in other numbers
        modes = np.array([getattr(each, "multimodality", 0) for each in sample.encoder.numeric])
        starts.append(_on_numbers(sample, divide(modes, modes.max()) ** 2, k, rng))

    mixture = _mixture(sample)
    runs = [mixture.run_em(mixture.from_labels(labels, k), _TOLERANCE, 50) for labels in starts]
    # By likelihood alone, halving a large cluster that is not quite normal beats finding a small.
    best = max(runs, key=lambda run: mixture.classification_likelihood(run.parameters))
    alone = mixture.e_step(mixture.from_labels(np.zeros_like(initial.labels), 1))
    gain = best.statistics.log_likelihood - alone.log_likelihood
    if gain <= _GAIN_PER_PARAMETER * (mixture.n_parameters(k) - mixture.n_parameters(1)) + 1e-6:
        return None
    shared = responsibilities(mixture.costs(best.parameters).matrix(sample.encoded))
    return best.parameters if Associations(sample).are_explained_by(shared) else None


def _on_numbers(sample: Problem, weights: Floats, k: int, rng: np.random.Generator) -> Ints:
    """The labels of k-means on the numeric columns, so weighted. Levels only break ties."""
    model = _means(replace(sample, n_init=2))
    faint = [_FAINT * table.mean() * mismatches(len(table)) for table in model.tables.tables]
    model.tables = LevelTables(faint)
    model.scales = model.scales * np.maximum(weights, _FAINT)
    return fit_centers(model, k, rng, "k-means++", 20, "refill").labels


@memoized
def _on_ranks(problem: Problem) -> Problem:
    """The same rows with transformed columns as ranks, which suit clusters on a scale of ratios."""
    table, encoders = problem.table, list(problem.encoder.columns)
    for place, encoder in enumerate(encoders):
        if isinstance(encoder, QuantileEncoder):
            encoders[place] = _quantile_encoder(table, encoder.column, power=0) or encoder
    ranked, values = Encoder(encoders), problem.encoded.values.copy()
    for encoder, line in zip(ranked.numeric, values, strict=True):
        encoder.encode(table.cells.columns[encoder.column.name][problem.firsts], line)
    return replace(problem, encoder=ranked, encoded=replace(problem.encoded, values=values))
