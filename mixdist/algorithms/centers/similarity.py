"""CIL and WOC: each row joins the cluster whose level shares and means it is most similar to.

The objective is the sum over rows of 1 - similarity.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from mixdist.algorithms.centers.collapse import best_uncollapsed
from mixdist.algorithms.centers.kmodes import Prototypes
from mixdist.algorithms.centers.lloyd import Init, wants_refill
from mixdist.algorithms.centers.profiles import ProfileModel, Profiles, by_column
from mixdist.algorithms.centers.starts import choose_members
from mixdist.arrays import Bools, Floats, Ints, divide
from mixdist.engine.costs import Costs, LookupCosts
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.online import move_by_similarity
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.engine.softmax import SoftmaxCosts
from mixdist.errors import check_choice
from mixdist.fitting.algorithm import Clustering, register_algorithm
from mixdist.fitting.problem import Problem
from mixdist.fitting.restarts import best_of_starts
from mixdist.measures.fitted import level_table
from mixdist.stats.entropy import entropy_terms


@register_algorithm(
    "cil",
    aliases=("ocil",),
    title="object-cluster similarity",
    measure=None,
    own_numeric=True,
    column_weights=False,
    on_dask=True,
    citation="Cheung and Jia (2013), Pattern Recognition 46(8), 2228-2238",
    verified="partly verified: the weights and the numeric term are reconstructed",
)
def cil(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    update: str = "batch",
    init: Init = "k-means++",
    max_iter: int = 100,
    empty: str = "refill",
) -> Clustering:
    """Similarity is the share of the cluster at the row's level, weighted by the column's entropy.

    All numeric columns together count as one more: exp(-Euclidean distance / 2), over its sum
    across clusters. `update="online"` moves the table's rows one at a time, as the paper does;
    the result then depends on their order, and equal rows may be split.
    """
    return _run([(_Cil(problem), "")], k, rng, update, init, max_iter, empty)


@register_algorithm(
    "woc",
    aliases=("wocil",),
    title="weighted object-cluster similarity",
    measure="hamming",
    own_numeric=True,
    column_weights=False,
    on_dask=True,
    citation="Jia and Cheung (2018), IEEE TNNLS 29(8), 3308-3325",
    verified="verified against its authors' later programs; the use of a measure is ours",
)
def woc(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    update: str = "batch",
    init: Init = "k-means++",
    max_iter: int = 100,
    empty: str = "refill",
) -> Clustering:
    """As `cil`, but each cluster weights a column by how compact and how unlike the rest it is.

    Under a measure, two levels are as similar as 1 - T / Tmax, where Tmax is the greatest entry of
    all the level tables.

    A cluster whose weight gathers on a few columns can absorb the others. In batch, such a fit is
    made again, with a note: similarity is then to the cluster's mean, not to its members, and the
    weights are shrunk 80% of the way to equal or, if that fails too, all the way. Rows given as
    `init`, `empty="keep"` and `update="online"` get the published procedure alone.
    """
    if problem.measure:
        problem.measure.require_split("woc")
    models: list[tuple[_Similarity, str]] = [
        (_Woc(problem), ""),
        # At 0.5, a quarter of the fits that collapsed on labelled tables did so again.
        (_Restrained(problem, 0.8), "similarity to cluster means, and weights shrunk by 80%"),
        (_Restrained(problem, 1), "similarity to cluster means, and equal weights"),
    ]
    return _run(models, k, rng, update, init, max_iter, empty)


@dataclass(frozen=True, eq=False)
class _State:
    """The clusters of `cil` or `woc`: profiles, column weights, and which still have rows."""

    profiles: Profiles
    weights: Floats  # columns by clusters
    alive: Bools


class _Similarity(ProfileModel[_State]):
    """A model in which a row costs 1 less its weighted similarity to a cluster's members.

    `root` says whether numeric distances enter as they are, rather than squared.
    """

    root: bool

    @abstractmethod
    def first_weights(self) -> Floats:
        """The weight of each column at the start."""

    def next_weights(self, partition: Partition, profiles: Profiles, weights: Floats) -> Floats:
        """The weights after an iteration."""
        return weights

    @cached_property
    def starter(self) -> Prototypes:
        return Prototypes.plain(self.problem)

    @cached_property
    def likeness(self) -> LevelTables:
        """How similar each two levels are."""
        if not self.problem.measure:
            return LevelTables([np.eye(size) for size in self.problem.encoded.n_levels])
        tables = [level_table(term) for _, term in self.problem.measure.level_terms]
        greatest = max(table.max() for table in tables) or 1
        return LevelTables([1 - table / greatest for table in tables])

    def similarities(self, shares: Floats) -> Floats:
        """Slots by clusters: each level's mean similarity to the members."""
        return self.likeness.times(shares)

    def start(self, rows: Rows) -> _State:
        weights = np.repeat(self.first_weights()[:, None], len(rows), axis=1)
        return _State(self.profiles_of(rows), weights, np.ones(len(rows), dtype=bool))

    def costs(self, state: _State) -> Costs:
        rows, means = self.problem.encoded, state.profiles.means
        parts = len(rows.codes) + bool(len(means))
        similar = state.weights[rows.column_of_slot] * self.similarities(state.profiles.shares)
        base = np.where(state.alive, 1, np.inf)
        levels = LookupCosts(-similar / parts, means[:0], means[:0], base=base)
        if not len(means):
            return levels
        scales = state.weights[len(rows.codes) :]
        numeric = LookupCosts(similar[:0], means, scales, base=base - 1)
        return SoftmaxCosts(levels, numeric, self.root, 1 / parts)

    def update(self, partition: Partition, state: _State) -> _State:
        profiles = state.profiles.updated(partition)
        weights = self.next_weights(partition, profiles, state.weights)
        return _State(profiles, weights, partition.sizes > 0)


