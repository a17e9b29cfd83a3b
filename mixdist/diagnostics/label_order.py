"""Label-order consistency: whether classes further apart in rank are further apart in distance."""

import itertools
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from mixdist.arrays import TIE, Floats

# For two classes: blocks of the distances between their rows, with the weights of each side.
Blocks = Callable[[int, int], Iterable[tuple[Floats, Floats, Floats]]]


def quadruples(blocks: Blocks, classes: int) -> pd.DataFrame:
    """For each pair of classes inside another: how many outer distances exceed the inner limit.

    The limit is the mean of the inner pair's distances plus their sample standard deviation.
    """
    pairs = list(itertools.combinations(range(classes), 2))
    sizes, limits = {}, {}
    for pair in pairs:
        sizes[pair], limits[pair] = _size_and_limit(blocks(*pair))

    lines = []
    for outer in pairs:
        inner = [(i, j) for i, j in pairs if outer[0] <= i and j <= outer[1] and (i, j) != outer]
        above = np.zeros(len(inner))
        for distances, left, right in blocks(*outer) if inner else []:
            above += [_total(distances > limits[pair], left, right) for pair in inner]
        lines += [(*outer, *pair, n, sizes[outer]) for pair, n in zip(inner, above, strict=True)]
    names = ["outer_low", "outer_high", "inner_low", "inner_high", "above", "pairs"]
    table = pd.DataFrame(lines, columns=names)
    excess = table["outer_high"] - table["outer_low"] - table["inner_high"] + table["inner_low"]
    return table.assign(range_gap=excess, loc=table["above"] / table["pairs"])


def _size_and_limit(blocks: Iterable[tuple[Floats, Floats, Floats]]) -> tuple[float, float]:
    size = total = squares = 0.0
    origin = None  # deviations from a typical distance do not cancel as raw squares would
    for distances, left, right in blocks:
        origin = float(distances.mean()) if origin is None else origin
        deviations = distances - origin
        size += left.sum() * right.sum()
        total += _total(deviations, left, right)
        squares += _total(deviations**2, left, right)
    variance = max(squares - total**2 / size, 0) / (size - 1) if size > 1 else 0
    return size, ((origin or 0) + total / size + np.sqrt(variance)) * (1 + TIE)


def _total(values: np.ndarray, left: Floats, right: Floats) -> float:
    return float(np.einsum("i,i", left, np.einsum("ij,j->i", values, right)))
