"""The default: k-means in a measure's geometry, refined by latent classes as far as they fit."""

from dataclasses import replace

import numpy as np

from mixdist.algorithms.adequacy import Associations
from mixdist.algorithms.definition import Clustering, register_algorithm
from mixdist.algorithms.kmeans import Means
from mixdist.algorithms.lca import POOLING, SMOOTHING, classified
from mixdist.algorithms.loop import best_of_starts
from mixdist.algorithms.merging import merged_labels
from mixdist.algorithms.mixture import Classes, Mixture
from mixdist.algorithms.problem import Problem
from mixdist.arrays import Floats, Ints
from mixdist.engine.expectation import Expected, memberships
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.partition import Partition
from mixdist.errors import check_flag
from mixdist.measures.counts import divide
from mixdist.measures.definition import DEFAULT_BINS
from mixdist.measures.formulas import mismatches
from mixdist.measures.scaling import numeric_scales, squared_gaps
from mixdist.measures.view import View
from mixdist.measures.warping import WarpedView
from mixdist.table.schema import Column
from mixdist.table.table import Table

SEARCHED_ROWS = 4000

_TOLERANCE = 1e-4
_FAINT = 1e-6
_GAIN_PER_PARAMETER = 2  # in log-likelihood, which chance does not reach
_MOST_MERGED = 40  # clusters; past this, doubling them costs more than it finds


def _warped(table: Table, column: Column, power: float = 0.5) -> WarpedView | None:
    """A column of few values is left to the measure, which makes each a level."""
    values, counts = table.outline(column.name)
    return WarpedView.between(column, values, counts, power) if len(values) > DEFAULT_BINS else None


