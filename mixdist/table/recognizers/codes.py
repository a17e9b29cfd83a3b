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

_HIGH_CODES = [
    66,
    77,
    88,
    777,
    888,
    7777,
    8888,
    *(10**n - m for n in range(2, 6) for m in range(1, 5)),
]
_CODES = np.array([*_HIGH_CODES, *(-code for code in _HIGH_CODES), -7, -8, -9])
_NEAR_CODES = (-2, -1, 8, 9)
_SUSPECTS = frozenset([*_CODES.tolist(), *_NEAR_CODES])
_WEIGHT_NAME = re.compile(
    r"(?i)((final|sampl(e|ing)|survey|person|design|p|hh)[\W_]?)?(weights?|wt|wgt|wght)[\W_]?\d?"
)


def is_missing_code(label: object) -> bool:
    """Whether a label is one of the numbers that codebooks use for missing values."""
    return str(label) in map(str, _SUSPECTS)


def stray_codes(values: Floats, freq: Floats | None, low: float, high: float) -> list[int]:
    """The codes for missing values: a 99 beside a short scale, or a -99 among positive numbers."""
    if _SUSPECTS.isdisjoint((low, high)):
        return []
    head, is_far_below = values[:_HEAD_ROWS], -low in _HIGH_CODES
    is_long = ((head > _HIGHEST_ANSWER) & ~np.isin(head, _CODES)).any() or not is_whole(values)
    if (is_long and not is_far_below) or np.sum(
        ~np.isnan(values) * (1 if freq is None else freq)
    ) < MIN_ROWS_TO_JUDGE:
        return []
    if not is_long and (found := _beside_short_scale(values, freq)):
        return found
    negative = np.unique(values[values < 0])
    are_codes = is_far_below and high >= 0 and np.isin(negative, _CODES).all()
    return [int(code) for code in negative] if are_codes else []


def _beside_short_scale(values: Floats, freq: Floats | None) -> list[int]:
    counts = pd.Series(1.0 if freq is None else freq, values).groupby(level=0).sum()
    distinct = counts.index.to_numpy()
    is_code = np.isin(distinct, _CODES)
    # Beside a short scale that is all in use, nearer numbers are codes too.
    run = distinct[~is_code & ~np.isin(distinct, _NEAR_CODES)]
    if len(run) > 1 and run[0] in (0, 1) and (np.diff(run) == 1).all():
        is_code |= np.isin(distinct, (-2, -1)) & (run[0] == 1 and len(run) > 3)
        has_nines = _SEVERAL <= counts.get(9, 0) <= counts.sum() / 3  # more would be a cluster
        is_code |= np.isin(distinct, (8, 9)) & (
            has_nines and run[-1] <= 5 and (len(run) > 3 or 8 not in counts)
        )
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
