"""Distances between rows, block by block, behind one interface for every measure."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints, blocks, to_single
from mixdist.engine.costs import Costs
from mixdist.engine.layout import condensed_places
from mixdist.engine.rows import Rows
from mixdist.limits import require_memory, require_time
from mixdist.stats.sample_sizes import MEAN_DISTANCE_ROWS
from mixdist.stats.sampling import pps_sample
from mixdist.workers import Workers, interruptible

STRIP = 256  # the rows of a *strip*, which are compared with all others at once
_CELLS_AT_ONCE = 2**20
_REMEDY = "Use fewer rows, or fit() and neighbors(), which need no such matrix."

# Some rows of a scanned set, and their distances (rows, strip) to one strip of the other set.
Blocks = Iterator[tuple[slice, Floats]]


class Distance(ABC):
    """A symmetric distance between encoded rows. It is NaN if they share no observed column.

    A subclass defines `fill`. Matrices, condensed vectors and blockwise scans are built on it.
    """

    @property
    def skips_columns(self) -> bool:
        """Whether even two complete rows may have no column to be compared on."""
        return True

    @abstractmethod
    def fill(self, a: Rows, b: Rows, out: Floats, places: Ints, diagonal: int) -> None:
        """Set `out[places[i] + j]` to the distance between `a[i]` and `b[j]`. `out` is flat.

        i runs over `places`, and j from `i + diagonal`, or from 0 if that is negative.
        """

    def plain_sum(self, rows: Rows) -> "Distance | None":
        """This distance as a LookupDistance if it is a *plain sum* on `rows`, or else None.

        A plain sum has the same denominator for all pairs of rows, so it adds up by column.
        """
        return None

    def parts(self, a: Rows, b: Rows) -> Floats | None:
        """Values (p,) proportional to each column's term between two single rows, or None."""
        return None

    def block(self, a: Rows, b: Rows) -> Floats:
        """The distances (len(a), len(b)), computed on the calling thread without limit checks."""
        out = np.empty((len(a), len(b)))
        for strip in blocks(len(b), STRIP):
            places = np.arange(len(a)) * len(b) + strip.start
            self.fill(a, b.take(strip), out.reshape(-1), places, -len(a))
        return out

    def between(self, a: Rows, b: Rows, workers: Workers) -> Floats:
        """The distances (len(a), len(b)), computed by `workers`."""
        require_memory(len(a) * len(b), f"{len(a):,} by {len(b):,} distances", _REMEDY)
        if len(a) < STRIP < len(b):
            return np.ascontiguousarray(self.between(b, a, workers).T)
        work = self._work(len(a) * len(b), a)
        out = np.empty((len(a), len(b)))
        if out.size > 2**25:  # or the first strip alone would wait for every page of memory
            strips = blocks(len(a), STRIP)
            workers.map(lambda strip: out[strip, ::512].fill(0), strips, work=out.size)
        places = np.arange(len(a)) * len(b)

        def fill(strip: slice) -> None:
            self.fill(a, b.take(strip), out.reshape(-1), places + strip.start, -len(a))

        workers.map(fill, blocks(len(b), STRIP), work=work, title="Distances")
        return out

    def condensed(self, rows: Rows, workers: Workers) -> Floats:
        """The distances (n (n - 1) / 2,) between all rows, in the order of SciPy's `pdist`."""
        n = len(rows)
        require_memory(n * (n - 1) / 2, f"The distances between {n:,} rows", _REMEDY)
        work = self._work(n * (n - 1) // 2, rows)
        out = np.empty(n * (n - 1) // 2)
        places = condensed_places(n)

        def fill(strip: slice) -> None:
            own = places[: strip.stop] + strip.start
            self.fill(rows, rows.take(strip), out, own, 1 - strip.start)

        workers.map(fill, blocks(n, STRIP), work=work, title="Distances")
        return out

    def scan(
        self, a: Rows, b: Rows, read: Callable[[slice, Blocks], None], workers: Workers
    ) -> None:
        """Call `read` for each strip of `a`, with its distances to `b` in cache-sized blocks."""
        work = self._work(len(a) * len(b), a)
        size = _CELLS_AT_ONCE // min(max(len(a), 8), STRIP)
        chunks = [(block, b.take(block)) for block in blocks(len(b), size)]

        def read_strip(strip: slice) -> None:
            rows = a.take(strip)
            read(strip, ((block, self.block(part, rows)) for block, part in interruptible(chunks)))

        workers.map(read_strip, blocks(len(a), STRIP), work=work, title="Comparing rows")

    def mean(self, rows: Rows, weights: Floats) -> float:
        """The mean over pairs of rows that share a column, from a sample if they are many."""
        sample, weights = pps_sample(weights, MEAN_DISTANCE_ROWS, np.random.default_rng(0))
        rows = rows.take(sample)
        distances = self.between(rows, rows, Workers())
        pairs = np.outer(weights, weights)
        np.fill_diagonal(pairs, np.maximum(weights * (weights - 1), 0))
        pairs[np.isnan(distances)] = 0
        return float((pairs * np.nan_to_num(distances)).sum() / pairs.sum()) if pairs.any() else 1.0

    def steps_per_pair(self, rows: Rows) -> float:
        """Roughly what one distance costs, in simple steps."""
        return 1 + rows.width / 8

    def _work(self, pairs: int, rows: Rows) -> float:
        work = pairs * self.steps_per_pair(rows)
        require_time(work, f"Comparing {pairs:,} pairs of rows", "Use a sample of the rows.")
        return work

    def never_nan(self, rows: Rows, weights: Floats) -> "Distance":
        """This distance, with its mean over `rows` in place of NaN."""
        sample, weights = pps_sample(weights, MEAN_DISTANCE_ROWS, np.random.default_rng(0))
        return NeverNan(self, partial(self.mean, rows.take(sample), weights))


@dataclass(frozen=True, eq=False)
class NeverNan(Distance):
    """A distance that gives `fallback` in place of NaN, for two rows that share no column.

    The fallback is computed on first use, since most tables never need it.
    """

    distance: Distance
    find_fallback: Callable[[], float]

    @classmethod
    def given(cls, distance: Distance, fallback: float) -> "NeverNan":
        """A NeverNan whose fallback is already known."""
        return cls(distance, partial(float, fallback))

    def __reduce__(self) -> tuple[Any, ...]:
        return NeverNan.given, (self.distance, self.fallback)  # without the rows behind it

    @cached_property
    def fallback(self) -> float:
        """The distance between two rows that share no column."""
        return self.find_fallback()

    def steps_per_pair(self, rows: Rows) -> float:
        return self.distance.steps_per_pair(rows)

    def plain_sum(self, rows: Rows) -> Distance | None:
        return self.distance.plain_sum(rows)

    def fill(self, a: Rows, b: Rows, out: Floats, places: Ints, diagonal: int) -> None:
        self.distance.fill(a, b, out, places, diagonal)
        if self.distance.skips_columns or (a.has_missing | b.has_missing).all():
            from mixdist.engine.kernels import lookups

            if lookups.replace_nan((len(b), diagonal), places, np.nan, out):  # this only counts
                lookups.replace_nan((len(b), diagonal), places, self.fallback, out)


@dataclass(frozen=True, eq=False)
class DistanceCosts(Costs):
    """Costs that are the distances to k `centers`.

    If `rounded`, they are rounded to single precision, so that rounding error cannot break a tie.
    """

    distance: Distance
    centers: Rows
    rounded: bool = False

    @property
    def k(self) -> int:
        return len(self.centers)

    def matrix(self, rows: Rows) -> Floats:
        distances = self.distance.block(rows, self.centers)
        return to_single(distances) if self.rounded else distances


@dataclass(frozen=True, eq=False)
class MemberCosts(Costs):
    """Costs that are the distances to each cluster's nearest member."""

    distance: Distance
    members: Rows  # sorted by cluster
    starts: Ints  # (k + 1,): each cluster's first member, then their number

    @property
    def k(self) -> int:
        return len(self.starts) - 1

    def matrix(self, rows: Rows) -> Floats:
        nearest = np.full((self.k, len(rows)), np.inf)
        labels = np.repeat(np.arange(self.k), np.diff(self.starts))

        def read(strip: slice, by_block: Blocks) -> None:
            for block, distances in by_block:
                clusters, firsts = np.unique(labels[block], return_index=True)
                for j, part in zip(clusters, np.split(distances, firsts[1:]), strict=True):
                    np.minimum(nearest[j, strip], part.min(axis=0), out=nearest[j, strip])

        self.distance.scan(rows, self.members, read, Workers())
        return nearest.T

    def _blocks(self, rows: Rows) -> list[slice]:
        return blocks(len(rows), 4 * STRIP)
