"""The encoders that keep a numeric column numeric: by its range, or by its quantiles."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import IN_CACHE, Floats, blocks, edges_below
from mixdist.table.distribution import is_individual
from mixdist.table.schema import Column
from mixdist.table.table import Table

_FLATTENED = 0.05  # the middle 90% of values lie within this share of the range
_FARTHEST = 1e100  # a new value's square must stay finite
_STRETCHES = 32  # each holds about 3% of the rows, and edges_below stays fast
_NARROWEST = 1e-300  # the slope over a narrower stretch would overflow


@dataclass(frozen=True, eq=False)
class NumericEncoder:
    """The encoder that scales a numeric column to its range, as `(value - low) / span`.

    It also has the scaled values' `moments`, and whether outliers crowd the rest together.
    """

    is_linear: ClassVar[bool] = True

    column: Column
    low: float = 0.0
    span: float = 1.0
    variance: float = np.nan
    mean: float = np.nan
    mean_difference: float = np.nan
    step: float = np.nan
    is_flattened: bool = False

    @classmethod
    def of(cls, table: Table, column: Column) -> "NumericEncoder":
        """Scale to the range."""
        values, counts = table.distribution(column.name)
        span = column.high - column.low or 1.0
        scaled = (values - column.low) / span
        low, high = scaled[np.searchsorted(counts.cumsum(), counts.sum() * np.array([0.05, 0.95]))]
        is_flattened = bool(column.varies and high - low < _FLATTENED)
        return cls(column, column.low, span, *cls.moments(scaled, counts), is_flattened)

    @staticmethod
    def moments(rising: Floats, counts: Floats) -> tuple[float, float, float, float]:
        """The variance, the mean, the mean difference of two values, and the usual step."""
        shares, steps = counts / counts.sum(), np.diff(rising)
        below, mean = shares.cumsum()[:-1], float((shares * rising).sum())
        variance = float((shares * (rising - mean) ** 2).sum())
        mean_difference = float(2 * (steps * below * (1 - below)).sum())
        usual = np.median(steps[:: len(steps) // 1000 + 1]) if len(steps) else 0
        return variance, mean, mean_difference, float(usual)

    def encode(self, cells: NDArray[Any], out: Floats) -> None:
        """Write the scaled values. New ones may lie outside 0 to 1."""
        with np.errstate(over="ignore"):
            np.subtract(cells, self.low, out=out)
            out /= self.span
        np.clip(out, -_FARTHEST, _FARTHEST, out=out)

    def decode(self, scaled: Floats) -> pd.Index:
        """Scaled values in the user's own units."""
        return self.column.unit.restore(self.low + scaled * self.span)


@dataclass(frozen=True, eq=False)
class QuantileEncoder(NumericEncoder):
    """A quantile transform: a rising, piecewise linear map from `knots` to `scores` in 0 to 1."""

    is_linear: ClassVar[bool] = False

    knots: Floats = field(default_factory=lambda: np.zeros(0))
    scores: Floats = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def between(
        cls, column: Column, values: Floats, counts: Floats, power: float
    ) -> "QuantileEncoder":
        """The transform between ranks (`power` 0) and values (1), for a column's distribution.

        A stretch between quantiles is as long as its width to `power`, times its share to the rest.
        At a half, empty space between clusters stays visible and skew is reduced. No stretch counts
        as wider than the bulk of the column, so an outlier cannot crowd the rest together.
        """
        ranks = (counts.cumsum() - counts / 2) / counts.sum()
        places = ranks.searchsorted(np.linspace(0, 1, _STRETCHES + 1) - 1e-12)
        places = np.unique(np.minimum(places, len(values) - 1))
        places = places[np.append(True, np.diff(values[places]) > _NARROWEST)]
        widths, shares = np.diff(values[places]), np.maximum(np.diff(ranks[places]), 1e-15)
        with np.errstate(over="ignore"):
            order = np.argsort(widths / shares)
            middle = order[shares[order].cumsum().searchsorted(shares.sum() / 2 - 1e-12)]
            relative = np.minimum(widths * shares[middle] / widths[middle], 1)
        scores = np.append(0, (relative**power * shares ** (1 - power)).cumsum())
        scores /= scores[-1]
        knots, inner = values[places], places[1:-1]
        # A knot moves off a person's value, a little towards the nearer neighbour.
        down, up = values[inner - 1] - values[inner], values[inner + 1] - values[inner]
        shifts = np.where(up < -down * (1 - 1e-6), up, down) / 4
        knots[1:-1] += shifts * is_individual(values, counts)[inner]
        moments = NumericEncoder.moments(np.interp(values, knots, scores), counts)
        return cls(column, 0.0, 1.0, *moments, knots=knots, scores=scores)

    def encode(self, cells: NDArray[Any], out: Floats) -> None:
        """Write the scores. A value beyond the fitted range is at its end."""
        knots, widths, rises = self.knots, np.diff(self.knots), np.diff(self.scores)
        for block in blocks(len(cells), IN_CACHE):  # np.interp takes three times as long
            values = cells[block].clip(knots[0], knots[-1])
            stretch = edges_below(knots[1:-1], values).astype(np.intp)
            shares = (values - knots.take(stretch)) / widths.take(stretch)
            out[block] = self.scores.take(stretch) + shares * rises.take(stretch)

    def decode(self, scaled: Floats) -> pd.Index:
        return self.column.unit.restore(np.interp(scaled, self.scores, self.knots))
