"""The input to a measure: each column's level counts, and the contingency table of each pair.

In shapes, p is the number of columns, V one column's number of levels, and L the total of all V.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import TIE, Bools, Floats, Ints, divide, starts_of
from mixdist.encoding.bins import BinEncoder
from mixdist.encoding.encoder import ColumnEncoder, Encoder
from mixdist.encoding.numeric import NumericEncoder
from mixdist.engine import counting
from mixdist.engine.rows import Rows
from mixdist.memo import memoized
from mixdist.table.cells import Cells
from mixdist.table.distribution import skew_sign
from mixdist.table.formula import Kind
from mixdist.table.table import Table
from mixdist.table.weights import RowWeights
from mixdist.workers import Workers

N_BINS = 5  # of equal width, for an unbinned numeric column, as `emd` and `gud` define it


@dataclass(frozen=True, eq=False)
class ColumnCounts:
    """One column's frequency table: its V `levels` in order, and their weighted `counts` (V,).

    A binned numeric column is ordinal. An unbinned one is numeric: its levels are five bins of
    equal width, and `variance` is that of its values on a scale from 0 to 1.
    """

    name: Hashable
    kind: Kind
    levels: tuple[Any, ...]
    counts: Floats
    variance: float = np.nan

    @property
    def shares(self) -> Floats:
        """Each level's proportion of the non-missing values, (V,)."""
        return np.asarray(self.counts / self.counts.sum())


class TableCounts:
    """The frequency table of each of the p `columns`, and the contingency table of each pair.

    `n_levels` (p,) adds up to L. Arrays by level hold all L levels, column after column, and column
    r's are `starts[r]:starts[r + 1]`. Pairs are counted only if a measure asks for them.
    """

    def __init__(self, table: Table, encoder: Encoder, workers: Workers) -> None:
        self._table, self._encoder, self.workers = table, encoder, workers
        self._skews: dict[Hashable, int] = {}
        self.columns = [self._count(column) for column in encoder.columns]
        self.n_levels: Ints = np.array([len(column.counts) for column in self.columns])
        self.starts = starts_of(self.n_levels)

    @property
    def column_weights(self) -> list[float]:
        """The weight that each column will have in the distance."""
        return [self._table.column_weight(column.name) for column in self.columns]

    def binned(self, bins: int) -> "TableCounts":
        """The counts of the same table with its numeric columns cut at quantiles."""
        encoders = [
            BinEncoder.of(self._table, encoder.column, bins)
            if isinstance(encoder, NumericEncoder)
            else encoder
            for encoder in self._encoder.columns
        ]
        return TableCounts(self._table, Encoder(encoders), self.workers)

    def of_kind(self, kind: Kind) -> Bools:
        """A mask (p,) of the columns of this kind."""
        return np.array([column.kind == kind for column in self.columns])

    @cached_property
    def joint(self) -> Floats:
        """The Burt matrix (L, L), whose blocks are the contingency tables of each two columns."""
        skews = tuple(self._skews.get(name, 0) for name in self._encoder.names)
        return _joint_counts(self._table, tuple(self._encoder.columns), skews, self.workers)

    def all_pairs(self) -> Iterator["Pairs"]:
        """`pairs` for each column in turn."""
        return map(self.pairs, range(len(self.columns)))

    def pairs(self, position: int) -> "Pairs":
        """The contingency tables of one column against every column."""
        return Pairs(self, position)

    def sum_by_column(self, by_level: Floats) -> Floats:
        """The sums (..., p) of an array (..., L) over each column's levels."""
        return np.add.reduceat(by_level, self.starts[:-1], axis=-1)

    def by_level(self, by_column: Any) -> Any:
        """An array (..., p) expanded to (..., L), by repeating each column's value."""
        return np.repeat(by_column, self.n_levels, axis=-1)

    def labelled(self, matrix: Floats | Bools | Sequence[Floats | Bools]) -> pd.DataFrame:
        """A (p, p) matrix as a data frame, labelled with the columns' names."""
        names = pd.Index(self._encoder.names, tupleize_cols=False)
        return pd.DataFrame(np.asarray(matrix), index=names, columns=names)

    def _count(self, encoder: ColumnEncoder) -> ColumnCounts:
        name = encoder.column.name
        if isinstance(encoder, NumericEncoder):
            values, weights = self._table.distribution(name)
            skew = self._skews[name] = skew_sign(values, weights)
            bins = _equal_width_bins(encoder, values, skew)
            counts = np.bincount(bins, weights, N_BINS).astype(float)
            return ColumnCounts(name, "numeric", tuple(range(N_BINS)), counts, encoder.variance)
        kind = "ordinal" if isinstance(encoder, BinEncoder) else encoder.column.kind
        return ColumnCounts(name, kind, encoder.levels, _with_exact_ties(encoder.counts))


