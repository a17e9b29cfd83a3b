"""Auxiliary columns, which are not clustered: weights, known classes and supplementary columns."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.errors import MixdistError
from mixdist.table.alignment import aligned, names_column
from mixdist.table.drafting import read_in_memory
from mixdist.table.dtypes import plain_series
from mixdist.table.frames import is_dask
from mixdist.table.labels import read_factor
from mixdist.table.roles import as_names, find_column, has_column, require_unique
from mixdist.table.schema import Column, input_names
from mixdist.table.table import Table
from mixdist.table.variable_labels import with_label
from mixdist.workers import Workers

_HEAD_ROWS = 64  # rows compared first, which rules out most columns cheaply


def auxiliary_columns(frame: pd.DataFrame, auxiliary: Mapping[str, Any]) -> dict[Hashable, str]:
    """The columns that hold weights or known classes, each with the keyword that gave it."""
    names = {}
    for argument, given in auxiliary.items():
        if names_column(given):
            names[find_column(frame, given, f"{argument}=")] = argument
        elif isinstance(given, pd.Series) and has_column(frame, given.name):
            require_unique(frame, [given.name])
            own, values = frame[given.name], aligned(frame.index, given, argument)
            matches = _same_partition if argument == "truth" else _proportional
            if own.equals(values) or matches(own, values):
                names[given.name] = argument
    return names


def leak_notes(table: Table, auxiliary: Mapping[str, Any]) -> list[str]:
    """A note for each clustered column that equals an array given as weights or known classes."""
    notes = []
    for argument, given in auxiliary.items():
        if names_column(given):
            continue
        assert table.frame is not None
        values = table.auxiliary(given, argument)
        head_rows, head = table.positions[:_HEAD_ROWS], _texts(values.iloc[:_HEAD_ROWS])
        for name in (column.name for column in table.schema.used if not column.source):
            own = table.frame[name]
            same_head = _texts(own.iloc[head_rows]) == head
            if same_head and _same_partition(table.taking_part(own), values):
                notes.append(
                    f"Column {name!r} took part, although it has the values given as {argument}. "
                    f"To keep it out, pass {argument}={name!r}."
                )
    return notes


def read_supplementary(table: Table, given: Any) -> dict[Column, NDArray[Any]]:
    """Each given column that was not clustered, with its cells (n,) in the rows that take part."""
    assert table.frame is not None
    columns = _given_columns(table.frame, given)
    named = not hasattr(given, "columns")  # identifiers are left out only of a whole DataFrame
    clustered = set(input_names(table.schema.used))
    own = {name: table.taking_part(each) for name, each in columns.items() if name not in clustered}
    roles = [table.role(name, named=named) for name in own]
    drafts = read_in_memory(own, roles, table.weights.freq, "skip", Workers()) if own else []
    return {with_label(d.column, table.variable_labels): d.cells for d in drafts if not d.left_out}


def _given_columns(frame: pd.DataFrame, given: Any) -> dict[Hashable, pd.Series]:
    """Each supplementary column, with one value for each row of the frame."""
    if is_dask(given) or hasattr(given, "collect"):
        raise MixdistError("supplementary is lazy, and the table is in memory. Compute it first.")
    has_index = not hasattr(given, "to_pandas")  # Polars and Arrow have none
    given = given if has_index else given.to_pandas()
    if isinstance(given, pd.DataFrame):
        require_unique(given, given.columns)
    elif isinstance(given, pd.Series | np.ndarray | pd.api.extensions.ExtensionArray):
        name = getattr(given, "name", None)
        given = {"supplementary" if name is None or name == "" else name: given}
    elif not isinstance(given, Mapping):
        given = {find_column(frame, n, "supplementary="): frame[n] for n in as_names(given)}
    return {
        name: aligned(frame.index, values if has_index else values.array, "supplementary")
        for name, values in given.items()
    }


def _texts(series: pd.Series) -> list[str]:
    return list(map(str, series.tolist()))


def _same_partition(own: pd.Series, given: pd.Series) -> bool:
    """Whether both group the rows alike, as after `astype` or `map`."""
    one, other = (read_factor(plain_series(each, own.name)).codes for each in (own, given))
    return np.array_equal(pd.factorize(one)[0], pd.factorize(other)[0])


def _proportional(own: pd.Series, given: pd.Series) -> bool:
    """Whether one is a multiple of the other, as after dividing by the sum."""
    if own.dtype.kind not in "biuf" or given.dtype.kind not in "biuf":
        return False
    x, y = (each.to_numpy(float, na_value=0) for each in (own, given))
    with np.errstate(all="ignore"):  # the tolerance admits a copy in single precision
        return np.allclose(x / x.max(), y / y.max(), rtol=1e-6, atol=0)
