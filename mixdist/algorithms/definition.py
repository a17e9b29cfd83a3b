"""What an algorithm declares, what it may return, and how it registers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from mixdist.arrays import Ints
from mixdist.engine.costs import Costs
from mixdist.engine.distance import Distance
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError, suggestion
from mixdist.measures.definition import Function
from mixdist.registry import Configured, Definition, Registry


@dataclass(frozen=True, eq=False, kw_only=True)
class Algorithm(Definition):
    """A registered algorithm. `register_algorithm` explains the fields."""

    title: str = ""
    measure: str = "gower"
    own_numeric: bool = False

    @property
    def arguments(self) -> int:
        return 3


@dataclass(frozen=True, eq=False)
class Clustering:
    """What an algorithm found, with a label for each distinct row.

    `costs` prices new rows, and `centers` are shown to the user. `distance` is for diagnostics,
    if the algorithm's geometry is not the measure's. `passes` counts sweeps over the rows.
    """

    labels: Ints
    objective: float
    costs: Costs
    centers: Rows
    converged: bool = True
    passes: int = 0
    starts: int = 1
    distance: Distance | None = None
    details: Mapping[str, Any] = field(default_factory=dict)


ALGORITHMS = Registry("algorithm", Algorithm)
ConfiguredAlgorithm = Configured[Algorithm]


def register_algorithm(name: str, **declared: Any) -> Callable[[Function], Function]:
    """Register ``f(problem, k, rng)`` as an algorithm. Its keyword parameters become options.

    Parameters
    ----------
    name : str
        The algorithm's first name.
    title : str, optional
        What summaries call it.
    measure : str, default "gower"
        The measure to use when the user names none.
    own_numeric : bool, default False
        Whether the algorithm treats numeric columns itself, so that the measure is fitted on
        the categorical ones alone.
    aliases : tuple of str
    citation, verified : str
        The source, and what the results were checked against.
    """
    for unknown in declared.keys() - Algorithm.__dataclass_fields__.keys():
        hint = suggestion(unknown, Algorithm.__dataclass_fields__)
        raise MixdistError(f"An algorithm cannot declare {unknown!r}. {hint}")

    def register(function: Function) -> Function:
        ALGORITHMS.add(Algorithm(name=name, function=function, **declared))
        return function

    return register
