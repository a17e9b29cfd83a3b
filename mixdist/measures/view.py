"""The table as one method sees it: each column as levels, as bins, or as scaled numbers."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import IN_CACHE, Floats, Ints, blocks, edges_below
from mixdist.engine.rows import Rows
from mixdist.errors import listing
from mixdist.table.cells import Cells
from mixdist.table.distribution import is_individual, skew_sign
from mixdist.table.dtypes import plain_label
from mixdist.table.schema import Column
from mixdist.table.table import Table
from mixdist.workers import Workers

_FLATTENED = 0.05  # the middle 90% of values lie within this share of the range
_FARTHEST = 1e100  # a new value's square must stay finite
_ALONE = Workers()


@dataclass(frozen=True, eq=False)
class LevelView:
    """A categorical column, by those of its levels that are `kept`."""

    column: Column
    kept: Ints

    @classmethod
    def of(cls, column: Column, *, whole_scale: bool = False) -> "LevelView":
        """The levels that occur or, for `whole_scale`, all that were declared."""
        return cls(column, np.flatnonzero((column.counts > 0) | whole_scale))

    @property
    def levels(self) -> tuple[Any, ...]:
        """The labels, in coding order."""
        return tuple(self.column.levels[code] for code in self.kept.tolist())

    @property
    def counts(self) -> Floats:
        """The weight at each level."""
        return self.column.counts[self.kept]

    def encode(self, cells: NDArray[Any], out: Ints) -> None:
        """Write the codes. A level that was not kept is a gap, unless it has a stand-in."""
        size = len(self.kept)
        if size == len(self.column.levels) and cells.dtype == np.int16:
            np.minimum(cells.view(np.uint16), np.full(len(cells), size, np.uint16), out=out)
        else:
            out[:] = self._lookup.take(np.minimum(cells, len(self.column.levels)))

    def stands_in(self, cells: NDArray[Any]) -> Ints:
        """The levels among `cells` that were not kept, and are placed by their order."""
        if not self.column.places_unseen or len(self.kept) == len(self.column.levels):
            return self.kept[:0]
        return np.intersect1d(np.delete(np.arange(len(self.column.levels)), self.kept), cells)

    @cached_property
    def _lookup(self) -> Ints:
        """Each level's code, then a gap's. On a scale, the nearest kept level stands in."""
        size, places = len(self.kept), np.arange(len(self.column.levels))
        lookup = np.full(len(places) + 1, size, dtype=np.uint16)
        lookup[self.kept] = np.arange(size)
        if self.column.places_unseen:
            above = np.minimum(self.kept.searchsorted(places), size - 1)
            below = np.maximum(above - 1, 0)
            excess = self.kept[above] + self.kept[below] - 2 * places
            # Of two as near, the commoner: that does not depend on the direction of the scale.
            is_above = np.where(excess == 0, self.counts[above] > self.counts[below], excess < 0)
            lookup[:-1] = np.where(is_above, above, below)
        return lookup


@dataclass(frozen=True, eq=False)
class BinnedView:
    """A numeric column as ordered bins, each from one of the `lows` to one of the `highs`.

    A value above one of the `edges` belongs to a later bin.
    """

    column: Column
    lows: Floats
    highs: Floats
    counts: Floats
    edges: Floats

    @classmethod
    def of(cls, table: Table, column: Column, bins: int) -> "BinnedView":
        """Cut at mid-ranks, so that neither skew nor an outlier can flatten the column."""
        return cls.cut(column, *table.distribution(column.name), bins)

    @classmethod
    def cut(cls, column: Column, values: Floats, counts: Floats, bins: int) -> "BinnedView":
        """The same, given the distinct values and their weights."""
        skew = skew_sign(values, counts)
        firsts = _bin_openers(counts, bins, skew) if len(values) > bins else np.arange(len(values))
        lasts = np.append(firsts[1:], len(values)) - 1
        lows, highs = values[firsts], values[lasts]
        edges = edges_between(lows, highs)
        # A new value halfway between two bins goes against the skew, or else towards the middle.
        goes_up = skew < 0 if skew else 2 * np.arange(1, len(firsts)) < len(firsts)
        edges = np.where(goes_up, np.maximum(np.nextafter(edges, -np.inf), highs[:-1]), edges)
        if len(values) > bins:  # bins meet at their edge, and not at a person's value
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
        return tuple(
            pd.Interval(_bin_end(low), _bin_end(high), "both")
            for low, high in zip(lows, highs, strict=True)
        )

    def encode(self, cells: NDArray[Any], out: Ints) -> None:
        """Write the bin of the nearest fitted value."""
        for block in blocks(len(cells), IN_CACHE):
            out[block] = edges_below(self.edges, cells[block])
        out[np.isnan(cells)] = len(self.counts)


def _bin_openers(counts: Floats, bins: int, skew: int) -> Ints:
    """The first value of each bin: the first whose mid-rank reaches that bin's share."""
    running, steps = counts.cumsum(), np.arange(1, bins)
    mid_ranks = (running - counts / 2) * (bins / running[-1])
    # With no skew, a value on an edge goes towards the middle, and one at the middle stays alone.
    ways = np.full(bins - 1, skew) if skew else np.sign(bins - 2 * steps)
    up, down = steps[ways >= 0], steps[ways <= 0]
    firsts = np.unique(mid_ranks.searchsorted(np.concatenate([[0], up - 1e-11, down + 1e-11])))
    return firsts[firsts < len(counts)]


