"""The encoder that cuts a numeric column into bins."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import IN_CACHE, Floats, Ints, blocks, edges_below
from mixdist.table.distribution import is_individual, skew_sign
from mixdist.table.dtypes import plain_label
from mixdist.table.schema import Column
from mixdist.table.table import Table


@dataclass(frozen=True, eq=False)
class BinEncoder:
    """The encoder that cuts a numeric column into ordered bins of about equal weight.

    Bin b runs from `lows[b]` to `highs[b]` and has the weight `counts[b]`, all (n_bins,). A value
    above `edges[b]`, of shape (n_bins - 1,), belongs to a later bin.
    """

    column: Column
    lows: Floats
    highs: Floats
    counts: Floats
    edges: Floats

    @classmethod
    def of(cls, table: Table, column: Column, bins: int) -> "BinEncoder":
        """A column's bins, cut by mid-rank so that skew or outliers cannot crowd rows into one."""
        return cls.cut(column, *table.distribution(column.name), bins)

    @classmethod
    def cut(cls, column: Column, values: Floats, counts: Floats, bins: int) -> "BinEncoder":
        """The bins of a column, given its distinct `values` (m,) and their weights (m,)."""
        skew = skew_sign(values, counts)
        firsts = _bin_starts(counts, bins, skew) if len(values) > bins else np.arange(len(values))
        lasts = np.append(firsts[1:], len(values)) - 1
        lows, highs = values[firsts], values[lasts]
        edges = edges_between(lows, highs)
        # A new value halfway between two bins goes against the skew, or else towards the middle.
        goes_up = skew < 0 if skew else 2 * np.arange(1, len(firsts)) < len(firsts)
        edges = np.where(goes_up, np.maximum(np.nextafter(edges, -np.inf), highs[:-1]), edges)
        if len(values) > bins:  # a bin's end that could identify a person is moved to the edge
            private = is_individual(values, counts)
            moved = private[lasts[:-1]] | private[firsts[1:]]
            is_whole = (np.append(lows, highs) % 1 == 0).all()
            below = np.floor(edges) if is_whole else edges
            highs[:-1][moved] = below[moved]
            lows[1:][moved] = np.maximum(below + is_whole, np.nextafter(below, np.inf))[moved]
        return cls(column, lows, highs, np.add.reduceat(counts, firsts), edges)

    @property
    def merges(self) -> bool:
        """Whether any bin holds more than one value."""
        return bool((self.lows < self.highs).any())

    @property
    def levels(self) -> tuple[Any, ...]:
        """Intervals, or the values themselves if each has a bin of its own."""
        lows, highs = (self.column.unit.restore(ends).tolist() for ends in (self.lows, self.highs))
        if not self.merges:
            return tuple(map(_bin_end, lows))
        ends = zip(map(_bin_end, lows), map(_bin_end, highs), strict=True)
        return tuple(pd.Interval(low, high, "both") for low, high in ends)

    def encode(self, cells: NDArray[Any], out: Ints) -> None:
        """Write to `out` (n,) the bin of each of `cells` (n,), or n_bins for a missing value."""
        for block in blocks(len(cells), IN_CACHE):
            out[block] = edges_below(self.edges, cells[block])
        out[np.isnan(cells)] = len(self.counts)

    def decode(self, codes: Ints) -> pd.Categorical:
        """Codes as the bins that they stand for."""
        known = np.where(codes < len(self.counts), codes.astype(int), -1)
        return pd.Categorical.from_codes(known, pd.Index(self.levels), ordered=True)


def _bin_starts(counts: Floats, bins: int, skew: int) -> Ints:
    """The position of each bin's first value: the first whose mid-rank reaches its quantile."""
    cumulative, steps = counts.cumsum(), np.arange(1, bins)
    mid_ranks = (cumulative - counts / 2) * (bins / cumulative[-1])
    # A mid-rank on a cut point, to within rounding (1e-11), goes in the direction of the skew.
    # With no skew it goes towards the middle, and one at the very middle gets a bin of its own.
    directions = np.full(bins - 1, skew) if skew else np.sign(bins - 2 * steps)
    up, down = steps[directions >= 0], steps[directions <= 0]
    firsts = np.unique(mid_ranks.searchsorted(np.concatenate([[0], up - 1e-11, down + 1e-11])))
    return firsts[firsts < len(counts)]


def _bin_end(value: Any) -> Any:
    """A bin's end as a plain label. Past 64 bits it stays a float, or pandas cannot index it."""
    return value if isinstance(value, float) and abs(value) >= 2**63 else plain_label(value)


def edges_between(lows: Floats, highs: Floats) -> Floats:
    """The midpoints between adjacent bins, each strictly below the upper bin despite rounding."""
    below, above = highs[:-1], lows[1:]
    return np.asarray(np.minimum(below + (above - below) / 2, np.nextafter(above, -np.inf)))
