"""k-modes with learnt weights for the columns."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

from mixdist.algorithms.centers.collapse import best_uncollapsed
from mixdist.algorithms.centers.kmodes import Prototypes, wants_mode
from mixdist.algorithms.centers.lloyd import Init, fit_centers
from mixdist.algorithms.centers.model import CenterModel
from mixdist.algorithms.centers.profiles import by_column
from mixdist.arrays import Floats
from mixdist.engine.costs import LookupCosts
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import check_above, check_choice
from mixdist.fitting.algorithm import Clustering, register_algorithm
from mixdist.fitting.problem import Problem


@register_algorithm(
    "wkm",
    title="weighted k-modes",
    measure="hamming",
    own_numeric=True,
    on_dask=True,
    citation="Huang, Ng, Rong and Li (2005), IEEE TPAMI 27(5), 657-668; "
    "Chan, Ching, Ng and Huang (2004), Pattern Recognition 37(5), 943-952",
    verified="partly verified: the weight formula, and a published partition",
)
def wkm(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    scope: str = "global",
    beta: float = 2,
    smoothing: float | str = "auto",
    center: str | None = None,
    init: Init = "k-means++",
    max_iter: int = 100,
    empty: str = "refill",
) -> Clustering:
    """A column's cost is multiplied by its weight to the power `beta`::

        weight is proportional to (dispersion + smoothing)^(-1 / (beta - 1))

    `scope` is `"global"` or `"cluster"`, for one set of weights or one for each cluster.
    `smoothing="auto"` is the mean dispersion of the whole table. Per cluster it is a kth of that,
    raised with a note where a few clusters absorb the rest, unless `init` gives rows or
    `empty="keep"`. With 0, global weights often cycle and per-cluster ones collapse onto one
    column. Missing values lower a column's dispersion, and so raise its weight.
    """
    check_choice("scope", scope, ["global", "cluster"])
    if problem.measure:
        problem.measure.require_split("wkm")
    plain = Prototypes.plain(problem, by_mode=wants_mode(problem, center, "wkm"))
    model = Weighted(plain, check_above("beta", beta, 1), per_cluster=scope == "cluster")
    models = [(model, "")]
    if isinstance(smoothing, str):
        check_choice("smoothing", smoothing, ["auto"])
        model.smoothing = model.mean_dispersion() / (k if model.per_cluster else 1)
        for times in (k, 10 * k) if model.per_cluster else ():  # the last nearly evens the weights
            smoother = Weighted(plain, model.beta, per_cluster=True)
            smoother.smoothing = times * model.smoothing
            models.append((smoother, f"{times} times the smoothing"))
    elif not isinstance(smoothing, numbers.Real) or smoothing != 0:
        model.smoothing = check_above("smoothing", smoothing, 0)
    return best_uncollapsed(models, k, rng, init, max_iter, empty)


@register_algorithm(
    "mwkm",
    title="k-modes with match and mismatch weights",
    measure=None,
    gaps_as_levels=True,
    column_weights=False,
    on_dask=True,
    citation="Bai, Liang, Dang and Cao (2011), Pattern Recognition 44(12), 2843-2861",
    verified="reconstructed",
)
def mwkm(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    beta: float = 2,
    Tv: float = 1,
    Ts: float = 1,
    init: Init = "k-means++",
    max_iter: int = 100,
    empty: str = "refill",
) -> Clustering:
    """Each cluster has weights s for matches with its mode and u for mismatches::

        a match costs s^beta, and a mismatch 1 + u^beta
        u is proportional to (mismatches + Tv)^(-1 / (beta - 1)), and s likewise with Ts

    The weights are small, so they mostly break ties in the Hamming distance.
    """
    penalties = np.array([check_above("Tv", Tv, 0), check_above("Ts", Ts, 0)])
    model = MatchWeighted(Prototypes.plain(problem), check_above("beta", beta, 1), penalties)
    return fit_centers(model, k, rng, init, max_iter, empty)


def inverse_weights(dispersions: Floats, exponent: float) -> Floats:
    """Weights that sum to 1 down each column, in proportion to dispersion^(1 / (1 - exponent))."""
    logs = -np.log(dispersions) / (exponent - 1)
    weights = np.exp(logs - logs.max(axis=0))
    return np.asarray(weights / weights.sum(axis=0))


@dataclass(frozen=True, eq=False)
class WeightedCenters:
    """The state of weighted k-modes: centers, and (..., n_columns, k) column `weights`."""

    centers: Rows
    weights: Floats


class _OnPrototypes(CenterModel[WeightedCenters]):
    """A model that multiplies the costs of `plain` k-modes by learnt column weights."""

    def __init__(self, plain: Prototypes, beta: float) -> None:
        super().__init__(plain.problem)
        self.plain, self.beta = plain, beta

    @property
    def starter(self) -> Prototypes:
        return self.plain

    def centers(self, partition: Partition, state: WeightedCenters) -> Rows:
        return state.centers

    def dispersion(self, partition: Partition, centers: Rows) -> Floats:
        """Columns by clusters: the unweighted cost of the members."""
        by_slot = partition.counts * self.plain.tables.against(centers.codes)
        numeric = partition.deviations(centers.values) * self.plain.scales[:, None]
        return np.vstack([centers.sum_by_column(by_slot), numeric])


class Weighted(_OnPrototypes):
    """The model of `wkm`: a column weighs more the less it varies within the clusters."""

    def __init__(self, plain: Prototypes, beta: float, *, per_cluster: bool) -> None:
        super().__init__(plain, beta)
        self.per_cluster, self.smoothing = per_cluster, 0.0

    def mean_dispersion(self) -> float:
        """That of a column when the whole table is one cluster."""
        center = self.plain.update(self.whole, self.problem.encoded.take(slice(1)))
        return float(self.dispersion(self.whole, center).mean())

    def start(self, rows: Rows) -> WeightedCenters:
        shape = (rows.width, len(rows) if self.per_cluster else 1)
        return WeightedCenters(self.plain.start(rows), np.full(shape, 1 / rows.width))

    def costs(self, state: WeightedCenters) -> LookupCosts:
        plain, centers = self.plain.costs(state.centers), state.centers
        factors = (state.weights / state.weights.max()) ** self.beta  # so that none underflows
        by_slot = plain.by_slot * factors[self.problem.encoded.column_of_slot]
        return LookupCosts(by_slot, plain.centers, plain.scales * factors[len(centers.codes) :])

    def update(self, partition: Partition, state: WeightedCenters) -> WeightedCenters:
        centers = self.plain.update(partition, state.centers)
        dispersions = self._smoothed(partition, centers)
        pure = dispersions <= 1e-20 * partition.sizes.sum()
        if not self.per_cluster:  # a column without dispersion gets no weight, unless all are so
            dispersions = np.where(pure, 1 if pure.all() else np.inf, dispersions)
            return WeightedCenters(centers, inverse_weights(dispersions, self.beta))
        # In a cluster, the columns without dispersion, if any, share the weight.
        dispersions = np.where(pure.any(axis=0), np.where(pure, 1, np.inf), dispersions)
        weights = inverse_weights(dispersions, self.beta)
        weights = np.where(partition.sizes > 0, weights, state.weights)
        return WeightedCenters(centers, weights)

    def objective(self, partition: Partition, state: WeightedCenters, cost: float) -> float:
        return float((state.weights**self.beta * self._smoothed(partition, state.centers)).sum())

    def details(self, state: WeightedCenters) -> dict[str, Any]:
        return {"weights": by_column(state.weights if self.per_cluster else state.weights[:, 0])}

    def _smoothed(self, partition: Partition, centers: Rows) -> Floats:
        own = self.dispersion(partition, centers)
        return (own if self.per_cluster else own.sum(axis=1, keepdims=True)) + self.smoothing


class MatchWeighted(_OnPrototypes):
    """The model of `mwkm`: each cluster weights a column's mismatches, and then its matches."""

    def __init__(self, plain: Prototypes, beta: float, penalties: Floats) -> None:
        super().__init__(plain, beta)
        self.penalties = penalties[:, None, None]

    def start(self, rows: Rows) -> WeightedCenters:
        weights = np.full((2, rows.width, len(rows)), 1 / rows.width)
        return WeightedCenters(self.plain.start(rows), weights)

    def costs(self, state: WeightedCenters) -> LookupCosts:
        plain, rows = self.plain.costs(state.centers), self.problem.encoded
        mismatch, match = (state.weights**self.beta)[:, rows.column_of_slot]
        by_slot = rows.zero_missing(np.where(plain.by_slot > 0, 1 + mismatch, match))
        return LookupCosts(by_slot, plain.centers, plain.scales)

    def update(self, partition: Partition, state: WeightedCenters) -> WeightedCenters:
        centers = self.plain.update(partition, state.centers)
        misses = self.dispersion(partition, centers)
        counts = np.array([misses, partition.sizes - misses]) + self.penalties
        weights = np.array([inverse_weights(each, self.beta) for each in counts])
        return WeightedCenters(centers, np.where(partition.sizes > 0, weights, state.weights))

    def objective(self, partition: Partition, state: WeightedCenters, cost: float) -> float:
        return cost + float((self.penalties * state.weights**self.beta).sum())

    def details(self, state: WeightedCenters) -> dict[str, Any]:
        mismatch, match = map(by_column, state.weights)
        return {"mismatch_weights": mismatch, "match_weights": match}