class _Cil(_Similarity):
    """The model of `cil`, whose column weights are fixed by the columns' entropies."""

    root = True

    def first_weights(self) -> Floats:
        rows = self.problem.encoded
        entropies = rows.sum_by_column(entropy_terms(self.overall.shares))[:, 0] / rows.n_levels
        categorical = divide(entropies, entropies.sum()) * len(entropies)
        return np.append(categorical, np.ones(len(rows.values)))

    def details(self, state: _State) -> dict[str, Any]:
        categorical = len(self.problem.encoded.codes)
        return {"weights": by_column(state.weights[:categorical, 0] / max(categorical, 1))}


class _Woc(_Similarity):
    """The model of `woc` as published, in which each cluster learns its own column weights."""

    root = False

    def first_weights(self) -> Floats:
        width = self.problem.encoded.width
        return np.full(width, 1 / width)

    def next_weights(self, partition: Partition, profiles: Profiles, weights: Floats) -> Floats:
        rows, shares = partition.rows, profiles.shares
        outside = partition.counts.sum(axis=1, keepdims=True) - partition.counts
        others = rows.sum_by_column(outside)
        apart = rows.sum_by_column((shares - divide(outside, others[rows.column_of_slot])) ** 2)
        compact = rows.sum_by_column(shares * self.likeness.times(shares))
        merit = np.sqrt(apart / 2) * compact * (others > 0)
        merit = np.vstack([merit, _numeric_merit(partition, profiles.means)])
        total = merit.sum(axis=0) * (partition.sizes > 0)
        return np.where(total > 0, divide(merit, total), weights)

    def details(self, state: _State) -> dict[str, Any]:
        return {"weights": by_column(state.weights)}


class _Restrained(_Woc):
    """The model of `woc` made safe from collapse: `evenness` of each weight is shared equally."""

    def __init__(self, problem: Problem, evenness: float) -> None:
        super().__init__(problem)
        self.evenness = evenness

    def similarities(self, shares: Floats) -> Floats:
        # 1 less the squared distance from the mean, as in k-means. The mean similarity to the
        # members is lower by their variance, so a tight cluster takes the rows of a loose one.
        rows, to_members = self.problem.encoded, self.likeness.times(shares)
        variance = (1 - rows.sum_by_column(shares * to_members)) / 2
        return rows.zero_missing(to_members + variance[rows.column_of_slot])

    def next_weights(self, partition: Partition, profiles: Profiles, weights: Floats) -> Floats:
        learnt = super().next_weights(partition, profiles, np.full_like(weights, 1 / len(weights)))
        return (1 - self.evenness) * learnt + self.evenness / len(weights)


