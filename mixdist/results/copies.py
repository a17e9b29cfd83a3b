"""What a result hands out belongs to the user, so it is a copy."""

import copy
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import pandas as pd

Value = TypeVar("Value")


def handed_out(compute: Callable[[Any], Value]) -> Value:
    """A read-only attribute that is worked out once, and copied each time that it is read."""

    @wraps(compute)
    def read(result: Any) -> Value:
        kept = vars(result)
        if compute.__name__ not in kept:
            kept[compute.__name__] = compute(result)
        return cast(Value, own_copy(kept[compute.__name__]))

    return cast(Value, property(read))


def own_copy(value: Value) -> Value:
    """A copy that shares nothing that can be edited. pandas' own would share lists in cells."""
    found: Any
    if isinstance(value, dict):
        found = {key: own_copy(each) for key, each in value.items()}
    elif isinstance(value, pd.DataFrame):
        found = value.copy()
        for place, dtype in enumerate(value.dtypes):
            if pd.api.types.is_object_dtype(dtype):
                cells = copy.deepcopy(value.iloc[:, place].to_numpy())
                found.isetitem(place, pd.Series(cells, found.index, dtype=object))
    else:
        found = copy.deepcopy(value)
    return cast(Value, found)
