"""The distance whose terms look at pairs of columns."""

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels import lanes
from mixdist.engine.kernels.compiling import kernel
from mixdist.engine.layout import LANES


@kernel
def fill_coupled(
    a: tuple[Floats, Floats],
    b: tuple[Floats, Floats],
    firsts: Ints,
    same: Floats,
    span: tuple[int, int],
    places: Ints,
    line: Floats,
    out: Floats,
) -> None:
    """Fill `out` as `fill_ratios` does. `span` is (width, diagonal), and `line` is scratch.

    Each side is (cell, chance) for every pair of columns: `a` with a line for each row, and `b`
    with a padded column for each. A cell is NaN for a gap. The pairs of column r begin at
    `firsts[r]`, with r against itself.
    """
    width, diagonal = span
    for i in range(len(places)):
        begin = i + diagonal if i + diagonal > 0 else 0
        for j in range(begin - begin % LANES, width, LANES):
            top, bottom = lanes.full(0.0), lanes.full(0.0)
            for r in range(len(same)):
                term = lanes.full(0.0)
                for pair in range(np.uint64(firsts[r]), np.uint64(firsts[r + 1])):
                    chances = lanes.full(a[1][i, pair]) + lanes.load(b[1], pair, j)
                    cell, cells = lanes.full(a[0][i, pair]), lanes.load(b[0], pair, j)
                    term = term + lanes.if_different(cell, cells, chances)
                level, levels = lanes.full(a[0][i, firsts[r]]), lanes.load(b[0], firsts[r], j)
                weight = lanes.if_different(level, levels, lanes.full(same[r]))
                weight = weight + lanes.if_equal(level, levels, lanes.full(1 - same[r]))
                top, bottom = top + weight * term, bottom + weight
            lanes.store(line, 0, j, top / bottom)
        at = np.uint64(places[i] + begin)
        for step in range(np.uint64(width - begin if width > begin else 0)):
            out[at + step] = line[0, np.uint64(begin) + step]
