"""Online passes over the rows: each row moves in turn, and the clusters are updated at once."""

import numpy as np

from mixdist.arrays import Floats, Ints, blocks
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.workers import interruptible

_STEPS_AT_ONCE = 2**25


def move_by_entropy(partition: Partition, order: Ints) -> int:
    """Move each row, in `order` (n,), to where it adds least entropy. Returns how many moved."""
    from mixdist.engine.kernels import online

    rows, labels = partition.rows, partition.labels.copy()
    counts = np.vstack([partition.counts, partition.sizes])
    usable = np.maximum(counts, 1e-300)
    tables = (counts, np.log(usable), 1 / usable)
    scratch = np.empty_like(counts), np.empty(partition.k)
    for part in interruptible(blocks(len(order), _STEPS_AT_ONCE // (rows.width * partition.k))):
        visited = order[part]
        slots = np.ascontiguousarray(rows.codes.take(visited, axis=1).T) + rows.slots[:-1]
        online.by_entropy(slots, visited, partition.weights, labels, tables, *scratch)
    return partition.relabel(labels)


def move_by_similarity(
    rows: Rows,
    weights: Floats,
    labels: Ints,
    members: Partition,
    similarity: LevelTables,
    fallback: tuple[Floats, Floats],  # (n_slots, k) and (p_num, k)
    column_weights: Floats,  # (p, k)
    root: bool,
) -> Ints:
    """The labels (n,) after moving each row in turn to its most similar cluster.

    `members` partitions the rows whose label is not -1. Where a cluster has no observed value in a
    column, the `fallback` similarities and means are used. `root` is as in `SoftmaxCosts`.
    """
    from mixdist.engine.kernels import online

    labels, (sums, present) = labels.copy(), members.sums
    totals = np.vstack([similarity.times(members.counts), sums])
    counts = np.vstack([members.present, present, members.sizes])
    clusters = (totals, counts, np.vstack(fallback), np.ascontiguousarray(column_weights))
    cells, scratch = (rows.codes, rows.slots, rows.values), np.empty((2, members.k))
    for part in interruptible(blocks(len(rows), _STEPS_AT_ONCE // (rows.width * members.k))):
        span = (part.start, part.stop)
        online.by_similarity(cells, span, weights, labels, clusters, similarity.flat, root, scratch)
    return labels
