"""Validation of the terms that a measure returns, since the compiled kernels do not check them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from mixdist.errors import MixdistError, counted
from mixdist.measures.counts import ColumnCounts
from mixdist.measures.definition import Ratio, Term


def checked_terms(terms: Any, columns: Sequence[ColumnCounts], measure: str) -> list[Term]:
    """Copies of the terms, which must be finite, non-negative, symmetric and of the right shape."""
    if not isinstance(terms, Sequence) or len(terms) != len(columns):
        raise MixdistError(
            f"The measure {measure!r} is at fault: it must return a list of "
            f"{counted(len(columns), 'term')}, one for each column."
        )
    return [_term(term, column, measure) for term, column in zip(terms, columns, strict=True)]


def _term(term: Any, column: ColumnCounts, measure: str) -> Term:
    fault = f"The measure {measure!r} is at fault: for column {column.name!r} it returned"
    checked = partial(_array, fault=fault)
    square = (len(column.levels),) * 2
    if column.kind == "numeric":
        return float(checked(term, ()))
    if not isinstance(term, Ratio):
        return np.asarray(checked(term, square))
    is_constant = np.ndim(term.bottom) == 0
    return Ratio(
        checked(term.top, square),
        float(checked(term.bottom, ())) if is_constant else checked(term.bottom, square),
        None if term.table is None else checked(term.table, square),
    )


def _array(given: Any, shape: tuple[int, ...], fault: str) -> Any:
    try:
        array = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise MixdistError(f"{fault} {type(given).__name__} instead of numbers.") from None
    if array.shape != shape:
        found = "None" if given is None else f"shape {array.shape}"
        raise MixdistError(f"{fault} {found}, not shape {shape}.")
    least, greatest = array.min(), array.max()
    if not (np.isfinite(least) and greatest < 1e100):  # its square must be finite too
        raise MixdistError(f"{fault} values that are not finite.")
    if least < -1e-12 * max(greatest, 1):  # rounding error is corrected, here and in the symmetry
        raise MixdistError(f"{fault} negative values.")
    if not np.array_equal(array, array.T):
        if np.abs(array - array.T).max() > 1e-9 * greatest + 1e-12:
            raise MixdistError(f"{fault} a table that is not symmetric.")
        array = (array + array.T) / 2
    return np.maximum(array, 0)
