"""The distance under which a clustering is judged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixdist.algorithms.problem import Problem
from mixdist.arrays import Ints
from mixdist.engine.distance import ROWS_FOR_MEAN, Distance
from mixdist.engine.rows import Rows
from mixdist.engine.sampling import thin
from mixdist.measures.definition import MEASURES
from mixdist.measures.learning import learn_measure
from mixdist.measures.view import View

STAND_IN = "udm"


@dataclass(frozen=True, eq=False)
class Geometry:
    """A distance that is never NaN, between a problem's distinct rows under `view`.

    `name` says which distance it is, if that is not simply the result's measure.
    """

    problem: Problem
    view: View
    plain: Distance
    name: str = ""

    @classmethod
    def of(cls, problem: Problem, own: Distance | None) -> "Geometry":
        """The algorithm's `own` distance; else its measure, on all columns; else a stand-in."""
        measure = problem.measure
        if own:
            return cls(problem, problem.view, own, "the root of the cost")
        if measure and len(measure.view.columns) == len(problem.view.columns):
            return cls(problem, measure.view, measure.distance)
        if "geometry" not in problem.memo:
            table, method = (
                problem.table,
                measure.method if measure else MEASURES.configure(STAND_IN),
            )
            problem.memo["geometry"] = learn_measure(
                table, method, table.schema.used, problem.workers
            )
        learnt = problem.memo["geometry"]
        return cls(problem, learnt.view, learnt.distance, "" if measure else STAND_IN)

    @cached_property
    def distance(self) -> Distance:
        """With the mean where two rows share no column."""
        sample, weights = thin(self.problem.weights, ROWS_FOR_MEAN, np.random.default_rng(0))
        return self.plain.never_nan(self.some(sample), weights)

    @property
    def rows(self) -> Rows:
        """All the distinct rows."""
        return self.problem.encoded if self._is_own else self.some(np.arange(len(self.problem)))

    def some(self, numbers: Ints) -> Rows:
        """Some of the distinct rows."""
        if self._is_own:
            return self.problem.encoded.take(numbers)
        return self.view.encode(self.problem.table.cells.take(self.problem.firsts[numbers]))

    @property
    def _is_own(self) -> bool:
        return self.view.columns == self.problem.view.columns
