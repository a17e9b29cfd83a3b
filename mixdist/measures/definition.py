"""What a measure declares, what it may return, and how it registers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.engine.distance import Distance
from mixdist.errors import check_choice
from mixdist.registry import Configured, Definition, Function, Registry
from mixdist.workers import Workers

Needs = Literal["counts", "pairs", "table", "rows"]
Combine = Literal["mean", "sum", "root", "ratio"]

DEFAULT_BINS = 8  # more bins keep more of a numeric column's detail, but leave sparser counts
METRIC = {"equal_at_zero": True, "separates": True, "triangle": True}


@dataclass(frozen=True, eq=False, kw_only=True)
class Measure(Definition):
    """A registered measure. `register_measure` explains the fields."""

    needs: Needs = "counts"
    combine: Combine = "mean"
    ordered: bool = True
    numeric: bool = False
    keeps_constant: bool = False
    compares_unseen: bool = False
    column_weights: bool = True
    coding: bool = False
    levels_option: str | None = None
    equal_at_zero: bool = False
    separates: bool = False
    triangle: bool = False

    @property
    def compares_rows(self) -> bool:
        """Whether it is a Python function of two rows, which learns nothing and is slow."""
        return self.needs == "rows"

    @property
    def arguments(self) -> int:
        return 2 if self.needs in ("pairs", "rows") else 1

    @property
    def defaults(self) -> dict[str, Any]:
        return ({} if self.numeric else {"bins": DEFAULT_BINS}) | super().defaults

    def suited(self, workers: Workers) -> Workers:
        """The workers to use: one for a function of two rows, which may not be thread-safe."""
        return Workers(1, workers.progress) if self.compares_rows else workers

    def check(self) -> None:
        check_choice("needs", self.needs, get_args(Needs))
        check_choice("combine", self.combine, get_args(Combine))
        super().check()


@dataclass(frozen=True, eq=False)
class Ratio:
    """One column's term in a distance of the form sum(top) / sum(bottom), summed over columns.

    `top` is a (V, V) table by level, and `bottom` is another or a constant. If the distance is an
    increasing function of the sum of some level `table`, giving that lets every algorithm use it.
    """

    top: Floats
    bottom: Floats | float
    table: Floats | None = None


# A column's part in the distance: a level table (V, V), a numeric column's slope, or a Ratio.
Term = Floats | float | Ratio


@dataclass(frozen=True, eq=False)
class Learnt:
    """What a measure returns: a term for each column, and any other estimates as `findings`.

    A term is a level table, a numeric column's slope or a `Ratio`. Distances are capped at
    `ceiling`. A measure that has no terms gives its own `distance`.
    """

    terms: Sequence[Term] = ()
    findings: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    ceiling: float = np.inf
    distance: Distance | None = None


MEASURES = Registry("measure", Measure)
ConfiguredMeasure = Configured[Measure]


def register_measure(name: str, **declared: Any) -> Callable[[Function], Function]:
    """Register the decorated function as a measure. Its keyword parameters become options.

    Parameters
    ----------
    name : str
        The name by which the measure is requested.
    needs : {"counts", "pairs", "table", "rows"}, default "counts"
        ``f(column)`` or ``f(column, pairs)`` returns the column's level table.
        ``f(counts)`` sees the whole table's counts and returns a table for each column.
        ``f(x, y)`` returns the distance between two rows, given as Series of the user's own
        values; it is called in Python for each pair, which is thousands of times slower.
    combine : {"mean", "sum", "root", "ratio"}, default "mean"
        How the columns' entries make a distance between rows. For "ratio", return a `Ratio`.
    ordered : bool, default True
        False promises that the order of levels is ignored.
    numeric : bool, default False
        Whether numeric columns are passed unbinned. For those the function returns a slope: the
        column's term is the slope times the difference, as a share of the range.
    keeps_constant : bool, default False
        Whether columns with one value take part.
    compares_unseen : bool, default False
        Whether a level not seen in fitting is at distance 1 from all others, not missing.
    column_weights : bool, default True
        Whether the measure can weight columns.
    coding : bool, default False
        Whether the measure is the Euclidean distance on a coding, which `kms` then uses as it is.
    levels_option : str, optional
        The name of an option that lists numeric columns to pass as levels, despite `numeric`.
    equal_at_zero, separates, triangle : bool, default False
        Guarantees for complete rows: identical rows are at distance 0, different rows are not,
        and the triangle inequality holds.
    aliases : tuple of str
    citation, verified : str
        The source, and what the numbers were checked against.
    """
    if declared.get("needs") == "rows":
        declared |= dict.fromkeys(["numeric", "keeps_constant", "compares_unseen"], True)
        declared["column_weights"] = False
    return MEASURES.decorator(name, declared)
