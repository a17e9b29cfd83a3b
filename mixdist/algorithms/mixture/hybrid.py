"""The default: latent classes with relevant columns and direct effects, from geometric starts."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np

from mixdist.algorithms.mixture.em import EMRun, from_labels, run_em
from mixdist.algorithms.mixture.model import POOLING, Mixture, Settings
from mixdist.algorithms.mixture.outcome import classified
from mixdist.algorithms.mixture.starts import Projections
from mixdist.arrays import Floats, Ints
from mixdist.encoding.asinh import AsinhEncoder
from mixdist.engine.expectation import level_counts
from mixdist.engine.rows import Rows
from mixdist.errors import check_flag
from mixdist.fitting.algorithm import Clustering, register_algorithm
from mixdist.fitting.problem import Problem
from mixdist.fitting.restarts import require_time_for_starts
from mixdist.measures.definition import DEFAULT_BINS
from mixdist.memo import memoized
from mixdist.stats.agreement import adjusted_rand
from mixdist.stats.contingency import contingency_table
from mixdist.stats.entropy import x_log_x
from mixdist.stats.sample_sizes import HYBRID_START_ROWS
from mixdist.table.schema import Column
from mixdist.table.table import Table
from mixdist.workers import one_blas_thread

# Jeffreys' prior. The floor keeps classes from forming on where columns are nearly collinear.
# With more pooling than this, a wide cluster would be split. But the starts are ranked under the
# usual POOLING, or classes that differ only in spread would win too often.
_SETTINGS = Settings(0.5, 0.25, relevance=True, direct_effects=True, is_robust=True, floor=0.04)
_ALL_STARTS = 10  # from this n_init on, which is the default, every start is taken
_ROUGH, _ROUGH_ITERATIONS = 1e-4, 11  # a tolerance for each row, and a length, to rank the starts
_FINE, _MOST_ITERATIONS = 1e-5, 500
# In nats for each row. Breadth adds to a rank in full while it is well under this, and then ever
# less, or a cut through a common factor would beat the clusters that lie across it.
_AMPLE = 0.4
_NARROW = 0.1  # the breadth of a grouping that shows in little more than one column
_CODE = 0.005  # of the rows; fewer at one far value count as outliers, and get no class
_ADDED = 0.02  # nats for each row; a poor version of the best grouping adds under 0.01
_DIFFERENT, _MOST_ALTERNATIVES = 0.5, 3  # groupings are different below this adjusted Rand index


def _numeric_encoder(table: Table, column: Column) -> AsinhEncoder | None:
    """The transform of a numeric column, or None for one that no density suits, which is binned.

    Such a column has few values, or mostly one, or a repeated code such as 9999 far from the rest.
    """
    values, counts = table.sketch(column.name)
    if len(values) <= DEFAULT_BINS or counts.max() > counts.sum() / 2:
        return None
    is_far = np.diff(values)[[0, -1]] > values[-2] - values[1]
    is_repeated = counts[[0, -1]] > max(_CODE * counts.sum(), 2 * np.median(counts))
    return None if (is_far & is_repeated).any() else AsinhEncoder.likeliest(column, values, counts)


@register_algorithm(
    "hybrid",
    title="structured latent classes",
    measure="udm",
    numeric_view=_numeric_encoder,
    on_dask=True,
    hasty={"search": False},
    criterion="icl",
    citation="mixdist (2027), after Marbac and Sedki (2017) and Hagenaars (1988)",
    verified="verified on simulated and labelled tables",
)
def hybrid(problem: Problem, k: int, rng: np.random.Generator, search: bool = True) -> Clustering:
    """The model of `lca` with relevant columns, direct effects and outliers, fitted by EM.

    BIC decides which columns depend on the class, and which on other columns too. Numeric columns
    are transformed towards normality. EM starts from up to 15 partitions of the rows' coordinates
    under the measure, which involve no chance; an `n_init` under 10 takes only that many. The runs
    are ranked by fit and by how many columns show the grouping, and others that differ from the
    best are its alternatives. The search uses a sample of 4,000 distinct rows, or 20k if that is
    more, and the last iterations use all. The objective is minus the log-likelihood. `search=False`
    takes the first start alone, and few iterations.
    """
    check_flag("search", search)
    assert problem.measure is not None
    problem.measure.require_split("hybrid")
    sample = _sample(problem, max(HYBRID_START_ROWS, 20 * k), int(rng.integers(2**62)))
    count = problem.n_init if search and k > 1 else 1
    require_time_for_starts(sample.mixture.problem, k, min(count, _ALL_STARTS))
    best, *others = sample.explore(k, count if count < _ALL_STARTS else None)
    best = sample.converged(best) if search else best
    alternatives = partial(_alternatives, sample, best, others, problem) if others else tuple
    found = sample.clustering(best, problem)
    return replace(found, starts=1 + len(others), alternatives=alternatives)


@dataclass(frozen=True, eq=False)
class _Grouping:
    """A run of EM on the sample, with what ranks it among the others.

    `information` (p,) is each column's mutual information with the classes, less BIC's penalty, in
    nats for each row.
    """

    run: EMRun
    labels: Ints
    information: Floats

    @property
    def breadth(self) -> float:
        """The information in all columns but the one that has most."""
        return float(self.information.sum() - self.information.max())

    @property
    def only_column(self) -> int:
        """The place of the one column that shows the grouping, or -1 if there are several."""
        return int(self.information.argmax()) if self.breadth <= _NARROW else -1

    def rank(self) -> tuple[bool, float]:
        """A key that rises with the breadth, and falls with the mean of BIC and ICL.

        Those two alone would prefer classes that only fit the shape of one column.
        """
        statistics = self.run.statistics
        loss = (self.run.objective + statistics.uncertainty / 2) / statistics.sizes.sum()
        return self.run.is_full, round(_AMPLE * np.log1p(self.breadth / _AMPLE) - loss, 9)


class _Sample:
    """The rows on which the default model is searched for, with the work that every k shares."""

    def __init__(self, problem: Problem) -> None:
        self.mixture, self._projections = Mixture(problem, _SETTINGS), Projections(problem)
        self._rough = Mixture(problem, replace(_SETTINGS, pooling=POOLING))

    @one_blas_thread
    def explore(self, k: int, count: int | None) -> list[_Grouping]:
        """A short run from each of the first `count` starts, or from all, best first."""
        problem, starts = self.mixture.problem, [*islice(self._projections.starts(k), count)]
        starts = starts or [np.arange(len(problem)) % k]  # the measure sees too few different rows
        steps = problem.workers.watch(starts, len(starts), f"Starts for k = {k}")
        found = [self.grouping(self.first_run(labels, k)) for labels in steps]
        return sorted(found, key=_Grouping.rank, reverse=True)

    def first_run(self, labels: Ints, k: int) -> EMRun:
        """A short run of EM. If selection would empty a class, it starts from all the columns."""
        mixture = self._rough
        run = EMRun.at(mixture, from_labels(mixture, labels, k))
        if not run.is_full:
            run = EMRun.at(mixture, from_labels(mixture, labels, k, selects=False))
        return run_em(mixture, run, _ROUGH, _ROUGH_ITERATIONS, revises=True)

    @one_blas_thread
    def converged(self, rough: _Grouping) -> _Grouping:
        """The grouping that a short run leads to."""
        return self.grouping(run_em(self.mixture, rough.run, _FINE, _MOST_ITERATIONS, revises=True))

    def grouping(self, run: EMRun) -> _Grouping:
        """A run with its labels and its columns' information."""
        mixture, rows = self.mixture, self._binned
        memberships = mixture.memberships(run.parameters)
        counts = level_counts(rows, memberships)

        def fit(table: Floats) -> Floats:
            by_class = rows.sum_by_column(x_log_x(table)) - x_log_x(rows.sum_by_column(table))
            penalty = mixture.penalty * table.shape[1] * (rows.n_levels - 1)
            return np.asarray(mixture.column_weights * by_class.sum(axis=1) - penalty)

        gains = np.maximum(fit(counts) - fit(counts.sum(axis=1, keepdims=True)), 0)
        return _Grouping(run, memberships.argmax(axis=1), gains / memberships.sum())

    def clustering(self, grouping: _Grouping, whole: Problem) -> Clustering:
        """The clustering of the sample, which can be carried on if that is not the `whole`."""
        problem, run = self.mixture.problem, grouping.run
        found = replace(classified(self.mixture, run), columns=self._columns_behind(grouping))
        if problem is whole:
            return found
        return replace(found, problem=problem, carry_on=partial(_carry_on, run))

    def _columns_behind(self, grouping: _Grouping) -> tuple[Hashable, ...]:
        """The relevant columns with at least a quarter of the information of the first."""
        relevant = grouping.run.parameters.structure.relevant
        information = np.where(relevant, grouping.information, -1)
        places = (-information).argsort(stable=True)[: np.sum(information >= information.max() / 4)]
        return tuple(self.mixture.problem.encoder.stacked[place].column.name for place in places)

    @cached_property
    def _binned(self) -> Rows:
        """The rows with their numeric columns cut by rank."""
        rows, weights = self.mixture.problem.encoded, self.mixture.problem.weights
        codes = [*rows.codes, *(_by_rank(values, weights) for values in rows.values)]
        return Rows.of(len(rows), codes, [*rows.n_levels, *[DEFAULT_BINS] * len(rows.values)])


