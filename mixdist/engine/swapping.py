"""The swap phase of FasterPAM, with no need for the whole distance matrix."""

from dataclasses import dataclass

import numpy as np

from mixdist.arrays import Floats, Ints, blocks
from mixdist.engine.distance import Distance
from mixdist.engine.rows import Rows
from mixdist.limits import require_time
from mixdist.workers import Workers, interruptible

_BATCH = 1024  # candidates screened together: more keep threads busier, but their gains go stale
_CELLS_TO_KEEP = 2**25  # the largest distance matrix that is kept: 256 MB


@dataclass(frozen=True, eq=False)
class SwapResult:
    """The outcome of a swap search: `medoids` (k,) that, if `converged`, no swap improves."""

    medoids: Ints
    objective: float
    passes: int
    converged: bool


class SwapSearch:
    """A search for medoids by swaps. `candidates` are the positions of the rows that may serve."""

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
        if len(self.rows) ** 2 <= _CELLS_TO_KEEP:
            self._matrix = self._distances(np.arange(len(self.rows)))

    def improve(self, medoids: Ints, rng: np.random.Generator, max_passes: int) -> SwapResult:
        """Swap from `medoids` (k,) until a whole pass over the candidates brings no swap."""
        from mixdist.engine.kernels import swaps

        medoids, shape = medoids.astype(np.int64), (2, len(self.rows))
        ranks, nearest = np.empty(shape, dtype=np.int32), np.empty(shape)
        state = (medoids, self._distances(medoids), ranks, nearest)
        swaps.rank_medoids(state, -1)
        scratch = np.empty((4, len(medoids)))
        order = rng.permutation(self.candidates)
        batches = [order[batch] for batch in blocks(len(order), _BATCH)]

        quiet = steps = 0
        while quiet < len(batches) and steps < max_passes * len(batches):
            (batch,) = interruptible([batches[steps % len(batches)]])
            if self._matrix is None:
                batch = self._promising(batch, state)
                matrix, places = self._distances(batch), np.arange(len(batch))
            else:
                matrix, places = self._matrix, batch
            made = swaps.swap_eagerly(matrix, places, batch, self.weights, state, scratch)
            quiet, steps = 0 if made else quiet + 1, steps + 1
        loss = float(np.einsum("i,i", nearest[0], self.weights))
        return SwapResult(medoids, loss, -(-steps // len(batches)), quiet >= len(batches))

    def _promising(self, batch: Ints, state: tuple[Ints, Floats, Ints, Floats]) -> Ints:
        """The candidates of `batch` whose best swap would lower the objective, best first."""
        from mixdist.engine.kernels import swaps

        gains = np.empty(len(batch))

        def screen(strip: slice) -> None:
            distances = self.distance.block(self.rows, self.rows.take(batch[strip]))
            distances[batch[strip], np.arange(distances.shape[1])] *= self._others(batch[strip])
            changes = np.zeros((len(state[0]) + 1, distances.shape[1]))
            swaps.add_changes(distances, self.weights, state, changes)
            gains[strip] = -changes[-1] - changes[:-1].min(axis=0)

        strips = blocks(len(batch), 128)
        self.workers.map(screen, strips, work=len(batch) * len(self.rows))
        order = np.argsort(-gains, stable=True)
        return batch[order[: np.count_nonzero(gains > 0)]]

    def _distances(self, chosen: Ints) -> Floats:
        """The distances (len(chosen), n) from the chosen rows to all."""
        if self._matrix is not None:
            return self._matrix[chosen]
        matrix = self.distance.between(self.rows.take(chosen), self.rows, self.workers)
        matrix[np.arange(len(chosen)), chosen] *= self._others(chosen)
        return matrix

    def _others(self, chosen: Ints) -> Floats:
        """The proportion of each row's weight that is its duplicates, and not the row itself.

        Some measures put identical rows at a positive distance, but a medoid is at 0 from itself.
        """
        return 1 - 1 / np.maximum(self.weights[chosen], 1)
