"""The types of array that pass between layers, small helpers for them, and the rule for ties."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

IN_CACHE = 2**15  # the length of a block whose temporary arrays stay in the processor's cache
_FEW_EDGES = 64  # up to this many, `edges_below` counts instead of searching; only speed differs

# Costs this close, relatively, are tied, so that the order of a sum cannot decide between them.
TIE = 1e-12


def argmin(values: Floats) -> Ints:
    """The position of the least value along the last axis. Of values within TIE, the first wins."""
    least = values.min(axis=-1, keepdims=True)
    return np.asarray((values <= least + TIE * np.abs(least)).argmax(axis=-1))


def divide(numerator: Floats, denominator: Floats | float) -> Floats:
    """The quotient, or 0 where the denominator is 0."""
    return np.asarray(numerator / np.where(denominator == 0, np.inf, denominator))


def starts_of(lengths: Ints | list[int]) -> Ints:
    """The offsets (m + 1,) of m consecutive segments of these lengths. The last is their total."""
    starts = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def blocks(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length`."""
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def edges_below(edges: Floats, values: Floats) -> Ints:
    """How many of the ascending `edges` lie below each of `values` (n,). Arbitrary for NaN."""
    if len(edges) > _FEW_EDGES:
        return np.searchsorted(edges, values)
    # Counting has none of the branches that a search mispredicts.
    return np.asarray((values > edges[:, None]).view(np.uint8).sum(axis=0, dtype=np.uint8))


def members_of(labels: Ints, k: int) -> list[Ints]:
    """The positions in `labels` (n,) of each of the k clusters' rows. The label k is no cluster."""
    ends = np.bincount(labels, minlength=k + 1).cumsum()
    return [*np.split(labels.argsort(stable=True), ends[:k])[:k]]


def to_single(values: Floats) -> Floats:
    """Values rounded to single precision, to hide differences due to the order of summation."""
    fractions, exponents = np.frexp(values)  # single precision's range would be too narrow
    return np.asarray(np.ldexp(fractions.astype(np.float32).astype(np.float64), exponents))
