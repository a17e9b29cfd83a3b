"""The distance under which a clustering is judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixdist.arrays import Floats, Ints, divide
from mixdist.encoding.encoder import Encoder
from mixdist.engine.distance import Distance
from mixdist.engine.rows import Rows
from mixdist.fitting.fit import Fit
from mixdist.fitting.problem import Problem
from mixdist.measures.definition import MEASURES
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.learning import learn_measure
from mixdist.memo import memoized
from mixdist.stats.sample_sizes import MEAN_DISTANCE_ROWS
from mixdist.stats.sampling import pps_sample

STAND_IN = "udm"  # the measure for silhouettes and maps, when the algorithm takes none


@dataclass(frozen=True, eq=False)
class Geometry:
    """A distance between a problem's distinct rows, with the `encoder` that it needs them in.

    `name` says which distance it is, if that is not simply the result's measure.
    """

    problem: Problem
    encoder: Encoder
    with_nan: Distance
    name: str = ""

    @classmethod
    def of(cls, fit: Fit) -> "Geometry":
        """The algorithm's own distance if it gave one, and otherwise the measure's."""
        problem, own = fit.problem, fit.clustering.distance
        if own:
            return cls(problem, problem.encoder, own, "the square root of the cost")
        return cls.of_measure(problem)

    @classmethod
    def of_measure(cls, problem: Problem) -> "Geometry":
        """The measure's distance on all columns, whatever the algorithm made of it."""
        measure = problem.measure
        if not measure or len(measure.encoder.columns) < len(problem.encoder.columns):
            measure = _on_all_columns(problem)
        return cls(problem, measure.encoder, measure.distance, "" if problem.measure else STAND_IN)

    @cached_property
    def distance(self) -> Distance:
        """The distance, with its mean where two rows share no column."""
        rng = np.random.default_rng(0)
        sample, weights = pps_sample(self.problem.weights, MEAN_DISTANCE_ROWS, rng)
        return self.with_nan.never_nan(self.rows(sample), weights)

    def rows(self, numbers: Ints | None = None) -> Rows:
        """The distinct rows with these numbers, by default all, encoded for this distance."""
        problem = self.problem
        if self.encoder.columns == problem.encoder.columns:
            return problem.encoded if numbers is None else problem.encoded.take(numbers)
        firsts = problem.firsts if numbers is None else problem.firsts[numbers]
        return self.encoder.encode(problem.table.cells.take(firsts))


def sample_by_cluster(fits: Sequence[Fit], size: int) -> tuple[Ints, Floats]:
    """A weighted sample of one problem's distinct rows in which no fit loses a small cluster.

    Each cluster is drawn as densely as if it had at least a quarter of the mean size.
    """
    weights = fits[0].problem.weights
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    boost = np.full(len(weights), 1 / weights.sum())
    for fit in fits:
        even = divide(np.full(fit.k, 0.25 / fit.k), fit.sizes)
        np.maximum(boost, even.take(fit.distinct_labels), out=boost)
    return pps_sample(weights, size, np.random.default_rng(fits[0].seed), weights * boost)


@memoized
def _on_all_columns(problem: Problem) -> FittedMeasure:
    measure = problem.measure.configured if problem.measure else MEASURES.configure(STAND_IN)
    return learn_measure(problem.table, measure, problem.table.schema.used, problem.workers)
