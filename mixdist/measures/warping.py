"""Numeric columns on a scale between their ranks and their values."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import IN_CACHE, Floats, blocks, edges_below
from mixdist.measures.view import NumericView
from mixdist.table.distribution import is_individual
from mixdist.table.schema import Column

_STRETCHES = 32
_NARROWEST = 1e-300  # the slope over a narrower stretch would overflow


@dataclass(frozen=True, eq=False)
class WarpedView(NumericView):
    """A rising, piecewise linear map from the values at `knots` to `heights` from 0 to 1."""

    is_linear: ClassVar[bool] = False

    knots: Floats = field(default_factory=lambda: np.zeros(0))
    heights: Floats = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def between(cls, column: Column, values: Floats, counts: Floats, power: float) -> "WarpedView":
        """Each stretch between quantiles is its width to `power`, times its share to the rest.

        A power of 0 gives ranks. At a half, gaps between clusters stay visible and skew is tamed.
        No stretch counts as wider than the bulk of the column, so an outlier cannot flatten it.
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
        heights = np.append(0, (relative**power * shares ** (1 - power)).cumsum())
        heights /= heights[-1]
        knots, inner = values[places], places[1:-1]
        # A knot moves off a person's value, a little towards the nearer neighbour.
        down, up = values[inner - 1] - values[inner], values[inner + 1] - values[inner]
        shifts = np.where(up < -down * (1 - 1e-6), up, down) / 4
        knots[1:-1] += shifts * is_individual(values, counts)[inner]
        spread = NumericView.spread(np.interp(values, knots, heights), counts)
        return cls(column, 0.0, 1.0, *spread, knots=knots, heights=heights)

    @property
    def valley(self) -> float:
        """How far sparse stretches stand out between denser ones: near 0 for a single hump."""
        steps = np.diff(self.heights)
        banks = np.maximum(np.minimum.accumulate(steps), np.minimum.accumulate(steps[::-1])[::-1])
        return float(((steps - banks) ** 2).sum())

    def encode(self, cells: NDArray[Any], out: Floats) -> None:
        """Write the heights. A value beyond the fitted range is at its end."""
        knots, widths, rises = self.knots, np.diff(self.knots), np.diff(self.heights)
        for block in blocks(len(cells), IN_CACHE):  # np.interp takes three times as long
            values = cells[block].clip(knots[0], knots[-1])
            stretch = edges_below(knots[1:-1], values).astype(np.intp)
            shares = (values - knots.take(stretch)) / widths.take(stretch)
            out[block] = self.heights.take(stretch) + shares * rises.take(stretch)

    def decode(self, scaled: Floats) -> pd.Index:
        return self.column.unit.restore(np.interp(scaled, self.heights, self.knots))
