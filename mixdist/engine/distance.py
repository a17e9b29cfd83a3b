"""Distances between rows, block by block, behind one interface for every measure."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints, blocks, to_single
from mixdist.engine.costs import Costs
from mixdist.engine.rows import Rows
from mixdist.limits import require_memory, require_time
from mixdist.stats.sample_sizes import MEAN_DISTANCE_ROWS
from mixdist.stats.sampling import pps_sample
from mixdist.workers import Workers, interruptible

STRIP = 256  # rows that are compared with all others at once
_CELLS_AT_ONCE = 2**20
_REMEDY = "Use fewer rows, or fit() and neighbors(), which need no such matrix."


class Distance(ABC):
    """A symmetric distance between rows: NaN where two rows share no column."""

    @property
    def skips_columns(self) -> bool:
        """Whether even two complete rows may have no column to be compared on."""
        return True

    @abstractmethod
    def fill(self, a: Rows, b: Rows, out: Floats, places: Ints, diagonal: int) -> None:
        """Set `out[places[i] + j]`, for each row i that has a place and j from `i + diagonal`."""

    def plain_sum(self, rows: Rows) -> "Distance | None":
        """This distance as a LookupDistance, if between these rows its bottom is constant."""
        return None

    def parts(self, a: Rows, b: Rows) -> Floats | None:
        """What each column adds between two single rows, in proportion, if that can be said."""
        return None

    def block(self, a: Rows, b: Rows) -> Floats:
        """The distance from each row of `a` to each of `b`, on the calling thread."""
        out = np.empty((len(a), len(b)))
        for strip in blocks(len(b), STRIP):
            places = np.arange(len(a)) * len(b) + strip.start
            self.fill(a, b.take(strip), out.reshape(-1), places, -len(a))
        return out

    def between(self, a: Rows, b: Rows, workers: Workers) -> Floats:
        """The distance from each row of `a` to each of `b`."""
        require_memory(len(a) * len(b), f"{len(a):,} by {len(b):,} distances", _REMEDY)
        if len(a) < STRIP < len(b):
            return np.ascontiguousarray(self.between(b, a, workers).T)
        work = self._work(len(a) * len(b), a)
        out = np.empty((len(a), len(b)))
        if out.size > 2**25:  # or the first strip alone would wait for every page of memory
            workers.map(
                lambda lines: out[lines, ::512].fill(0), blocks(len(a), STRIP), work=out.size
            )
        places = np.arange(len(a)) * len(b)
        workers.map(
            lambda strip: self.fill(
                a, b.take(strip), out.reshape(-1), places + strip.start, -len(a)
            ),
            blocks(len(b), STRIP),
            work=work,
            title="Distances",
        )
        return out

    def condensed(self, rows: Rows, workers: Workers) -> Floats:
        """The distance between each two rows, in the order of SciPy's `pdist`."""
        n = len(rows)
        require_memory(n * (n - 1) / 2, f"The distances between {n:,} rows", _REMEDY)
        work = self._work(n * (n - 1) // 2, rows)
        out = np.empty(n * (n - 1) // 2)
        line = np.arange(n)
        places = line * n - line * (line + 3) // 2 - 1
        workers.map(
            lambda strip: self.fill(
                rows, rows.take(strip), out, places[: strip.stop] + strip.start, 1 - strip.start
            ),
            blocks(n, STRIP),
            work=work,
            title="Distances",
        )
        return out

    def scan(
        self,
        a: Rows,
        b: Rows,
        read: Callable[[slice, Iterator[tuple[slice, Floats]]], None],
        workers: Workers,
    ) -> None:
        """For each strip of `a`, let `read` go through `b` by blocks that stay in cache.

        A block is some lines of `b`, and their distances to the strip.
        """
        work = self._work(len(a) * len(b), a)
        size = _CELLS_AT_ONCE // min(max(len(a), 8), STRIP)
        chunks = [(lines, b.take(lines)) for lines in blocks(len(b), size)]

        def read_strip(strip: slice) -> None:
            rows = a.take(strip)
            read(strip, ((lines, self.block(part, rows)) for lines, part in interruptible(chunks)))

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
        """The same, but with the mean over `rows` for two rows that share no column."""
        sample, weights = pps_sample(weights, MEAN_DISTANCE_ROWS, np.random.default_rng(0))
        return NeverNan(self, partial(self.mean, rows.take(sample), weights))


@dataclass(frozen=True, eq=False)
class NeverNan(Distance):
    """A distance with `fallback` for NaN. Most tables never need it, so it waits until one does."""

    distance: Distance
    find_fallback: Callable[[], float]

    @classmethod
    def given(cls, distance: Distance, fallback: float) -> "NeverNan":
        """With a fallback that is already known."""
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
            from mixdist.engine.kernels import pricing

            span = (len(places), len(b), diagonal)
            if pricing.replace_nan(span, places, np.nan, out):
                pricing.replace_nan(span, places, self.fallback, out)


@dataclass(frozen=True, eq=False)
class DistanceCosts(Costs):
    """The distance to each of k rows, perhaps `rounded` to single precision to settle ties."""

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
    """The distance to each cluster's nearest member. `members` are sorted by cluster."""

    distance: Distance
    members: Rows
    starts: Ints

    @property
    def k(self) -> int:
        return len(self.starts) - 1

    def matrix(self, rows: Rows) -> Floats:
        nearest = np.full((self.k, len(rows)), np.inf)
        labels = np.repeat(np.arange(self.k), np.diff(self.starts))

        def read(strip: slice, distances_by_block: Iterator[tuple[slice, Floats]]) -> None:
            for lines, distances in distances_by_block:
                clusters, firsts = np.unique(labels[lines], return_index=True)
                for j, part in zip(clusters, np.split(distances, firsts[1:]), strict=True):
                    np.minimum(nearest[j, strip], part.min(axis=0), out=nearest[j, strip])

        self.distance.scan(rows, self.members, read, Workers())
        return nearest.T

    def _blocks(self, rows: Rows) -> list[slice]:
        return blocks(len(rows), 4 * STRIP)