@memoized
def _joint_counts(
    table: Table, encoders: tuple[ColumnEncoder, ...], skews: tuple[int, ...], workers: Workers
) -> Floats:
    count = partial(_count_pairs, encoders, skews, table.backend.within_part(workers))
    return np.asarray(table.total(count))


def _count_pairs(
    encoders: Sequence[ColumnEncoder],
    skews: Sequence[int],
    workers: Workers,
    cells: Cells,
    weights: RowWeights,
) -> Floats:
    codes = np.empty((len(encoders), len(weights)), dtype=np.uint16)
    for encoder, skew, line in zip(encoders, skews, codes, strict=True):
        if isinstance(encoder, NumericEncoder):
            line[:] = _equal_width_bins(encoder, cells.columns[encoder.column.name], skew)
        else:
            encoder.encode(cells.columns[encoder.column.name], line)
    n_levels = [N_BINS if isinstance(e, NumericEncoder) else len(e.counts) for e in encoders]
    rows = Rows(codes, np.array(n_levels), np.zeros((0, len(weights))))
    return counting.count_pairs(rows, weights.total, workers)


def _equal_width_bins(encoder: NumericEncoder, values: Floats, skew: int) -> Ints:
    scaled = np.empty(len(values))
    encoder.encode(values, scaled)
    # The slack keeps a value on an edge in the same bin if the column is rescaled or negated.
    slack = 1e-9 * (skew or np.sign(0.5 - scaled))
    bins = np.clip(scaled * N_BINS + slack, 0, N_BINS - 1)
    return np.fmin(bins, N_BINS).astype(np.uint8)  # NaN becomes N_BINS, the code for missing


@dataclass(frozen=True, eq=False)
class Pairs:
    """The contingency tables of one column against every column, itself included.

    Iterating gives each column with its contingency table, whose rows are this column's levels.
    The properties hold the tables side by side: this column's V levels by all columns' L levels.
    """

    table: TableCounts
    position: int

    def __len__(self) -> int:
        return len(self.table.columns)

    def __iter__(self) -> Iterator[tuple[ColumnCounts, Floats]]:
        tables = np.split(self.counts.copy(), self.table.starts[1:-1], axis=1)
        return zip(self.table.columns, tables, strict=True)

    @property
    def counts(self) -> Floats:
        """The weighted counts, (V, L)."""
        first, stop = self.table.starts[self.position : self.position + 2]
        return self.table.joint[first:stop]

    def of_others(self, by_level: Floats) -> Floats:
        """An array like `counts`, without this column's own levels."""
        return by_level.compress(self.table.by_level(self.is_other), axis=1)

    @property
    def is_other(self) -> Bools:
        """A mask (p,) of the columns other than this one."""
        return np.asarray(np.arange(len(self)) != self.position)

    @cached_property
    def totals(self) -> Floats:
        """Each table's total, (p,): the weight of the rows in which both columns are observed."""
        return self.table.sum_by_column(self.counts.sum(axis=0))

    @cached_property
    def shares(self) -> Floats:
        """The joint proportions, (V, L): each table divided by its total."""
        return divide(self.counts, self.table.by_level(self.totals))

    @cached_property
    def conditionals(self) -> Floats:
        """The distributions P(s | a), (V, L). An empty row takes the marginal distribution of s."""
        sums = self.table.by_level(self.table.sum_by_column(self.counts))
        return np.where(sums > 0, divide(self.counts, sums), self.shares.sum(axis=0))


def _with_exact_ties(counts: Floats) -> Floats:
    """Make equal the weighted counts that differ only by the rounding of the weights."""
    if (counts == np.floor(counts)).all():
        return counts.copy()
    order = counts.argsort()
    rising = counts[order]
    is_new = np.diff(rising, prepend=-1) > rising * TIE
    settled = np.empty_like(counts)
    settled[order] = rising[is_new][is_new.cumsum() - 1]
    return settled
