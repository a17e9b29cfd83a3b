"""The three kinds of weights: sampling and frequency weights of rows, and those of columns."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Bools, Floats, Ints, divide
from mixdist.errors import MixdistError, counted
from mixdist.limits import MAX_TOTAL_COUNT
from mixdist.table.alignment import by_row, names_column
from mixdist.table.dtypes import plain_series
from mixdist.table.quantities import read_quantities
from mixdist.table.roles import find_column


@dataclass(frozen=True, eq=False)
class RowWeights:
    """The frequency and sampling weights of n rows.

    `freq` (n,) are the frequency weights, and `total` (n,) their products with the sampling
    weights, scaled to the same sum. `is_weighted` says that the sampling weights are not all equal.
    """

    total: Floats
    freq: Floats
    is_weighted: bool

    @classmethod
    def of(cls, sampling: Floats | None, freq: Floats) -> "RowWeights":
        """The row weights for `sampling` weights on any scale, or None, and frequencies `freq`."""
        if sampling is None:
            return cls(freq, freq, False)
        own = rescaled(sampling, freq)
        return cls(own * freq, freq, bool((own != 1).any()))

    def __len__(self) -> int:
        return len(self.total)

    @cached_property
    def is_unit(self) -> bool:
        """Whether every row counts exactly once."""
        return bool((self.total == 1).all())

    @property
    def effective_rows(self) -> float:
        """Kish's (1965) effective sample size: how many equal rows would be as precise."""
        return float(1 / ((self.total / self.total.sum()) ** 2 / self.freq).sum())

    def sampling(self, rows: Ints | Bools | slice = slice(None)) -> Floats:
        """The sampling weights of these rows, without their frequency weights."""
        return divide(self.total[rows], self.freq[rows])


def read_weights(frame: pd.DataFrame, given: Any, argument: str) -> Floats | None:
    """One keyword's weights (n,), checked but not rescaled, with NaN if missing."""
    if given is None:
        return None
    name = given if names_column(given) else argument
    subject = f"{argument} (column {given!r})" if names_column(given) else argument
    series = by_row(frame, given, argument)
    try:
        values, unit = read_quantities(plain_series(series, name), name)
    except MixdistError as error:
        raise MixdistError(subject + str(error).removeprefix(f"Column {name!r}")) from None
    if unit.sort != "numbers":
        raise MixdistError(f"{argument} must be numbers, not {unit.sort}.")
    values += float(unit.origin)
    refuse_rows(frame.index, values < 0, f"{subject} is negative")
    if argument == "freq_weights":
        cause = f"{subject} is not a whole number"
        refuse_rows(frame.index, values > np.floor(values), cause, "For ratios, use weights=.")
        if (values > MAX_TOTAL_COUNT).any() or np.nansum(values) > MAX_TOTAL_COUNT:
            raise MixdistError("freq_weights add up to more than 2**52. Use weights= instead.")
    return values


def refuse_rows(
    index: pd.Index, wrong: Bools, cause: str, remedy: str = "Give every row a weight of 0 or more."
) -> None:
    """Refuse if any row is `wrong`, naming the first."""
    if wrong.any():
        raise MixdistError(
            f"{cause} in {counted(int(wrong.sum()), 'row')}, first in row "
            f"{index[wrong].tolist()[0]!r}. {remedy}"
        )


def weighted_rows(
    frame: pd.DataFrame, weights: Any, freq_weights: Any
) -> tuple[pd.DataFrame, Bools, Floats | None, Floats | None]:
    """The rows of nonzero weight, a mask of them, and their sampling and frequency weights."""
    sampling = read_weights(frame, weights, "weights")
    both = sampling, read_weights(frame, freq_weights, "freq_weights")
    has_weight = np.ones(len(frame), dtype=bool)
    for each in both:
        if each is not None:
            has_weight &= each != 0
    sampling, frequencies = (None if each is None else each[has_weight] for each in both)
    return frame if has_weight.all() else frame[has_weight], has_weight, sampling, frequencies


def counted_rows(
    index: pd.Index, takes_part: Bools, sampling: Floats | None, frequencies: Floats | None
) -> Floats:
    """Each row's frequency weight (n,), or 0 if it takes no part. Only then may it be missing."""
    for argument, given in (("freq_weights", frequencies), ("weights", sampling)):
        if given is not None:
            refuse_rows(index, np.isnan(given) & takes_part, f"{argument} is missing")
    return takes_part.astype(float) if frequencies is None else np.where(takes_part, frequencies, 0)


def rescaled(sampling: Floats, freq: Floats) -> Floats:
    """Sampling weights (n,), rescaled to a mean of 1 under the frequency weights `freq` (n,).

    Weights are rounded to the finest grid on which every sum of them is exact. No count then
    depends on the order of rows or threads, and a row taken out of a count leaves no residue.
    """
    rows = freq.sum()
    ratios = np.where(freq > 0, sampling, 0)
    ratios /= ratios.max()
    grid = exact_grid(rows)
    unit = rows / np.sort(ratios * freq).sum() / grid
    if whole := _common_denominator(ratios):  # round the unit alone, so that ties stay ties
        steps = np.round(ratios * whole) * np.round(unit / whole)
    else:
        steps = np.round(ratios * unit)
    return np.where(freq > 0, np.maximum(steps, 1) * grid, 0)


def exact_grid(total: float) -> float:
    """The finest step whose multiples add up exactly in floating point, as far as `total`."""
    return 2.0 ** (math.ceil(math.log2(total)) - 52)


def _common_denominator(ratios: Floats) -> int:
    """The least common denominator of the ratios, or 0 if there is none up to 1,000.

    A larger one would magnify the error from rounding the unit in `rescaled`.
    """
    multiple = 1
    while multiple <= 1000:
        scaled = ratios * multiple
        misses = np.abs(scaled - np.round(scaled)) > 1e-13 * scaled  # more than rounding error
        if not misses.any():
            return multiple
        factor = Fraction(scaled[misses.argmax()]).limit_denominator(1000).denominator
        multiple *= factor if factor > 1 else 1001
    return 0


def read_column_weights(
    frame: pd.DataFrame, given: Mapping[Any, float] | pd.Series | None
) -> dict[Hashable, float]:
    """The weight of each column that was given one."""
    if given is None:
        return {}
    if not isinstance(given, Mapping | pd.Series):
        raise MixdistError('column_weights must map names to weights, as in {"age": 2}.')
    for name, weight in given.items():
        find_column(frame, name, "column_weights=")
        # The bounds keep squares and products of weights well within the range of floats.
        if not isinstance(weight, Real) or not (weight == 0 or 1e-50 <= float(weight) <= 1e50):
            raise MixdistError(
                f"column_weights gives {name!r} the weight {weight!r}. It must be 0, or a "
                "number from 1e-50 to 1e50."
            )
    return {name: float(weight) for name, weight in given.items()}
