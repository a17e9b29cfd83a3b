"""Align values that are passed separately from a table, such as weights, with its rows."""

from typing import Any

import numpy as np
import pandas as pd

from mixdist.errors import MixdistError, counted
from mixdist.table.roles import find_column


def names_column(given: object) -> bool:
    """Whether `given` is meant as a column's name rather than as one value for each row."""
    return given is not None and (isinstance(given, tuple) or not pd.api.types.is_list_like(given))


def by_row(frame: pd.DataFrame, given: Any, argument: str) -> pd.Series:
    """One value for each row, from a column's name, a Series (by index) or an array."""
    if names_column(given):
        series: pd.Series = frame[find_column(frame, given, f"{argument}=")]
        return series
    return aligned(frame.index, given, argument)


def aligned(index: pd.Index, given: Any, argument: str) -> pd.Series:
    """One value for each label of `index`, from a Series (by index) or an array (by position)."""
    if not isinstance(given, pd.Series):
        shape = given.shape if hasattr(given, "shape") else np.array(given, dtype=object).shape
        if not shape:
            raise MixdistError(
                f"{argument} must be a column's name, a Series or an array, not "
                f"{type(given).__name__}."
            )
        if shape != (len(index),):
            raise MixdistError(
                f"{argument} has shape {shape}, but the table has "
                f"{counted(len(index), 'row')}. Give one value for each row."
            )
        return pd.Series(given, index=index)
    if given.index.equals(index):
        return given
    if not given.index.is_unique:
        raise MixdistError(
            f"{argument} cannot be aligned with the table: its index repeats labels and is not "
            f"the table's own. To match by position, pass {argument}.to_numpy()."
        )
    positions = given.index.get_indexer(index)
    if (positions < 0).any():
        raise MixdistError(
            f"{argument} has no value for row {index[positions < 0].tolist()[0]!r}. A Series is "
            f"aligned by index. To match by position, pass {argument}.to_numpy()."
        )
    return given.iloc[positions].set_axis(index)
