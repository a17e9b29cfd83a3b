"""The shape in memory that kernels expect of any table with a column for each cluster."""

import numpy as np

from mixdist.arrays import Floats

LANES = 8  # floats that a kernel adds at once; also one cache line


def padded_width(width: int) -> int:
    """`width`, rounded up to whole lanes."""
    return -(-width // LANES) * LANES


def aligned_zeros(rows: int, width: int) -> Floats:
    """Zeros, padded to whole lanes, such that no load straddles two cache lines."""
    width = padded_width(width)
    spare = np.zeros(rows * width + LANES)
    skip = -spare.__array_interface__["data"][0] // 8 % LANES
    return spare[skip : skip + rows * width].reshape(rows, width)


def padded(table: Floats, fill: float = 0.0) -> Floats:
    """A copy of `table` whose rows are whole lanes."""
    rows, width = table.shape
    wide = np.empty((rows, padded_width(width)))
    wide[:, :width] = table
    wide[:, width:] = fill
    return wide
