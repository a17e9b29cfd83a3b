"""Improve medoids by swapping, as FasterPAM does, with no need for the whole matrix."""

from dataclasses import dataclass

import numpy as np

from mixdist.arrays import Floats, Ints, blocks
from mixdist.engine.distance import Distance
from mixdist.engine.rows import Rows
from mixdist.limits import require_time
from mixdist.workers import Workers, interruptible

_BATCH = 1024  # candidates that are screened side by side between swaps
_CELLS_TO_KEEP = 2**22


@dataclass(frozen=True, eq=False)
class Swapped:
    """Medoids that no swap improves, unless the passes ran out first."""

    medoids: Ints
    objective: float
    passes: int
    converged: bool


class SwapSearch:
    """Any of the `candidates`, which are positions among the rows, may replace any medoid."""

    def __init__(
        self, distance: Distance, rows: Rows, weights: Floats, candidates: Ints, workers: Workers
    ) -> None:
        require_time(
            len(rows) * len(candidates) * distance.steps_per_pair(rows),
            f"Trying each of {len(candidates):,} rows as a medoid",
            "Lower max_rows.",
        )
        self.distance, self.rows, self.weights = distance, rows, weights
        self.candidates, self.workers = candidates, workers
        self._matrix: Floats | None = None

    def prepare(self) -> None:
        """Keep the whole matrix if it is small, for several starts to share."""
        if len(self.rows) ** 2 <= 8 * _CELLS_TO_KEEP:
            self._matrix = self._lines(np.arange(len(self.rows)))

    def improve(self, medoids: Ints, rng: np.random.Generator, max_passes: int) -> Swapped:
        """Go round the candidates until a whole round brings no swap."""
        from mixdist.engine.kernels import swaps

        medoids, size = medoids.astype(np.int64), len(self.rows)
        state = (
            medoids,
            self._lines(medoids),
            np.empty((2, size), dtype=np.int32),
            np.empty((2, size)),
        )
        swaps.rank_medoids(state, -1)
        scratch = np.empty((4, len(medoids)))
        order = rng.permutation(self.candidates)
        batches = [order[batch] for batch in blocks(len(order), _BATCH)]

        quiet = steps = 0
        while quiet < len(batches) and steps < max_passes * len(batches):
            (batch,) = interruptible([batches[steps % len(batches)]])
            if self._matrix is None:
                batch = self._promising(batch, state)
                lines, places = self._lines(batch), np.arange(len(batch))
            else:
                lines, places = self._matrix, batch
            made = swaps.swap_eagerly(lines, places, batch, self.weights, state, scratch)
            quiet, steps = 0 if made else quiet + 1, steps + 1
        loss = float(np.einsum("i,i", state[3][0], self.weights))
        return Swapped(medoids, loss, -(-steps // len(batches)), quiet >= len(batches))

    def _promising(self, batch: Ints, state: tuple[Ints, Floats, Ints, Floats]) -> Ints:
        """The candidates that would help as things stand, best first."""
        from mixdist.engine.kernels import swaps

        gains = np.empty(len(batch))

        def screen(strip: slice) -> None:
            distances = self.distance.block(self.rows, self.rows.take(batch[strip]))
            distances[batch[strip], np.arange(distances.shape[1])] *= self._copies(batch[strip])
            changes = np.zeros((len(state[0]) + 1, distances.shape[1]))
            swaps.add_changes(distances, self.weights, state, changes)
            gains[strip] = -changes[-1] - changes[:-1].min(axis=0)

        strips = blocks(len(batch), 128)
        self.workers.map(screen, strips, work=len(batch) * len(self.rows))
        order = np.argsort(-gains, stable=True)
        return batch[order[: np.count_nonzero(gains > 0)]]

    def _lines(self, chosen: Ints) -> Floats:
        """The distances from some rows to all."""
        if self._matrix is not None:
            return self._matrix[chosen]
        lines = self.distance.between(self.rows.take(chosen), self.rows, self.workers)
        lines[np.arange(len(chosen)), chosen] *= self._copies(chosen)
        return lines

    def _copies(self, chosen: Ints) -> Floats:
        """The share of a row's weight that is not the row itself, which is at 0."""
        return 1 - 1 / np.maximum(self.weights[chosen], 1)
