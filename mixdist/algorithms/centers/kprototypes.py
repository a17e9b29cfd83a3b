"""k-prototypes: k-means on the numeric columns, and k-modes on the others."""

from dataclasses import dataclass, replace

import numpy as np

from mixdist.algorithms.centers.kmodes import HUANG, Prototypes, WholeRows, kmd, wants_mode
from mixdist.algorithms.centers.lloyd import Init, fit_centers
from mixdist.algorithms.centers.model import CenterModel
from mixdist.arrays import Floats, Ints
from mixdist.engine.distance import Distance
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.lookup import LookupDistance
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError, check_above, check_choice, check_flag
from mixdist.fitting.algorithm import Clustering, register_algorithm
from mixdist.fitting.problem import Problem


@register_algorithm(
    "kpt",
    aliases=("kprototypes",),
    title="k-prototypes",
    measure="hamming",
    own_numeric=True,
    on_dask=True,
    citation=HUANG,
    verified="verified: gamma as in kmodes 0.12.2 and R clustMixType",
)
def kpt(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    gamma: float | str = "variance",
    scale: bool = True,
    center: str | None = None,
    init: Init = "k-means++",
    max_iter: int = 100,
    empty: str = "refill",
) -> Clustering:
    """Minimize squared numeric differences plus `gamma` times the categorical cost of `kmd`.

    Numeric columns are scaled to their range unless `scale=False`. `gamma="variance"` is their
    mean sample variance over the mean categorical cost between two rows; `"huang"` is half
    their mean standard deviation. The measure is fitted on the categorical columns alone.
    """
    if isinstance(gamma, str):
        check_choice("gamma", gamma, ["variance", "huang"])
    else:
        check_above("gamma", gamma, 0)
    check_flag("scale", scale)
    numeric, measure = problem.encoder.numeric, problem.measure
    if not numeric:
        return kmd(problem, k, rng, center, init, max_iter, empty)

    if not scale and (wide := [encoder.column.name for encoder in numeric if encoder.span > 1e100]):
        raise MixdistError(f"The squares of column {wide[0]!r} would overflow. Use scale=True.")
    units = np.array([1.0 if scale else encoder.span**2 for encoder in numeric])
    weights = [problem.table.column_weight(encoder.column.name) for encoder in numeric]
    scales = units * weights
    factor = _gamma(problem, gamma, units) if measure else 1.0
    by_mode = wants_mode(problem, center, "kpt")
    tables = LevelTables([])
    distance: Distance
    if measure and not measure.splits:
        blend = Blend(measure.distance, _euclidean(tables, scales, weights), factor)
        model: CenterModel[Rows] = WholeRows(problem, blend, squared=True)
        distance = replace(blend, root=True)
    else:
        if measure:
            tables = LevelTables([factor * table for table in measure.level_costs.tables])
            weights = [weight for weight, _ in measure.level_terms] + weights
        model = Prototypes(problem, tables, scales, squared=True, by_mode=by_mode)
        distance = _euclidean(tables, scales, weights)
    found = fit_centers(model, k, rng, init, max_iter, empty)
    return replace(found, distance=distance, details={"gamma": factor} if measure else {})


def _gamma(problem: Problem, gamma: float | str, units: Floats) -> float:
    if not isinstance(gamma, str):
        return float(gamma)
    variances = units * [encoder.variance for encoder in problem.encoder.numeric]
    if gamma == "huang":
        return float(np.sqrt(variances).mean() / 2)
    sketches = (problem.table.sketch(encoder.column.name) for encoder in problem.encoder.numeric)
    present = np.array([weights.sum() for _, weights in sketches])
    corrections = present / np.where(present > 1, present - 1, present)
    return float((variances * corrections).mean() / (_mean_categorical_cost(problem) or 1))


def _mean_categorical_cost(problem: Problem) -> float:
    """What one categorical column costs between two random rows, before its weight."""
    measure = problem.measure
    assert measure is not None
    if not measure.splits:
        whole = measure.distance.mean(problem.encoded.categorical(), problem.weights)
        return whole / len(problem.encoder.categorical)
    counts = [each.counts for each in problem.encoder.categorical]
    columns = zip(counts, measure.level_costs.tables, measure.level_terms, strict=True)
    costs = [n @ table @ n / (n.sum() ** 2 * weight) for n, table, (weight, _) in columns]
    return float(np.mean(costs))


def _euclidean(tables: LevelTables, scales: Floats, weights: list[float]) -> Distance:
    """The root of the cost, so that with numeric columns alone it is the usual distance."""
    return LookupDistance(tables, scales, weights, scale=sum(weights), root=True)


@dataclass(frozen=True, eq=False)
class Blend(Distance):
    """The distance of `kpt`, gamma * categorical + numeric^2, when the measure does not split."""

    categorical: Distance
    numeric: Distance
    gamma: float
    root: bool = False

    def fill(self, a: Rows, b: Rows, out: Floats, places: Ints, diagonal: int) -> None:
        a = a.take(slice(len(places)))
        levels = self.gamma * self.categorical.block(a.categorical(), b.categorical())
        values = self.numeric.block(a.numeric(), b.numeric()) ** 2
        total = np.where(np.isnan(levels), values, levels + np.nan_to_num(values))
        lines, columns = np.triu_indices(len(a), diagonal, len(b))
        out[places[lines] + columns] = (np.sqrt(total) if self.root else total)[lines, columns]
