"""Distances between rows, block by block, behind one interface for every measure."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from mixdist.arrays import Floats, Ints, blocks
from mixdist.engine.costs import Costs
from mixdist.engine.rows import Rows
from mixdist.engine.sampling import thin
from mixdist.limits import require_memory
from mixdist.workers import Workers

Outcome = TypeVar("Outcome")

STRIP = 256  # rows that are compared with all others at once
_CELLS_AT_ONCE = 2**21
_ROWS_FOR_MEAN = 2000
_REMEDY = "Use fewer rows, or fit() and neighbors(), which need no such matrix."


class Distance(ABC):
    """A symmetric distance between rows: NaN where two rows share no column."""

    @property
    def skips_columns(self) -> bool:
        """Whether even two complete rows may have no column to be compared on."""
        return True

    @abstractmethod
    def block(self, a: Rows, b: Rows) -> Floats:
        """The distance from each row of `a` to each of `b`, on the calling thread."""

    def fill(self, a: Rows, b: Rows, out: Floats, places: Ints, diagonal: int) -> None:
        """Set `out[places[i] + j]`, for each row i that has a place and j from `i + diagonal`."""
        for part in blocks(len(places), _CELLS_AT_ONCE // STRIP):
            lines = np.arange(part.start, part.stop)[:, None]
            wanted = np.arange(len(b)) >= lines + diagonal
            distances = self.block(a.take(part), b)
            out[(places[lines] + np.arange(len(b)))[wanted]] = distances[wanted]

    def between(self, a: Rows, b: Rows, workers: Workers) -> Floats:
        """The distance from each row of `a` to each of `b`."""
        require_memory(len(a) * len(b), f"{len(a):,} by {len(b):,} distances", _REMEDY)
        if len(a) < STRIP < len(b):
            return np.ascontiguousarray(self.between(b, a, workers).T)
        out = np.empty((len(a), len(b)))
        places = np.arange(len(a)) * len(b)
        workers.map(
            lambda strip: self.fill(
                a, b.take(strip), out.reshape(-1), places + strip.start, -len(a)
            ),
            blocks(len(b), STRIP),
            work=out.size * a.width / 8,
            title="Distances",
        )
        return out

    def condensed(self, rows: Rows, workers: Workers) -> Floats:
        """The distance between each two rows, in the order of SciPy's `pdist`."""
        n = len(rows)
        require_memory(n * (n - 1) / 2, f"The distances between {n:,} rows", _REMEDY)
        out = np.empty(n * (n - 1) // 2)
        line = np.arange(n)
        places = line * n - line * (line + 3) // 2 - 1
        workers.map(
            lambda strip: self.fill(
                rows, rows.take(strip), out, places[: strip.stop] + strip.start, 1 - strip.start
            ),
            blocks(n, STRIP)[::-1],
            work=out.size * rows.width / 8,
            title="Distances",
        )
        return out

    def scan(
        self, a: Rows, b: Rows, read: Callable[[slice, Floats], Outcome], workers: Workers
    ) -> list[Outcome]:
        """Call `read(strip, distances)` for strips of `a`, with all of `b` down the lines."""
        size = min(STRIP, max(4 * _CELLS_AT_ONCE // max(len(b), 1), 8))
        return workers.map(
            lambda strip: read(strip, self.block(b, a.take(strip))),
            blocks(len(a), size),
            work=len(a) * len(b) * a.width / 8,
            title="Comparing rows",
        )

    def mean(self, rows: Rows, weights: Floats) -> float:
        """The mean over pairs of rows that share a column, from a sample if they are many."""
        sample, weights = thin(weights, _ROWS_FOR_MEAN, np.random.default_rng(0))
        rows = rows.take(sample)
        distances = self.between(rows, rows, Workers())
        pairs = np.outer(weights, weights)
        np.fill_diagonal(pairs, np.maximum(weights * (weights - 1), 0))
        pairs[np.isnan(distances)] = 0
        return float((pairs * np.nan_to_num(distances)).sum() / pairs.sum()) if pairs.any() else 1.0


@dataclass(frozen=True, eq=False)
class DistanceCosts(Costs):
    """The distance to each of k rows, or `fallback` where there is no column in common."""

    distance: Distance
    centers: Rows
    fallback: float

    @property
    def k(self) -> int:
        return len(self.centers)

    def matrix(self, rows: Rows) -> Floats:
        distances = self.distance.block(rows, self.centers)
        distances[np.isnan(distances)] = self.fallback
        return distances
