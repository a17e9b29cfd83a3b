"""Recognize numbers that are not measurements: codes for missing values, and sampling weights."""

import re

import numpy as np
import pandas as pd

from mixdist.arrays import IN_CACHE, Floats, blocks
from mixdist.limits import MIN_ROWS_TO_JUDGE
from mixdist.table.schema import Column

_HEAD_ROWS = 256  # read first, which settles most columns without a pass over all their rows
_HIGHEST_ANSWER = 10  # rating scales end here at the latest
_MANY_WEIGHTS = 10  # distinct values; fewer are classes, such as those of a boxer's weight
_SEVERAL = 3  # rows with a 9. One or two may be the tail of a count

_HIGH_CODES = (
    66,
    77,
    88,
    96,
    97,
    98,
    99,
    777,
    888,
    996,
    997,
    998,
    999,
    7777,
    8888,
    9998,
    9999,
    99999,
)
_CODES = np.array([*_HIGH_CODES, *(-code for code in _HIGH_CODES), -7, -8, -9])
_SUSPECTS = frozenset([*_CODES.tolist(), -2, -1, 9])
_WEIGHT_NAME = re.compile(
    r"(?i)((final|sampl(e|ing)|survey|person|design|p|hh)[\W_]?)?(weights?|wt|wgt|wght)[\W_]?\d?"
)


def stray_codes(values: Floats, freq: Floats | None, low: float, high: float) -> list[int]:
    """The codes for missing values, such as 99, among answers on a short scale from 0 or 1."""
    if _SUSPECTS.isdisjoint((low, high)):
        return []
    head = values[:_HEAD_ROWS]
    if ((head > _HIGHEST_ANSWER) & ~np.isin(head, _CODES)).any() or not is_whole(values):
        return []
    counts = pd.Series(1.0 if freq is None else freq, values).groupby(level=0).sum()
    if counts.sum() < MIN_ROWS_TO_JUDGE:
        return []
    distinct = counts.index.to_numpy()
    is_code = np.isin(distinct, _CODES)
    # Beside a scale of 1 to 5 that is all in use, nearer numbers are codes too.
    is_near = np.isin(distinct, (-2, -1, 8, 9))
    if distinct[~is_code & ~is_near].tolist() in ([1, 2, 3, 4], [1, 2, 3, 4, 5]):
        is_code |= is_near & ((distinct < 0) | (counts.get(9, 0) >= _SEVERAL))
    answers = distinct[~is_code]
    is_scale = len(answers) > 1 and answers[0] >= 0 and answers[-1] <= _HIGHEST_ANSWER
    return [int(code) for code in distinct[is_code]] if is_scale else []


def is_whole(values: Floats) -> bool:
    """Whether all the values that are observed are whole numbers."""
    parts = (slice(_HEAD_ROWS), *blocks(len(values), IN_CACHE))
    return not any((values[rows] > np.floor(values[rows])).any() for rows in parts)


def may_be_weights(column: Column, values: Floats) -> bool:
    """Whether a numeric column has the name of sampling weights, and many positive values."""
    if not (_WEIGHT_NAME.fullmatch(str(column.name).strip()) and column.low > 0):
        return False
    return any(pd.Series(part).nunique() > _MANY_WEIGHTS for part in (values[:_HEAD_ROWS], values))
