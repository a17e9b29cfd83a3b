"""Merge many small clusters into few, by likelihood."""

import numpy as np

from mixdist.arrays import Floats, Ints, divide
from mixdist.engine.expectation import SufficientStatistics
from mixdist.engine.partition import Partition
from mixdist.stats.entropy import x_log_x


def merged_labels(partition: Partition, k: int) -> Ints:
    """Join, again and again, the two clusters that a latent class model would miss least.

    k-means halves a large cluster sooner than find a small one. From more clusters, this undoes it.
    """
    tally, rows = SufficientStatistics.of(partition), partition.rows
    # The log-likelihood of levels and sizes is a signed sum of x ln x over these counts.
    counts = np.vstack([tally.counts, tally.sizes, partition.present])
    signs = np.append(np.ones(rows.slots[-1] + 1), -np.ones(len(rows.codes)))
    moments, group = tally.moments.copy(), np.arange(partition.k)

    def changes(j: int) -> Floats:
        present, sums, squares = moments
        means = divide(sums, present)
        within = np.maximum((squares - means * sums).sum(axis=1, keepdims=True), 1e-12)
        harmonic = divide(present[:, [j]] * present, present[:, [j]] + present)
        added = harmonic * (means[:, [j]] - means) ** 2
        numeric = (present.sum(axis=1, keepdims=True) / 2 * np.log1p(added / within)).sum(axis=0)
        alone = signs @ x_log_x(counts)
        change = signs @ x_log_x(counts[:, [j]] + counts) - alone[j] - alone - numeric
        return np.where((group == np.arange(len(group))) & (group != j), change, -np.inf)

    gains = np.array([changes(j) for j in range(partition.k)])
    for _ in range(partition.k - k):
        a, b = np.unravel_index(gains.argmax(), gains.shape)
        counts[:, a] += counts[:, b]
        moments[:, :, a] += moments[:, :, b]
        counts[:, b], moments[:, :, b], group[group == b] = 0, 0, a
        gains[b] = gains[:, b] = -np.inf
        gains[a] = gains[:, a] = changes(int(a))
    return np.unique(group, return_inverse=True)[1][partition.labels]
