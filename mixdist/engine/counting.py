"""Contingency tables of every pair of columns, and the concordance computed from them."""

import math

import numpy as np

from mixdist.arrays import Bools, Floats, Ints, blocks, starts_of
from mixdist.engine.fusion import Fused, plan_groups
from mixdist.engine.rows import Rows
from mixdist.limits import require_memory
from mixdist.workers import Workers


def count_pairs(rows: Rows, weights: Floats, workers: Workers) -> Floats:
    """The weighted Burt matrix (L, L) of all two-way tables, where L is the sum of `n_levels`."""
    from mixdist.engine.kernels import contingency

    levels = int(rows.n_levels.sum())
    require_memory(
        3 * levels**2,
        f"Counting every pair of {levels:,} levels",
        'Group rare levels, use fewer columns, or use a measure such as "hamming" or "gower".',
    )
    # The table of two fused groups has up to limit^2 cells, which should be far fewer than rows.
    limit = min(math.isqrt(len(rows)) // 6, 200)
    fused = Fused.of(rows.codes, rows.radices, rows.slots, plan_groups(rows.radices, limit))
    is_level = np.ones(rows.slots[-1], dtype=bool)
    is_level[rows.slots[1:] - 1] = False
    level_of_slot = np.append(np.where(is_level, is_level.cumsum() - 1, -1), -1)
    members = level_of_slot[fused.members]
    widths = np.diff(fused.starts)
    joint = np.zeros((levels, levels))

    def count(group: int) -> None:
        cells = np.zeros(widths[group] * widths[group + 1 :].max(initial=1))
        contingency.count_pairs(fused.codes, fused.starts, members, weights, group, cells, joint)

    work = len(rows) * len(widths) ** 2 / 2
    workers.map(count, range(len(widths)), work=work, title="Counting pairs")
    # Each pair was counted on one side only. Strips spare a second array of the full size.
    for block in blocks(levels, 512):
        strip = joint[block, block.start :] + joint[block.start :, block].T
        joint[block, block.start :], joint[block.start :, block] = strip, strip.T
    return joint


def net_concordance(joint: Floats, n_levels: Ints, signed: Bools, workers: Workers) -> Floats:
    """For each two columns, the sum (p_cat, p_cat) of their table's absolute 2 by 2 determinants.

    `joint` is from `count_pairs`. Where both columns are `signed` (p_cat,), the result is the
    absolute value of the sum instead: concordant minus discordant pairs of rows.
    """
    from mixdist.engine.kernels import contingency

    starts = starts_of(n_levels)
    net = np.zeros((len(n_levels), len(n_levels)))

    def against_others(column: int) -> None:
        scratch = np.empty((5, n_levels.max()))
        contingency.net_concordance(joint, starts, signed, column, scratch, net)

    workers.map(against_others, range(len(n_levels)), work=joint.size * 5, title="Relating columns")
    return net
