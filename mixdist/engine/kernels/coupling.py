"""The kernel of `CoupledDistance`, whose terms depend on pairs of columns."""

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels import lanes
from mixdist.engine.kernels.compiling import kernel
from mixdist.engine.layout import LANES


@kernel
def fill_coupled(
    a: tuple[Floats, Floats],  # each (n, n_pairs)
    b: tuple[Floats, Floats],  # each (n_pairs, m_pad)
    firsts: Ints,  # (p + 1,)
    p_match: Floats,  # (p,)
    extent: tuple[int, int],
    places: Ints,  # (n,)
    scratch: Floats,  # (1, m_pad)
    out: Floats,
) -> None:
    """Fill `out` as `Distance.fill` describes. `extent` is (m, diagonal).

    `a` and `b` each hold the cell, NaN if missing, and its probability, for every pair of columns.
    """
    width, diagonal = extent
    for i in range(len(places)):
        begin = i + diagonal if i + diagonal > 0 else 0
        for j in range(begin - begin % LANES, width, LANES):
            top, bottom = lanes.full(0.0), lanes.full(0.0)
            for r in range(len(p_match)):
                term = lanes.full(0.0)
                for pair in range(np.uint64(firsts[r]), np.uint64(firsts[r + 1])):
                    both = lanes.full(a[1][i, pair]) + lanes.load(b[1], pair, j)
                    cell, cells = lanes.full(a[0][i, pair]), lanes.load(b[0], pair, j)
                    term = term + lanes.if_different(cell, cells, both)
                level, levels = lanes.full(a[0][i, firsts[r]]), lanes.load(b[0], firsts[r], j)
                weight = lanes.if_different(level, levels, lanes.full(p_match[r]))
                weight = weight + lanes.if_equal(level, levels, lanes.full(1 - p_match[r]))
                top, bottom = top + weight * term, bottom + weight
            lanes.store(scratch, 0, j, top / bottom)
        at = np.uint64(places[i] + begin)
        for step in range(np.uint64(width - begin if width > begin else 0)):
            out[at + step] = scratch[0, np.uint64(begin) + step]
