"""The back end for Dask: run one function on every partition, and add up what it returns."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.distributed.partition import DaskPartition
from mixdist.engine.backend import Backend, Solution, Total
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.table.cells import Cells, rows_empty, rows_lost
from mixdist.table.new_rows import read_own_rows
from mixdist.table.schema import Column, Schema, input_names
from mixdist.table.weights import RowWeights, counted_rows, weighted_rows
from mixdist.workers import Workers

_FAN_IN = 8  # results that one task adds up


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
class Part:
    """One Dask partition as read, without its rows of weight 0.

    Rows that are `empty` or `dropped` stay in it with a weight of 0, and are counted in those two.
    """

    frame: pd.DataFrame
    cells: Cells
    weights: RowWeights
    empty: float
    dropped: float


@dataclass(frozen=True, eq=False)
class PartReader:
    """The rule that turns any Dask partition into cells and weights, under a frozen schema.

    `weights` and `freq_weights` name columns. `scale` makes the sampling weights average 1.
    """

    schema: Schema
    weights: Hashable | None
    freq_weights: Hashable | None
    scale: float = 1.0

    def needs(self, auxiliary: Sequence[Column] = ()) -> list[Hashable]:
        """The names of the columns that it reads, and of some others."""
        names = input_names([*self.schema.used, *auxiliary])
        names += [name for name in (self.weights, self.freq_weights) if name is not None]
        return list(dict.fromkeys(names))

    def __call__(self, frame: pd.DataFrame) -> Part | None:
        frame, _, sampling, frequencies = weighted_rows(frame, self.weights, self.freq_weights)
        if not len(frame):
            return None
        if sampling is not None and (sampling > 1e100).any():
            raise refuse_scale()
        cells = read_own_rows(frame, self.schema.used, self.schema.missing)
        empty = rows_empty(cells)
        freq = counted_rows(frame.index, cells.kept & ~empty, sampling, frequencies)
        total = freq if sampling is None else freq * np.nan_to_num(sampling) * self.scale
        weights = RowWeights(total, freq, is_weighted=sampling is not None)
        return Part(frame, cells, weights, *rows_lost(cells, empty, frequencies))


@dataclass(frozen=True, eq=False)
class DaskBackend(Backend):
    """The back end of a Dask DataFrame, which reads its partitions again for every total.

    `truth` names the column of known classes, if there is one.
    """

    frame: Any
    reader: PartReader
    truth: Hashable | None

    is_distributed = True

    def total(
        self,
        function: Callable[..., Any],
        at_hand: tuple[Any, ...],
        prepare: Callable[..., tuple[Any, ...]] | None = None,
    ) -> Any:
        return self.total_of_parts(partial(_on_cells, function, prepare))

    def total_of_parts(
        self, function: Callable[[Part], Any], auxiliary: Sequence[Column] = ()
    ) -> Any:
        """The sum of a function of each `Part`, whose frame also has the `auxiliary` columns."""
        needed = self.frame[self.reader.needs(auxiliary)]
        return total_over(needed, partial(_on_part, self.reader, function))

    def partition(self, rows: Rows, weights: Floats, k: int, total: Total) -> Partition:
        return DaskPartition(rows, weights, k, total)

    def finish(self, solution: Solution, carry_on: Callable[[Solution], Solution]) -> Solution:
        return carry_on(solution)

    def within_part(self, workers: Workers) -> Workers:
        return Workers()  # Dask has its own threads

    def require_all_rows(self, who: str, remedy: str) -> None:
        raise MixdistError(f"{who} needs all rows together, so it cannot run on Dask. {remedy}")


def _on_part(reader: PartReader, function: Callable[[Part], Any], frame: pd.DataFrame) -> Any:
    part = reader(frame)
    return None if part is None else function(part)


def _on_cells(function: Callable[..., Any], prepare: Any, part: Part) -> Any:
    arguments = part.cells, part.weights
    return function(*(prepare(*arguments) if prepare else arguments))