def _numeric_merit(partition: Partition, means: Floats) -> Floats:
    """The Hellinger distance between a normal inside and one outside, times the compactness."""
    sums, inside = partition.sums
    squares = partition.deviations(means)
    outside = inside.sum(axis=1, keepdims=True) - inside
    rest = divide(sums.sum(axis=1, keepdims=True) - sums, outside)

    overall = divide(sums.sum(axis=1), inside.sum(axis=1))[:, None]
    about_overall = squares + inside * (means - overall) ** 2
    rest_squares = about_overall.sum(axis=1, keepdims=True) - about_overall
    rest_squares = np.maximum(rest_squares - outside * (rest - overall) ** 2, 0)
    own, other = (
        np.where(total > 1e-14 * count, divide(total, np.maximum(count - 1, 0)), 0)
        for total, count in ((squares, inside), (rest_squares, outside))
    )
    both, shift = own + other, (means - rest) ** 2
    overlap = np.sqrt(divide(2 * np.sqrt(own * other), both)) * np.exp(-divide(shift, 4 * both))
    apart = np.where(both > 0, np.sqrt(np.maximum(1 - overlap, 0)), shift > 1e-24)
    compact = divide(partition.deviations(means, closeness=True), inside)
    return np.asarray(apart * compact * (outside > 0))


def _run(
    models: list[tuple[_Similarity, str]],
    k: int,
    rng: np.random.Generator,
    update: str,
    init: Init,
    max_iter: int,
    empty: str,
) -> Clustering:
    check_choice("update", update, ["batch", "online"])
    if update == "batch":
        return best_uncollapsed(models, k, rng, init, max_iter, empty)
    published, problem = models[0][0], models[0][0].problem
    problem.table.backend.require_all_rows('update="online"', 'Pass update="batch".')
    refill, model = wants_refill(max_iter, empty), type(published)(problem.unmerged())
    members = choose_members(published.starter, k, init, rng)
    starts = [model.problem.inverse[problem.firsts[chosen]] for chosen in members]
    run = partial(_online, model, max_iter, refill)
    found = best_of_starts(model.problem, k, starts, run)
    return replace(found, problem=model.problem, starts=len(starts))


def _online(model: _Similarity, max_iter: int, refill: bool, start: Ints) -> Clustering:
    """Each starting row is its cluster's only member. Weights change after each iteration."""
    rows, weights, k = model.problem.encoded, model.problem.weights, len(start)
    state = model.start(rows.take(start))
    members = Partition.of(rows.take(start), weights[start], np.arange(k), k)
    partition = Partition(rows, weights, k)
    labels = partition.labels.copy()
    labels[start] = np.arange(k)

    seen: set[int] = set()
    passes, moved = 0, 1
    while moved and passes < max_iter:
        known = model.likeness.times(state.profiles.shares), state.profiles.means
        labels = move_by_similarity(
            rows, weights, labels, members, model.likeness, known, state.weights, model.root
        )
        moved, passes, members = partition.relabel(labels), passes + 1, partition
        if refill and not partition.sizes.all():
            state = model.update(partition, state)
            partition.refill(model.costs(state).at(rows, labels))
            labels = partition.labels
        state = model.update(partition, state) if moved else state
        if (labelling := hash(labels.tobytes())) in seen:  # it has settled, or it cycles
            break
        seen.add(labelling)

    costs = model.costs(state)
    objective = float(np.einsum("i,i", costs.at(rows, labels), weights))
    centers, details = partition.modes(), model.details(state)
    return Clustering(labels, objective, costs, centers, not moved, passes, details=details)
