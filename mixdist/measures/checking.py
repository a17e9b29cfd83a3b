"""Kernels trust their tables, so no table that a measure returns reaches one unchecked."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mixdist.errors import MixdistError, counted
from mixdist.measures.counts import ColumnCounts
from mixdist.measures.definition import Ratio, Term


def checked_terms(terms: Any, columns: Sequence[ColumnCounts], measure: str) -> list[Term]:
    """Private copies of the terms, if each has the right shape and is fit for a distance."""
    if not isinstance(terms, Sequence) or len(terms) != len(columns):
        raise MixdistError(
            f"The measure {measure!r} is at fault: it must return a list of "
            f"{counted(len(columns), 'term')}, one for each column."
        )
    return [_term(term, column, measure) for term, column in zip(terms, columns, strict=True)]


def _term(term: Any, column: ColumnCounts, measure: str) -> Term:
    def checked(array: Any, shape: tuple[int, ...]) -> Any:
        try:
            return _array(array, shape)
        except _FaultError as fault:
            raise MixdistError(
                f"The measure {measure!r} is at fault: for column {column.name!r} it returned "
                f"{fault}."
            ) from None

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


class _FaultError(Exception):
    pass


def _array(given: Any, shape: tuple[int, ...]) -> Any:
    try:
        array = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise _FaultError(f"{type(given).__name__} instead of numbers") from None
    if array.shape != shape:
        raise _FaultError(
            f"{'None' if given is None else f'shape {array.shape}'}, not shape {shape}"
        )
    least, greatest = array.min(), array.max()
    if not (np.isfinite(least) and greatest < 1e100):  # its square must be finite too
        raise _FaultError("values that are not finite")
    if least < -1e-12 * max(greatest, 1):
        raise _FaultError("negative values")
    if not np.array_equal(array, array.T):
        if np.abs(array - array.T).max() > 1e-9 * greatest + 1e-12:
            raise _FaultError("a table that is not symmetric")
        array = (array + array.T) / 2
    return np.maximum(array, 0)
