"""k-modes under any measure: each cluster's center is a row."""

from functools import cached_property

import numpy as np

from mixdist.algorithms.centers.lloyd import Init, fit_centers
from mixdist.algorithms.centers.model import CenterModel
from mixdist.arrays import Floats, Ints
from mixdist.engine.costs import LookupCosts
from mixdist.engine.distance import Distance, DistanceCosts
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import check_choice
from mixdist.fitting.algorithm import Clustering, register_algorithm
from mixdist.fitting.problem import Problem
from mixdist.measures.formulas import mismatches

HUANG = "Huang (1998), Data Mining and Knowledge Discovery 2(3), 283-304"


@register_algorithm(
    "kmd",
    aliases=("kmodes",),
    title="k-modes",
    measure="hamming",
    on_dask=True,
    citation=HUANG,
    verified="verified: gives the published partitions of Zhang and Cheung (2022)",
)
def kmd(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    center: str | None = None,
    init: Init = "k-means++",
    max_iter: int = 100,
    empty: str = "refill",
) -> Clustering:
    """Minimize the sum of each row's cost to its cluster's center.

    A column costs its term of the measure, squared if the measure combines by root.
    `center="best"` takes the level of least cost, so the objective never rises. `"mode"` takes
    the commonest, as the papers do, and is the default only for a measure that does not split
    by column. An unbinned numeric column's center is its mean if squared, else its median.

    Here and in the other batch algorithms, `init` is "k-means++", "random", "huang", "cao",
    "oriented", or a DataFrame of k starting rows. `empty="refill"` gives an empty cluster the
    costliest row, and `"keep"` lets it stay empty, as the papers do.
    """
    measure = problem.measure
    assert measure is not None
    by_mode = wants_mode(problem, center, "kmd")
    model: CenterModel[Rows]
    if measure.splits:
        tables, scales = measure.level_costs, measure.numeric_costs
        model = Prototypes(problem, tables, scales, squared=measure.squares, by_mode=by_mode)
    else:
        model = WholeRows(problem, measure.distance, squared=False)
    return fit_centers(model, k, rng, init, max_iter, empty)


def wants_mode(problem: Problem, center: str | None, algorithm: str) -> bool:
    """Read the option `center`, whose default depends on the measure."""
    if center is None:
        return problem.measure is not None and not problem.measure.splits
    check_choice("center", center, ["best", "mode"])
    if center == "best" and problem.measure:
        problem.measure.require_split(f'{algorithm} with center="best"')
    return center == "mode"


class RowCenters(CenterModel[Rows]):
    """A model whose centers are rows: modes, with means if costs are `squared`, else medians."""

    def __init__(self, problem: Problem, *, squared: bool) -> None:
        super().__init__(problem)
        self.squared = squared

    def losses(self, counts: Floats) -> Floats:
        """By slot and cluster, how bad a center each level would be."""
        return -counts

    def start(self, rows: Rows) -> Rows:
        if not rows.has_missing.any():
            return rows
        codes = np.where(rows.codes == rows.n_levels[:, None], self._overall.codes, rows.codes)
        values = np.where(np.isnan(rows.values), self._overall.values, rows.values)
        return Rows(codes, rows.n_levels, values)

    def update(self, partition: Partition, state: Rows) -> Rows:
        codes = state.argmin_levels(self.losses(partition.counts))
        codes = np.where(partition.present > 0, codes, state.codes)
        if self.squared or not len(state.values):
            return Rows(codes, state.n_levels, partition.means(state.values))
        return Rows(codes, state.n_levels, partition.medians(state.values, self._orders))

    def centers(self, partition: Partition, state: Rows) -> Rows:
        return state

    @cached_property
    def _overall(self) -> Rows:
        return self.update(self.whole, self.problem.encoded.take(slice(1)))

    @cached_property
    def _orders(self) -> Ints:
        return self.problem.encoded.values.argsort(axis=1)


class Prototypes(RowCenters):
    """The model of k-modes and k-prototypes, for a measure that splits by column.

    A row costs its lookups in `tables`, plus `scales` times its numeric differences.
    """

    def __init__(
        self, problem: Problem, tables: LevelTables, scales: Floats, *, squared: bool, by_mode: bool
    ) -> None:
        super().__init__(problem, squared=squared)
        self.tables, self.scales, self.by_mode = tables, scales, by_mode

    @classmethod
    def plain(cls, problem: Problem, *, by_mode: bool = True) -> "Prototypes":
        """The measure's costs, or else mismatches, and squared numeric differences."""
        if problem.measure:
            tables = problem.measure.level_costs
        else:
            tables = LevelTables([mismatches(size) for size in problem.encoded.n_levels])
        scales = [problem.table.column_weight(each.column.name) for each in problem.encoder.numeric]
        return cls(problem, tables, np.array(scales), squared=True, by_mode=by_mode)

    def losses(self, counts: Floats) -> Floats:
        return -counts if self.by_mode else self.tables.times(counts)

    def costs(self, state: Rows) -> LookupCosts:
        by_slot = self.tables.against(state.codes)
        return LookupCosts(by_slot, state.values, self.scales[:, None], self.squared)


class WholeRows(RowCenters):
    """The model of k-modes for a measure that does not split: a row costs its distance."""

    def __init__(self, problem: Problem, distance: Distance, *, squared: bool) -> None:
        super().__init__(problem, squared=squared)
        self.distance = distance.never_nan(problem.encoded, problem.weights)

    def costs(self, state: Rows) -> DistanceCosts:
        return DistanceCosts(self.distance, state)
