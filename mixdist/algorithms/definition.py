"""What an algorithm declares, what it may return, and how it registers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.costs import Costs
from mixdist.engine.distance import Distance
from mixdist.engine.rows import Rows
from mixdist.measures.view import NumericView
from mixdist.registry import Configured, Definition, Function, Registry
from mixdist.table.schema import Column
from mixdist.table.table import Table

if TYPE_CHECKING:
    from mixdist.algorithms.problem import Problem


@dataclass(frozen=True, eq=False, kw_only=True)
class Algorithm(Definition):
    """A registered algorithm. `register_algorithm` explains the fields."""

    title: str = ""
    measure: str | None = "gower"
    own_numeric: bool = False
    numeric_view: Callable[[Table, Column], NumericView | None] | None = None
    gaps_as_levels: bool = False
    column_weights: bool = True
    on_dask: bool = False
    hasty: Mapping[str, Any] = field(default_factory=dict)

    @property
    def arguments(self) -> int:
        return 3


@dataclass(frozen=True, eq=False)
class Clustering:
    """What an algorithm found. Only `labels`, one for each distinct row, is required.

    Without `costs`, new rows go to the nearest medoid; without `centers`, the medoids are shown;
    without an `objective`, it is the sum of the distances to them. `distance` is for
    diagnostics, if the algorithm's geometry is not the measure's. `passes` counts sweeps.
    `problem` is the one that was solved, if the algorithm derived another from that given.
    `sizes` are needed only on Dask, where the labels are those of a sample.
    `pinned` are distinct rows that keep their labels in prediction, whatever they cost.
    A value in `details` may be `Deferred`.
    """

    labels: Ints
    objective: float = np.nan
    costs: Costs | None = None
    centers: Rows | None = None
    converged: bool = True
    passes: int = 0
    starts: int = 1
    distance: Distance | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    problem: "Problem | None" = None
    sizes: Floats | None = None
    pinned: Ints | None = None


class Deferred(partial[Any]):
    """A detail that is worked out when it is read, from the finished `Fit` as last argument."""


ALGORITHMS = Registry("algorithm", Algorithm, reserved=("auto",))
ConfiguredAlgorithm = Configured[Algorithm]


def register_algorithm(name: str, **declared: Any) -> Callable[[Function], Function]:
    """Register ``f(problem, k, rng)`` as an algorithm. Its keyword parameters become options.

    The function returns a label for each of the problem's distinct rows, with k different
    labels in all. New rows then go to the nearest medoid. To say more, return a `Clustering`.

    Parameters
    ----------
    name : str
        The algorithm's first name.
    title : str, optional
        What summaries call it.
    measure : str or None, default "gower"
        The measure to use when the user names none. None means that it takes no measure.
    own_numeric : bool, default False
        Whether the algorithm treats numeric columns itself, so that the measure is fitted on
        the categorical ones alone.
    numeric_view : callable, optional
        Its own view of a numeric column, or None for the measure's, while the measure is still
        fitted on all columns.
    gaps_as_levels : bool, default False
        Whether it sees a missing cell as one more level.
    column_weights : bool, default True
        Whether it honours the user's weights for columns.
    on_dask : bool, default False
        Whether it reaches the rows only through `problem.partition` and `problem.total`.
    hasty : mapping, optional
        Options that give a rougher result sooner, for the baselines on shuffled columns.
    aliases : tuple of str
    citation, verified : str
        The source, and what the results were checked against.
    """
    return ALGORITHMS.decorator(name, declared)
