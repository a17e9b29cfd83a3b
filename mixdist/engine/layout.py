"""Memory layouts that kernels expect: tables padded to whole SIMD vectors, and condensed pairs."""

import numpy as np

from mixdist.arrays import Floats, Ints

LANES = 8  # floats that a kernel adds at once; also one cache line


def padded_width(width: int) -> int:
    """`width`, rounded up to a multiple of LANES."""
    return -(-width // LANES) * LANES


def aligned_zeros(rows: int, width: int) -> Floats:
    """Zeros (rows, padded width), aligned so that no load straddles two cache lines."""
    width = padded_width(width)
    spare = np.zeros(rows * width + LANES)
    skip = -spare.__array_interface__["data"][0] // 8 % LANES
    return spare[skip : skip + rows * width].reshape(rows, width)


def padded(table: Floats) -> Floats:
    """A copy (rows, padded width) of `table` (rows, width), with zeros as padding."""
    rows, width = table.shape
    wide = np.empty((rows, padded_width(width)))
    wide[:, :width] = table
    wide[:, width:] = 0
    return wide


def condensed_places(n: int) -> Ints:
    """Offsets (n,) such that the pair i < j is at `places[i] + j` in SciPy's condensed order."""
    i = np.arange(n)
    return i * n - i * (i + 3) // 2 - 1
