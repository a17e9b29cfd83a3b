"""Keep the columns that hold weights or known classes out of the clustering."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mixdist.table.dtypes import plain_series
from mixdist.table.labels import read_labels
from mixdist.table.roles import find_column, has_column, require_unique
from mixdist.table.table import Table
from mixdist.table.weights import aligned, names_column

_GLANCE = 64  # rows that tell most columns apart


def set_aside(frame: pd.DataFrame, beside: Mapping[str, Any]) -> dict[Hashable, str]:
    """The columns that the arguments in `beside` stand for, each with its argument."""
    names = {}
    for argument, given in beside.items():
        if names_column(given):
            names[find_column(frame, given, f"{argument}=")] = argument
        elif isinstance(given, pd.Series) and has_column(frame, given.name):
            require_unique(frame, [given.name])
            own, values = frame[given.name], aligned(frame.index, given, argument)
            if own.equals(values) or (_relabels if argument == "truth" else _rescales)(own, values):
                names[given.name] = argument
    return names


def leak_notes(table: Table, beside: Mapping[str, Any]) -> list[str]:
    """A note for each column that took part although an array of its values was given too."""
    notes = []
    for argument, given in beside.items():
        if names_column(given):
            continue
        assert table.frame is not None
        values = table.beside(given, argument)
        top, start = table.positions[:_GLANCE], _texts(values.iloc[:_GLANCE])
        for name in (column.name for column in table.schema.used):
            own = table.frame[name]
            if _texts(own.iloc[top]) == start and _relabels(table.taking_part(own), values):
                notes.append(
                    f"Column {name!r} took part, although it has the values given as {argument}. "
                    f"To keep it out, pass {argument}={name!r}."
                )
    return notes


def _texts(series: pd.Series) -> list[str]:
    return list(map(str, series.tolist()))


def _relabels(own: pd.Series, given: pd.Series) -> bool:
    """Whether both group the rows alike, as after `astype` or `map`."""
    one, other = (read_labels(plain_series(each, own.name)).codes for each in (own, given))
    return np.array_equal(pd.factorize(one)[0], pd.factorize(other)[0])


def _rescales(own: pd.Series, given: pd.Series) -> bool:
    """Whether one is a multiple of the other, as after dividing by the sum."""
    if own.dtype.kind not in "biuf" or given.dtype.kind not in "biuf":
        return False
    x, y = (each.to_numpy(float, na_value=0) for each in (own, given))
    with np.errstate(all="ignore"):
        return np.allclose(x / x.max(), y / y.max(), rtol=1e-6, atol=0)
