"""Run one function on every partition, and add up what it returns."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.errors import MixdistError
from mixdist.table.cells import Cells, rows_empty, rows_lost
from mixdist.table.new_rows import read_own_rows
from mixdist.table.schema import Schema
from mixdist.table.weights import counted_rows, weighted_rows

_FAN_IN = 8


def total_over(frame: Any, function: Callable[..., Any], *, numbered: bool = False) -> Any:
    """The sum of `function` over the partitions, in a fixed order. It may take their numbers."""
    import dask

    delayed: Any = dask.delayed
    parts = [
        delayed(function, pure=False)(part, *[number] * numbered)
        for number, part in enumerate(frame.to_delayed())
    ]
    while len(parts) > 1:
        groups = range(0, len(parts), _FAN_IN)
        parts = [delayed(_sum)(*parts[first : first + _FAN_IN]) for first in groups]
    return parts[0].compute()


def refuse_scale() -> MixdistError:
    """The error for sampling weights that cannot be added up before they are rescaled."""
    return MixdistError(
        "On Dask, the greatest of the weights must lie between 1e-100 and 1e100. Only their ratios "
        "matter, so divide them by it."
    )


def _sum(*parts: Any) -> Any:
    return reduce(_added, parts)


def _added(one: Any, other: Any) -> Any:
    if one is None or other is None:  # an empty partition
        return other if one is None else one
    if isinstance(one, tuple):
        return tuple(map(_added, one, other))
    return one + other


@dataclass(frozen=True, eq=False)
class ReadPart:
    """A partition without its rows of weight 0.

    The rows that are `empty` or `dropped` are counted there, and have no `weights` or `copies`.
    """

    frame: pd.DataFrame
    cells: Cells
    weights: Floats
    copies: Floats
    empty: float
    dropped: float


@dataclass(frozen=True, eq=False)
class Replay:
    """How a partition becomes cells and weights. `scale` makes sampling weights sum to the rows."""

    schema: Schema
    weights: Hashable | None
    freq_weights: Hashable | None
    scale: float = 1.0

    def needs(self, *others: Hashable) -> list[Hashable]:
        """The names of the columns that it reads, and of some others."""
        names = [*(column.name for column in self.schema.used), self.weights, self.freq_weights]
        return [name for name in dict.fromkeys([*names, *others]) if name is not None]

    def __call__(self, part: pd.DataFrame) -> ReadPart | None:
        part, _, sampling, frequencies = weighted_rows(part, self.weights, self.freq_weights)
        if not len(part):
            return None
        if sampling is not None and (sampling > 1e100).any():
            raise refuse_scale()
        cells = read_own_rows(part, self.schema.used, self.schema.missing)
        empty = rows_empty(cells)
        copies = counted_rows(part.index, cells.kept & ~empty, sampling, frequencies)
        weights = copies if sampling is None else copies * np.nan_to_num(sampling) * self.scale
        return ReadPart(part, cells, weights, copies, *rows_lost(cells, empty, frequencies))


@dataclass(frozen=True, eq=False)
class Parts:
    """A Dask DataFrame under a frozen schema. Nothing is kept between passes over it."""

    frame: Any
    replay: Replay
    truth: Hashable | None
    rows: int

    def total(self, function: Callable[[Cells, Floats], Any]) -> Any:
        """The sum over partitions of a function of cells and weights."""
        return self.total_beside(partial(_without_frame, function), [])

    def total_beside(self, function: Callable[..., Any], others: list[Hashable]) -> Any:
        """The same for a function of cells, weights, copies and a frame with the `others`."""
        needed = self.frame[self.replay.needs(*others)]
        return total_over(needed, partial(_on_part, self.replay, function))


def _on_part(replay: Replay, function: Callable[..., Any], part: pd.DataFrame) -> Any:
    read = replay(part)
    return None if read is None else function(read.cells, read.weights, read.copies, read.frame)


def _without_frame(
    function: Callable[[Cells, Floats], Any], cells: Cells, weights: Floats, *_: Any
) -> Any:
    return function(cells, weights)
