"""k-means in the geometry of any measure that splits by column, by lookups."""

import numpy as np

from mixdist.algorithms.centers.lloyd import Init, fit_centers
from mixdist.algorithms.centers.profiles import ProfileModel, Profiles
from mixdist.arrays import Floats
from mixdist.engine.costs import LookupCosts
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.fitting.algorithm import Clustering, register_algorithm
from mixdist.fitting.problem import Problem
from mixdist.measures.euclidean import numeric_scales, squared_distances


@register_algorithm(
    "kms",
    aliases=("kmeans",),
    title="k-means",
    measure="udm",
    on_dask=True,
    citation="Ball and Hall (1967), Behavioral Science 12(2), 153-155",
    verified="verified against KMeans of scikit-learn",
)
def kms(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    init: Init = "k-means++",
    max_iter: int = 100,
    empty: str = "refill",
) -> Clustering:
    """Minimize the squared distance of rows from their clusters' means.

    A level table is taken as the *squared* distance between levels, and made Euclidean by classical
    MDS. An unbinned numeric column is scaled so that its mean squared difference equals its mean
    distance under the measure. A cluster is its level proportions and numeric means, so no
    coordinates are ever built, and missing values are skipped. A coding is used as it is.
    """
    measure = problem.measure
    assert measure is not None
    measure.require_split("kms")
    tables = [weight * squared for weight, squared in squared_distances(measure)]
    model = Means(problem, LevelTables(tables), numeric_scales(measure))
    return fit_centers(model, k, rng, init, max_iter, empty)


class Means(ProfileModel[Profiles]):
    """The model of k-means, with `tables` of squared distances and numeric `scales`."""

    def __init__(self, problem: Problem, tables: LevelTables, scales: Floats) -> None:
        super().__init__(problem)
        self.tables, self.scales = tables, scales

    def start(self, rows: Rows) -> Profiles:
        return self.profiles_of(rows)

    def costs(self, state: Profiles) -> LookupCosts:
        # A level's squared distance from a mean: its mean over the members, less their variance.
        rows, to_members = self.problem.encoded, self.tables.times(state.shares)
        variance = rows.sum_by_column(state.shares * to_members) / 2
        by_slot = np.maximum(to_members - variance[rows.column_of_slot], 0)
        return LookupCosts(by_slot, state.means, self.scales[:, None])

    def update(self, partition: Partition, state: Profiles) -> Profiles:
        return state.updated(partition)

    def centers(self, partition: Partition, state: Profiles) -> Rows:
        """The commonest level of a nominal column, and otherwise the one nearest to the mean."""
        rows, encoders = self.problem.encoded, self.problem.encoder.categorical
        is_nominal = np.array([each.column.kind == "nominal" for each in encoders], dtype=bool)
        to_members = self.tables.times(state.shares)
        losses = np.where(is_nominal[rows.column_of_slot, None], -state.shares, to_members)
        return Rows(rows.argmin_levels(losses), rows.n_levels, state.means)
