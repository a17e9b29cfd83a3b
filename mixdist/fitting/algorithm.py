"""What an algorithm declares, what it may return, and how it registers."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.encoding.numeric import NumericEncoder
from mixdist.engine.costs import Costs
from mixdist.engine.distance import Distance
from mixdist.engine.rows import Rows
from mixdist.errors import check_choice
from mixdist.fitting.likelihood import INFORMATION_CRITERIA, Likelihood
from mixdist.fitting.problem import Problem
from mixdist.registry import Configured, Definition, Function, Registry
from mixdist.table.schema import Column
from mixdist.table.table import Table

CRITERIA = (*INFORMATION_CRITERIA, "evidence", "silhouette")


@dataclass(frozen=True, eq=False, kw_only=True)
class Algorithm(Definition):
    """A registered clustering algorithm: its function, and what `register_algorithm` declared."""

    title: str = ""
    measure: str | None = "gower"
    own_numeric: bool = False
    numeric_view: Callable[[Table, Column], NumericEncoder | None] | None = None
    gaps_as_levels: bool = False
    column_weights: bool = True
    on_dask: bool = False
    hasty: Mapping[str, Any] = field(default_factory=dict)
    criterion: str = "evidence"

    @property
    def arguments(self) -> int:
        return 3

    @property
    def has_likelihood(self) -> bool:
        """Whether it promises a `Likelihood` with each clustering."""
        return self.criterion in INFORMATION_CRITERIA

    def check(self) -> None:
        super().check()
        check_choice("criterion", self.criterion, CRITERIA)


@dataclass(frozen=True, eq=False)
class Clustering:
    """What an algorithm returns for one k, in its own numbering. Only `labels` is required.

    Attributes
    ----------
    labels : ndarray of shape (n_distinct,)
        The cluster of each distinct row.
    objective : float
        What was minimized. By default, the sum of the rows' distances to their centers.
    costs, centers
        The rule that labels new rows, and a row to stand for each cluster. By default the centers
        are the medoids, and a new row goes to the nearest.
    converged, passes, starts
        Whether the best run converged, its number of iterations, and the number of runs.
    distance
        The distance for diagnostics, if the algorithm does not work in the measure's.
    details, notes
        The algorithm's own findings by name, and sentences for the summary.
    problem : Problem
        The problem that was solved, if the algorithm derived another from the one given.
    sizes : ndarray of shape (k,)
        The clusters' weights. They are needed only on Dask, where the labels are those of a sample.
    pinned : ndarray
        Distinct rows that keep their labels in prediction, whatever they cost.
    likelihood : Likelihood
        That of a mixture model, whose `costs` are then minus the log joint densities.
    findings : tuple of (str, str)
        Headings and lines for the top of the summary, on what the model found.
    carry_on : callable
        Given if this is the clustering of a sample, which is then its `problem`. It continues the
        fit on all the rows of the problem that it is passed.
    alternatives : callable
        Gives other groupings with the same k, best first, when they are first wanted. Each is a
        `Clustering`, and may have its own `carry_on`.
    columns : tuple
        The names of the columns behind the grouping, most important first.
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
    problem: Problem | None = None
    sizes: Floats | None = None
    pinned: Ints | None = None
    likelihood: Likelihood | None = None
    findings: tuple[tuple[str, str], ...] = ()
    carry_on: "Callable[[Problem], Clustering] | None" = None
    alternatives: "Callable[[], Sequence[Clustering]]" = tuple
    columns: tuple[Hashable, ...] = ()


class Deferred(partial[Any]):
    """A detail that is worked out when it is read, from the finished `Fit` as last argument."""


class DeferredByRow(Deferred):
    """A deferred detail that needs every row at hand, and so is not offered on Dask."""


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
        Gives its own encoder for a numeric column, or None for the measure's. The measure is still
        fitted on all columns.
    gaps_as_levels : bool, default False
        Whether it sees a missing value as one more level.
    column_weights : bool, default True
        Whether it honours the user's weights for columns.
    on_dask : bool, default False
        Whether it reaches the rows only through `problem.partition` and `problem.total`.
    hasty : mapping, optional
        Options that give a rougher result sooner, for the baselines on shuffled columns.
    criterion : str, default "evidence"
        What chooses k unless the user says otherwise. An information criterion, such as "bic",
        declares that each `Clustering` has a `likelihood`.
    aliases : tuple of str
    citation, verified : str
        The source, and what the results were checked against.
    """
    return ALGORITHMS.decorator(name, declared)
