"""A mixture model's costs, in which a column may depend on others as well as on the cluster."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixdist.arrays import Bools, Floats, Ints, blocks
from mixdist.engine.costs import Costs
from mixdist.engine.kernels import NormalArrays
from mixdist.engine.layout import aligned_zeros, padded, padded_width
from mixdist.engine.rows import Rows
from mixdist.workers import Workers

_CELLS_IN_CACHE = 2**15  # rows by clusters, which each column's loop passes over again


@dataclass(frozen=True, eq=False)
class Normals:
    """The normal regressions of numeric columns on their parents, within each cluster.

    A cell's residual is its deviation from the cluster's mean, minus the slopes times its parents'
    deviations. Its cost is minus the log density of that, but at most the column's cap. A missing
    parent counts as at its mean, and adds its `noise`, in residual standard deviations.
    """

    means: Floats  # (p_num, k)
    variances: Floats  # (p_num, k), of the residuals
    parents: Ints  # (p_num, m), padded with -1
    slopes: Floats  # (p_num, m)
    noise: Floats  # (p_num, m)
    caps: Floats  # (p_num,)
    weights: Floats  # (p_num,), of the columns

    def __post_init__(self) -> None:
        # They may come from a file, and kernels check nothing.
        columns = len(self.means)
        fits = self.means.shape == self.variances.shape and len(self.parents) == columns
        fits &= self.parents.shape == self.slopes.shape == self.noise.shape
        fits &= self.caps.shape == self.weights.shape == (columns,)
        fits &= self.parents.dtype == np.int64 and self.parents.ndim == self.means.ndim == 2
        if not fits or self.parents.max(initial=-1) >= columns:
            raise ValueError("The parts of these normal distributions do not fit together.")

    def is_outlying(self, q: int, values: Floats) -> Bools:
        """Whether column q's `values` (n,) alone reach its cap in each cluster, (k, n)."""
        variances = self.variances[q, :, None] * (1 + self.noise[q].sum() ** 2)
        costs = (values - self.means[q, :, None]) ** 2 / variances + np.log(2 * np.pi * variances)
        return np.asarray(costs / 2 > self.caps[q])

    @cached_property
    def arrays(self) -> NormalArrays:
        """The arrays that kernels take."""
        offsets = np.log(2 * np.pi * self.variances) / 2
        by_cluster = padded(self.means), padded(0.5 / self.variances), padded(offsets)
        return *by_cluster, self.parents, self.slopes, self.noise, self.caps, self.weights


@dataclass(frozen=True, eq=False)
class MixtureCosts(Costs):
    """Minus the log of the joint density of a row and each cluster. Missing values cost nothing.

    `by_slot` (n_slots, k) has the costs of the slots of `rows.paired(parents)`.
    """

    base: Floats  # (k,): minus the log of the mixing weights
    by_slot: Floats
    parents: tuple[int, ...]
    normals: Normals

    @property
    def k(self) -> int:
        return len(self.base)

    def spans(self, rows: Rows) -> list[slice]:
        """The blocks in which rows are best handled."""
        return blocks(len(rows), max(_CELLS_IN_CACHE // padded_width(self.k), 64))

    def filler(self, rows: Rows) -> "Filler":
        """These costs, made ready for any block of the rows."""
        paired, shape = rows.paired(self.parents), (len(rows.values), self.k)
        if self.by_slot.shape != (paired.slots[-1], self.k) or self.normals.means.shape != shape:
            raise ValueError("These costs were built for other columns than the rows have.")
        fused, base = paired.fused_for(self.k), np.full((1, padded_width(self.k)), np.inf)
        base[0, : self.k] = self.base  # so that padding is never the cheapest
        levels = (fused.codes, fused.starts, fused.broadcast(self.by_slot), base)
        return Filler(levels, rows.values, self.normals.arrays)

    def matrix(self, rows: Rows) -> Floats:
        filler, out = self.filler(rows), aligned_zeros(len(rows), self.k)
        for span in self.spans(rows):
            filler.fill(span.start, out[span])
        return out[:, : self.k]

    def cheapest(self, rows: Rows, workers: Workers) -> tuple[Ints, Floats]:
        from mixdist.engine.kernels import mixture

        filler = self.filler(rows)
        labels, least = np.empty(len(rows), dtype=np.int16), np.empty(len(rows))

        def assign(span: slice) -> None:
            batch = aligned_zeros(span.stop - span.start, self.k)
            filler.fill(span.start, batch)
            mixture.assign(batch, labels[span], least[span])

        workers.map(assign, self.spans(rows), work=len(rows) * rows.width * -(-self.k // 8))
        return labels, least


@dataclass(frozen=True, eq=False)
class Filler:
    """A mixture's costs and a set of rows, as the arrays that kernels take."""

    levels: tuple[Ints, Ints, Floats, Floats]
    values: Floats
    normals: NormalArrays

    def fill(self, first: int, batch: Floats) -> None:
        """Set `batch` (any, k_pad) to the costs of the rows from `first` on."""
        from mixdist.engine.kernels import mixture

        mixture.fill_costs(self.levels, self.values, self.normals, first, batch)