@memoized
def _sample(problem: Problem, size: int, seed: int) -> _Sample:
    return _Sample(problem.sample(size, np.random.default_rng(seed)))


def _alternatives(
    sample: _Sample, best: _Grouping, others: list[_Grouping], whole: Problem
) -> list[Clustering]:
    """The best other groupings that the data support, and that differ from each other.

    A grouping has support if its BIC is lower than that of one class, or if it shows in several
    columns. One that tells no more of any column than those before it is a poor version of them.
    """
    kept, k, weights = [best], len(best.run.statistics.sizes), sample.mixture.problem.weights
    one_class = sample.first_run(np.zeros(len(weights), dtype=int), 1).objective

    def is_new(other: _Grouping) -> bool:
        tables = (contingency_table(other.labels, each.labels, weights, k, k) for each in kept)
        return other.run.is_full and all(adjusted_rand(table) < _DIFFERENT for table in tables)

    for rough in others:
        if len(kept) <= _MOST_ALTERNATIVES and is_new(rough):
            other = sample.converged(rough)
            added = min(np.maximum(other.information - e.information, 0).sum() for e in kept)
            has_support = other.run.objective < one_class or other.breadth > _NARROW
            is_recut = any(other.only_column == each.only_column >= 0 for each in kept)
            if has_support and added > _ADDED and not is_recut and is_new(other):
                kept.append(other)
    ranked = sorted(kept[1:], key=_Grouping.rank, reverse=True)
    return [sample.clustering(each, whole) for each in ranked]


def _carry_on(run: EMRun, problem: Problem) -> Clustering:
    """Continue a sample's run on all rows, with the sample's structure and slopes."""
    mixture = Mixture(problem, _SETTINGS)
    start = EMRun.at(mixture, run.parameters, run.passes)
    return classified(mixture, run_em(mixture, start, _FINE, _MOST_ITERATIONS))


def _by_rank(values: Floats, weights: Floats) -> Ints:
    distinct, inverse = np.unique(values, return_inverse=True)
    counts = np.bincount(inverse, weights) * ~np.isnan(distinct)
    bins = DEFAULT_BINS * (counts.cumsum() - counts / 2) // max(counts.sum(), 1e-300)
    return np.where(np.isnan(distinct), DEFAULT_BINS, bins.clip(max=DEFAULT_BINS - 1))[inverse]
