"""Run one function on every partition, and add up what it returns."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.table.cells import Cells, gaps_in
from mixdist.table.new_rows import read_new_rows
from mixdist.table.reading import counted_rows
from mixdist.table.schema import Schema
from mixdist.table.weights import read_weights

_FAN_IN = 8


def total_over(frame: Any, function: Callable[[pd.DataFrame], Any]) -> Any:
    """The sum of `function` over the partitions, in a fixed order. Lists are joined."""
    import dask

    delayed: Any = dask.delayed
    parts = [delayed(function, pure=False)(part) for part in frame.to_delayed()]
    while len(parts) > 1:
        groups = range(0, len(parts), _FAN_IN)
        parts = [delayed(_sum)(*parts[first : first + _FAN_IN]) for first in groups]
    return parts[0].compute()


def _sum(*parts: Any) -> Any:
    return reduce(_added, parts)


def _added(one: Any, other: Any) -> Any:
    if one is None or other is None:  # an empty partition
        return other if one is None else one
    if isinstance(one, tuple):
        return tuple(map(_added, one, other))
    return one + other


@dataclass(frozen=True, eq=False)
class Replay:
    """How a partition becomes cells and weights. `scale` makes sampling weights sum to the rows."""

    schema: Schema
    weights: Hashable | None
    freq_weights: Hashable | None
    scale: float = 1.0

    def __call__(self, part: pd.DataFrame) -> tuple[Cells, Floats, Floats]:
        """The cells, and each row's weight and number of copies."""
        cells = read_new_rows(part, self.schema.used, self.schema.missing, quiet=True)
        empty = np.ones(len(part), dtype=bool)
        for column in cells.columns.values():
            if not (empty := empty & gaps_in(column)).any():
                break
        sampling = read_weights(part, self.weights, "weights")
        frequencies = read_weights(part, self.freq_weights, "freq_weights")
        copies = counted_rows(part.index, cells.kept & ~empty, sampling, frequencies)
        weights = copies if sampling is None else copies * np.nan_to_num(sampling) * self.scale
        return cells, weights, copies


@dataclass(frozen=True, eq=False)
class Parts:
    """A Dask DataFrame under a frozen schema. Nothing is kept between passes over it."""

    frame: Any
    replay: Replay
    truth: Hashable | None

    def total(self, function: Callable[[Cells, Floats], Any]) -> Any:
        """The sum over partitions of a function of cells and weights."""
        return self.total_beside(partial(_without_frame, function), [])

    def total_beside(self, function: Callable[..., Any], others: list[Hashable]) -> Any:
        """The same for a function of cells, weights, copies and a frame with the `others`."""
        replay = self.replay
        names = [
            *(column.name for column in replay.schema.used),
            replay.weights,
            replay.freq_weights,
        ]
        needed = [name for name in dict.fromkeys([*names, *others]) if name is not None]
        return total_over(self.frame[needed], partial(_on_part, replay, function))


def _on_part(replay: Replay, function: Callable[..., Any], part: pd.DataFrame) -> Any:
    return function(*replay(part), part) if len(part) else None


def _without_frame(
    function: Callable[[Cells, Floats], Any], cells: Cells, weights: Floats, *_: Any
) -> Any:
    return function(cells, weights)
