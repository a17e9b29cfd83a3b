"""What a measure declares, what it may return, and how it registers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, get_args

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.errors import MixdistError, check_choice, suggestion
from mixdist.registry import Configured, Definition, Registry

Needs = Literal["counts", "pairs", "table"]
Combine = Literal["mean", "sum", "root"]
Function = TypeVar("Function", bound=Callable[..., Any])

DEFAULT_BINS = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class Measure(Definition):
    """A registered measure. `register_measure` explains the fields."""

    needs: Needs = "counts"
    combine: Combine = "mean"
    ordered: bool = True
    numeric: bool = False
    keeps_constant: bool = False
    compares_unseen: bool = False
    levels_option: str | None = None
    equal_at_zero: bool = False
    separates: bool = False
    triangle: bool = False

    @property
    def arguments(self) -> int:
        return 2 if self.needs == "pairs" else 1

    @property
    def defaults(self) -> dict[str, Any]:
        return super().defaults | ({} if self.numeric else {"bins": DEFAULT_BINS})


@dataclass(frozen=True, eq=False)
class Ratio:
    """A column's part in a distance of the form sum(top) / sum(bottom)."""

    top: Floats
    bottom: Floats


# A level table, the slope of a numeric column, or a Ratio.
Term = Floats | float | Ratio


@dataclass(frozen=True, eq=False)
class Learnt:
    """A term for each column, and whatever else the measure found out, as labelled frames."""

    terms: Sequence[Term]
    findings: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    ceiling: float = np.inf


MEASURES = Registry("measure", Measure)
ConfiguredMeasure = Configured[Measure]


def register_measure(name: str, **declared: Any) -> Callable[[Function], Function]:
    """Register the decorated function as a measure. Its keyword parameters become options.

    Parameters
    ----------
    name : str
        The measure's first name.
    needs : {"counts", "pairs", "table"}, default "counts"
        ``f(column)`` or ``f(column, pairs)`` returns the column's level table.
        ``f(counts)`` sees the whole table's counts and returns a table for each column.
    combine : {"mean", "sum", "root"}, default "mean"
        How the columns' entries make a distance between rows.
    ordered : bool, default True
        False promises that the order of levels is ignored.
    numeric : bool, default False
        Whether numeric columns come unbinned. For those the function returns a slope: the
        column's term is the slope times the difference, as a share of the range.
    keeps_constant : bool, default False
        Whether columns with one value take part.
    compares_unseen : bool, default False
        Whether a level not seen in fitting is at 1 from all others, rather than missing.
    levels_option : str, optional
        An option that lists numeric columns which should come as levels after all.
    equal_at_zero, separates, triangle : bool, default False
        Promises for complete rows: equal rows are at 0, different rows are not, and the
        triangle inequality holds.
    aliases : tuple of str
    citation, verified : str
        The source, and what the numbers were checked against.
    """
    for unknown in declared.keys() - Measure.__dataclass_fields__.keys():
        hint = suggestion(unknown, Measure.__dataclass_fields__)
        raise MixdistError(f"A measure cannot declare {unknown!r}. {hint}")
    check_choice("needs", declared.get("needs", "counts"), get_args(Needs))
    check_choice("combine", declared.get("combine", "mean"), get_args(Combine))

    def register(function: Function) -> Function:
        MEASURES.add(Measure(name=name, function=function, **declared))
        return function

    return register
