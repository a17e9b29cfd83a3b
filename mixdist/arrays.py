"""The types of array that pass between layers, small helpers for them, and the rule for ties."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

IN_CACHE = 2**15  # the length of a block whose temporary arrays stay in the processor's cache
_FEW_EDGES = 64

# Costs this close, relatively, are tied, so that the order of a sum cannot decide between them.
TIE = 1e-12


def argmin(values: Floats) -> Ints:
    """The position of the least value along the last axis. Of values within TIE, the first wins."""
    least = values.min(axis=-1, keepdims=True)
    return np.asarray((values <= least + TIE * np.abs(least)).argmax(axis=-1))


def divide(top: Floats, bottom: Floats | float) -> Floats:
    """The quotient, or 0 where the bottom is 0."""
    return np.asarray(top / np.where(bottom == 0, np.inf, bottom))


def starts_of(sizes: Ints | list[int]) -> Ints:
    """Where each of several runs starts when they lie end to end, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, dtype=np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def blocks(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length`."""
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def edges_below(edges: Floats, values: Floats) -> Ints:
    """How many rising edges lie below each value of a block. That of NaN is arbitrary."""
    if len(edges) > _FEW_EDGES:
        return np.searchsorted(edges, values)
    # Counting has none of the branches that a search mispredicts.
    return np.asarray((values > edges[:, None]).view(np.uint8).sum(axis=0, dtype=np.uint8))


def members_of(labels: Ints, k: int) -> list[Ints]:
    """The positions that have each label from 0 to k - 1. A label of k is no cluster."""
    ends = np.bincount(labels, minlength=k + 1).cumsum()
    return [*np.split(labels.argsort(stable=True), ends[:k])[:k]]


def to_single(values: Floats) -> Floats:
    """Values rounded to single precision, so that equal sums in another order stay equal."""
    fractions, exponents = np.frexp(values)  # single precision's range would be too narrow
    return np.asarray(np.ldexp(fractions.astype(np.float32).astype(np.float64), exponents))
