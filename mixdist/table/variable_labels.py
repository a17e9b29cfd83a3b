"""Variable labels: the text, such as a question, that is shown in place of a column's name."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from mixdist.errors import MixdistError
from mixdist.table.frames import is_dask
from mixdist.table.roles import find_column
from mixdist.table.schema import Column, Schema
from mixdist.table.sources import Item


def read_variable_labels(data: Any, frame: pd.DataFrame, given: Any) -> dict[Hashable, str]:
    """The labels in `variable_labels=`, or by default those in the `attrs` of the user's table."""
    if given is None:
        table = data._meta if is_dask(data) else data
        given = table.attrs.get("variable_labels") if isinstance(table, pd.DataFrame) else None
        given = given if isinstance(given, Mapping) else {}
    elif not isinstance(given, Mapping | pd.Series):
        raise MixdistError("variable_labels= takes a mapping, as in {'q1': 'How old are you?'}.")
    elif len(given) and not set(given.keys()) & set(frame.columns):
        # A codebook may cover more columns than the table has, but it must cover some.
        find_column(frame, next(iter(given.keys())), "variable_labels=")
    return {name: " ".join(text.split()) for name, text in given.items() if isinstance(text, str)}


def labelled(schema: Schema, labels: Mapping[Hashable, str]) -> Schema:
    """The schema with a label for each column that takes part and has one."""
    found = {column.name: with_label(column, labels) for column in schema.used} if labels else {}
    return replace(schema, columns={**schema.columns, **found})


def with_label(column: Column, labels: Mapping[Hashable, str]) -> Column:
    """The column with its label. That of an item of a list begins with its question."""
    if (
        isinstance(item := column.source, Item)
        and labels.get(item.name)
        and column.name not in labels
    ):
        return replace(column, label=f"{labels[item.name]}: {item.text}")
    return replace(column, label=labels.get(column.name, ""))