@register_algorithm(
    "hybrid",
    title="k-means refined by latent classes",
    measure="udm",
    numeric_view=_warped,
    on_dask=True,
    hasty={"search": False},
    citation="mixdist (2027)",
    verified="verified on planted and labelled tables",
)
def hybrid(problem: Problem, k: int, rng: np.random.Generator, search: bool = True) -> Clustering:
    """Run `kms`, and then one step of `lca`, or `lca` to the end if its model holds.

    Numeric columns are put on a scale halfway between their ranks and their values, and weigh in
    `kms` as the measure would have them. The latent classes start from that partition, from a
    finer one merged down to k, from the numeric columns alone, and from those that have several
    humps. They are followed to the end only if they beat chance and leave under a tenth of the
    association between columns unexplained; failing that, the same is tried on ranks. Otherwise EM
    would chase whatever columns are redundant. The search uses at most 4,000 distinct rows, and
    the last steps use all. The objective is minus the log-likelihood. `search=False` always stops
    after the one step.
    """
    check_flag("search", search)
    problem.split_measure("hybrid")
    first_rng, second_rng = rng.spawn(2)
    size = max(SEARCHED_ROWS, 20 * k)
    small = problem.sample(size, first_rng)
    rough = best_of_starts(_means(small), k, first_rng, "k-means++", 100, "refill")
    solved, classes = problem, _adequate_classes(small, rough, first_rng) if search else None
    if search and classes is None and any(isinstance(v, WarpedView) for v in problem.view.numeric):
        small = _on_ranks(problem.sample(size, second_rng))
        fewer = replace(small, n_init=-(-small.n_init // 3))
        on_ranks = best_of_starts(_means(fewer), k, second_rng, "k-means++", 100, "refill")
        if classes := _adequate_classes(small, on_ranks, second_rng):
            solved = _on_ranks(problem)

    mixture = _mixture(solved)
    if classes:
        climb = mixture.climb(classes, _TOLERANCE / 10, 200)
    else:
        assert rough.costs is not None
        partition = problem.partition(k)
        partition.assign(rough.costs, problem.workers)
        classes_now = mixture.maximize(Expected.of(partition))
        climb = replace(mixture.climb(classes_now, 0, 0), converged=True)
    found = classified(mixture, climb)
    if found.notes and len(rough.labels) == len(problem):  # k-means has no class to fill by force
        return replace(rough, objective=found.objective, details={"latent_classes_hold": False})
    details = {name: found.details[name] for name in found.details.keys() & {"probabilities"}}
    details["latent_classes_hold"] = bool(classes)
    passes = rough.passes + climb.passes
    return replace(found, starts=rough.starts, passes=passes, details=details, problem=solved)


def _mixture(problem: Problem) -> Mixture:
    """The model of `lca`, but as in k-means only the ratios of column weights matter."""
    mixture = Mixture(problem, SMOOTHING, POOLING)
    mixture.column_weights = mixture.column_weights / mixture.column_weights.mean()
    return mixture


def _means(problem: Problem) -> Means:
    """The model of `kms`, where a warped column has the variance that the measure gave it."""
    if "geometry of k-means" not in problem.memo:
        measure = problem.split_measure("hybrid")
        tables, variances = {}, {}
        for view, (weight, squared) in zip(
            measure.view.categorical, squared_gaps(measure), strict=True
        ):
            shares = view.counts / view.counts.sum()
            tables[view.column] = squared if weight == 1 else weight * squared
            variances[view.column] = shares @ tables[view.column] @ shares / 2
        for numeric, scale in zip(measure.view.numeric, numeric_scales(measure), strict=True):
            variances[numeric.column] = scale * numeric.variance
        levels = LevelTables([tables[view.column] for view in problem.view.categorical])
        scales = [variances[view.column] / view.variance for view in problem.view.numeric]
        problem.memo["geometry of k-means"] = levels, np.array(scales)
    return Means(problem, *problem.memo["geometry of k-means"])


def _adequate_classes(
    small: Problem, rough: Clustering, rng: np.random.Generator
) -> Classes | None:
    """The best latent classes from a few starts, if that model holds."""
    assert rough.costs is not None
    k, starts = rough.costs.k, [rough.labels]
    finer = min(2 * k + 2, small.most_clusters)
    if 1 < k < finer <= 2 * _MOST_MERGED:
        fine = best_of_starts(
            _means(replace(small, n_init=2)), finer, rng, "k-means++", 20, "refill"
        )
        starts.append(
            merged_labels(Partition.of(small.encoded, small.weights, fine.labels, finer), k)
        )

    numeric = len(small.encoded.values)
    if numeric and len(small.encoded.codes):  # noise in levels can mask numbers
        starts.append(_on_numbers(small, np.ones(numeric), k, rng))
    if numeric > 1:  # and so can noise in other numbers
        valleys = np.array(
            [v.valley if isinstance(v, WarpedView) else 0 for v in small.view.numeric]
        )
        starts.append(_on_numbers(small, divide(valleys, valleys.max()) ** 2, k, rng))

    mixture = _mixture(small)
    climbs = [mixture.climb(mixture.from_labels(labels, k), _TOLERANCE, 50) for labels in starts]
    # By likelihood alone, halving a large cluster that is not quite normal beats finding a small.
    best = max(climbs, key=lambda climb: mixture.classification_likelihood(climb.classes))
    alone = mixture.expect(mixture.from_labels(np.zeros_like(rough.labels), 1))
    gain = best.expected.log_likelihood - alone.log_likelihood
    if gain <= _GAIN_PER_PARAMETER * (mixture.parameters(k) - mixture.parameters(1)) + 1e-6:
        return None
    shared = memberships(mixture.costs(best.classes).matrix(small.encoded))
    return best.classes if Associations(small).are_explained_by(shared) else None


def _on_numbers(small: Problem, weights: Floats, k: int, rng: np.random.Generator) -> Ints:
    """The labels of k-means on the numeric columns, so weighted. Levels only break ties."""
    model = _means(replace(small, n_init=2))
    model.tables = LevelTables(
        [_FAINT * table.mean() * mismatches(len(table)) for table in model.tables.tables]
    )
    model.scales = model.scales * np.maximum(weights, _FAINT)
    return best_of_starts(model, k, rng, "k-means++", 20, "refill").labels


def _on_ranks(problem: Problem) -> Problem:
    """The same rows with warped columns as ranks, which suit clusters on a scale of ratios."""
    if "ranks" not in problem.memo:
        table, views = problem.table, list(problem.view.columns)
        for place, view in enumerate(views):
            if isinstance(view, WarpedView):
                views[place] = _warped(table, view.column, power=0) or view
        ranked, values = View(views), problem.encoded.values.copy()
        for view, line in zip(ranked.numeric, values, strict=True):
            view.encode(table.cells.columns[view.column.name][problem.firsts], line)
        problem.memo["ranks"] = replace(
            problem, view=ranked, encoded=replace(problem.encoded, values=values)
        )
    found: Problem = problem.memo["ranks"]
    return found
