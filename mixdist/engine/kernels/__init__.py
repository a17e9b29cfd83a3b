"""The compiled loops. Import each module inside the function that uses it: it imports numba.

Kernels take arrays, allocate nothing and check nothing, so their callers in the engine must get the
shapes right. They compile on first use and are then cached on disk. A `span` is the range from a
first index to a stop. Unsigned indices spare numba's test for negative ones.
"""

from mixdist.arrays import Floats, Ints

# `codes` (n_groups, n) and `starts` (n_groups + 1,) as in Fused, and `values` (p_num, n).
RowArrays = tuple[Ints, Ints, Floats]
# `table` (n_lines, k_pad), `base` (1 + p_num, k_pad), `centers` and `scales` (p_num, k_pad), and
# `squared`. `base[0]` includes all offsets, and `base[1 + q]` is that of numeric column q.
CostArrays = tuple[Floats, Floats, Floats, Floats, bool]
# `means`, `scales` and `offsets` (p_num, k_pad), `parents`, `slopes` and `noise` (p_num, m), and
# `caps` and column `weights` (p_num,), from a `Normals`.
NormalArrays = tuple[Floats, Floats, Floats, Ints, Floats, Floats, Floats, Floats]