def _bin_end(value: Any) -> Any:
    """As a plain label, but pandas has no index for intervals of whole numbers beyond 64 bits."""
    return value if isinstance(value, float) and abs(value) >= 2**63 else plain_label(value)


def edges_between(lows: Floats, highs: Floats) -> Floats:
    """Halfway between each two bins, and below the upper one even if no float lies between."""
    below, above = highs[:-1], lows[1:]
    return np.asarray(np.minimum(below + (above - below) / 2, np.nextafter(above, -np.inf)))


@dataclass(frozen=True, eq=False)
class NumericView:
    """A numeric column as `(value - low) / span`, with its spread on a scale from 0 to 1."""

    is_linear: ClassVar[bool] = True

    column: Column
    low: float
    span: float
    variance: float = np.nan
    mean: float = np.nan
    mean_gap: float = np.nan
    step: float = np.nan
    is_flattened: bool = False

    @classmethod
    def of(cls, table: Table, column: Column) -> "NumericView":
        """Scale to the range."""
        values, counts = table.distribution(column.name)
        span = column.high - column.low or 1.0
        scaled = (values - column.low) / span
        low, high = scaled[np.searchsorted(counts.cumsum(), counts.sum() * np.array([0.05, 0.95]))]
        is_flattened = bool(column.varies and high - low < _FLATTENED)
        return cls(column, column.low, span, *cls.spread(scaled, counts), is_flattened)

    @staticmethod
    def spread(rising: Floats, counts: Floats) -> tuple[float, float, float, float]:
        """The variance, the mean, the mean difference of two values, and the usual step."""
        shares, steps = counts / counts.sum(), np.diff(rising)
        below, mean = shares.cumsum()[:-1], float((shares * rising).sum())
        variance = float((shares * (rising - mean) ** 2).sum())
        mean_gap = float(2 * (steps * below * (1 - below)).sum())
        usual = np.median(steps[:: len(steps) // 1000 + 1]) if len(steps) else 0
        return variance, mean, mean_gap, float(usual)

    def encode(self, cells: NDArray[Any], out: Floats) -> None:
        """Write the scaled values. New ones may lie outside 0 to 1."""
        with np.errstate(over="ignore"):
            np.subtract(cells, self.low, out=out)
            out /= self.span
        np.clip(out, -_FARTHEST, _FARTHEST, out=out)

    def decode(self, scaled: Floats) -> pd.Index:
        """Scaled values in the user's own units."""
        return self.column.unit.restore(self.low + scaled * self.span)


CategoricalView = LevelView | BinnedView
ColumnView = CategoricalView | NumericView


class View:
    """Column views in the table's order. In `Rows` the categorical ones come first."""

    def __init__(self, columns: Sequence[ColumnView]) -> None:
        self.columns = list(columns)
        self.categorical = [view for view in columns if not isinstance(view, NumericView)]
        self.numeric = [view for view in columns if isinstance(view, NumericView)]

    @property
    def names(self) -> list[Hashable]:
        """The columns' names, in the table's order."""
        return [view.column.name for view in self.columns]

    def encode(self, cells: Cells, workers: Workers = _ALONE) -> Rows:
        """The rows as the engine takes them."""
        codes = np.empty((len(self.categorical), len(cells.index)), dtype=np.uint16)
        values = np.empty((len(self.numeric), len(cells.index)))
        lines: list[Any] = list(
            zip([*self.numeric, *self.categorical], [*values, *codes], strict=True)
        )
        workers.map(
            lambda line: line[0].encode(cells.columns[line[0].column.name], line[1]),
            lines,
            work=codes.size / 20 + values.size,
        )
        sizes = np.array([len(view.counts) for view in self.categorical], dtype=np.int64)
        return Rows(codes, sizes, values)

    def decode(self, rows: Rows) -> pd.DataFrame:
        """Rows in the user's own labels and units. A binned column shows its bins."""
        columns: dict[Hashable, Any] = {}
        for view, codes in zip(self.categorical, rows.codes, strict=True):
            if isinstance(view, LevelView):
                columns[view.column.name] = view.column.categorical(
                    np.append(view.kept, -1).take(codes, mode="clip")
                )
            else:
                known = np.where(codes < len(view.counts), codes.astype(int), -1)
                bins = pd.Index(view.levels)
                columns[view.column.name] = pd.Categorical.from_codes(known, bins, ordered=True)
        for numeric, values in zip(self.numeric, rows.values, strict=True):
            columns[numeric.column.name] = numeric.decode(values)
        return pd.DataFrame({name: columns[name] for name in self.names})

    def notes(self) -> list[str]:
        """What the user should know about how numeric columns were treated."""
        notes = []
        if binned := [
            v.column.name for v in self.columns if isinstance(v, BinnedView) and v.merges
        ]:
            notes.append(f"Binned by rank, as the method compares levels: {listing(binned)}.")
        if warped := [view.column.name for view in self.numeric if not view.is_linear]:
            notes.append(
                f"Rescaled towards their ranks, against skew and outliers: {listing(warped)}. "
                "Their centers are medians, and diagnostics take them binned."
            )
        if flattened := [view.column.name for view in self.numeric if view.is_flattened]:
            notes.append(
                f"A few outlying values flatten {listing(flattened)}: the middle 90% of values "
                "cover under 5% of the range. Check for codes such as 9999, take logarithms, or "
                'use a measure that bins by rank, such as "udm".'
            )
        return notes
