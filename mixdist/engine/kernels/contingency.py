"""Contingency tables between columns."""

import numpy as np

from mixdist.arrays import Bools, Floats, Ints
from mixdist.engine.kernels.compiling import kernel


@kernel
def count_pairs(
    codes: Ints, starts: Ints, members: Ints, weights: Floats, g: int, cells: Floats, out: Floats
) -> None:
    """Add to `out` (L, L) the contingency tables of group g's columns with it and later groups.

    `codes` and `starts` are as in `Fused`, and `members[line]` are a line's levels among all L, or
    -1. Pairs within the group are counted half each way, so that `out + out.T` is complete. `cells`
    is zeroed scratch for the table of two groups.
    """
    for h in range(g, len(codes)):
        width = starts[h + 1] - starts[h]
        stride = np.uint64(0 if h == g else width)
        for i in range(len(weights)):
            cells[stride * codes[g, i] + codes[h, i]] += weights[i]
        for a in range(1 if h == g else starts[g + 1] - starts[g]):
            for b in range(width):
                count = cells[a * width + b]
                if count:
                    cells[a * width + b] = 0
                    line = starts[g] + (b if h == g else a)
                    for m in range(members.shape[1]):
                        for n in range(members.shape[1]):
                            left, right = members[line, m], members[starts[h] + b, n]
                            if left >= 0 and right >= 0:
                                out[left, right] += count / 2 if h == g else count


@kernel
def net_concordance(
    joint: Floats, starts: Ints, signed: Bools, r: int, work: Floats, net: Floats
) -> None:
    """Set `net[r, s]` and `net[s, r]` for each column s with more levels, or as many and later.

    `counting.net_concordance` defines the value. Column r's levels in `joint` (L, L) begin at
    `starts[r]`. `work` (5, most levels) is scratch.
    """
    top, rows = starts[r], starts[r + 1] - starts[r]
    for s in range(len(signed)):
        left, width = starts[s], starts[s + 1] - starts[s]
        if width < rows or (width == rows and s <= r):
            continue
        total = 0.0
        if signed[r] and signed[s]:
            # Each cell gains by the count above and to its left, and loses by that to its right.
            above = 0.0
            for u in range(width):
                work[0, u] = 0
            for b in range(top, top + rows):
                before, whole = 0.0, above
                for u in range(width):
                    count = joint[b, left + u]
                    total += count * (before - (whole - before - work[0, u]))
                    before += work[0, u]
                    work[0, u] += count
                    above += count
        else:
            for a in range(rows):
                filled, work[0, a] = 0, 0
                for u in range(width):
                    if joint[top + a, left + u]:
                        work[0, a] += joint[top + a, left + u]
                        work[1, filled] = left + u
                        filled += 1
                for b in range(a):
                    # Where either row is 0 a determinant is one product, and those products
                    # add up to that of the rows' sums. Only shared columns need pairing.
                    shared, x_sum, y_sum = 0, 0.0, 0.0
                    for t in range(filled):
                        cell = np.int64(work[1, t])
                        x, y = joint[top + a, cell], joint[top + b, cell]
                        if y:
                            work[2, shared], work[3, shared], work[4, shared] = x, y, 0
                            for e in range(np.uint64(shared)):
                                work[4, e] += abs(x * work[3, e] - y * work[2, e])
                            shared, x_sum, y_sum = shared + 1, x_sum + x, y_sum + y
                    total += work[0, a] * work[0, b] - x_sum * y_sum
                    for t in range(shared):
                        total += work[4, t]
        net[r, s] = net[s, r] = abs(total)
