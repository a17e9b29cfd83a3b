"""The distance under which a clustering is judged."""

from dataclasses import dataclass

from mixdist.algorithms.problem import Problem
from mixdist.engine.distance import Distance
from mixdist.engine.rows import Rows
from mixdist.measures.definition import MEASURES
from mixdist.measures.learning import learn_measure
from mixdist.measures.view import View

STAND_IN = "udm"


@dataclass(frozen=True, eq=False)
class Geometry:
    """A problem's distinct `rows` under `view`, and a distance between them that is never NaN.

    `name` says which distance it is, if that is not simply the result's measure.
    """

    view: View
    rows: Rows
    distance: Distance
    name: str = ""

    @classmethod
    def of(cls, problem: Problem, own: Distance | None) -> "Geometry":
        """The algorithm's `own` distance; else its measure, on all columns; else a stand-in."""
        measure, view, rows, name = problem.measure, problem.view, problem.encoded, ""
        if own:
            return cls(view, rows, own.never_nan(rows, problem.weights), "the root of the cost")
        if measure is None or measure.view.columns != view.columns:
            if "geometry" not in problem.memo:
                table, learnt = problem.table, measure
                if learnt is None or len(learnt.view.columns) < len(view.columns):
                    method = measure.method if measure else MEASURES.configure(STAND_IN)
                    learnt = learn_measure(table, method, table.schema.used, problem.workers)
                encoded = learnt.view.encode(table.cells).take(problem.firsts)
                problem.memo["geometry"] = learnt, encoded
            name = "" if measure else STAND_IN
            measure, rows = problem.memo["geometry"]
        assert measure is not None
        return cls(measure.view, rows, measure.distance.never_nan(rows, problem.weights), name)
