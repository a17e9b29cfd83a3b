"""One form for each sort of value, whichever of pandas' many dtypes holds it."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from mixdist.errors import MixdistError
from mixdist.table.formula import Kind

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def plain_series(series: pd.Series, name: Hashable) -> pd.Series:
    """Unwrap Arrow, sparse and object columns into numbers, dates, text or Categoricals."""
    dtype: Any = series.dtype
    if isinstance(dtype, pd.SparseDtype):
        series = pd.Series(np.asarray(series), series.index)
    elif isinstance(dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    elif isinstance(dtype, pd.ArrowDtype) and dtype.kind not in "biufU":
        array: Any = series.array
        series = array.__arrow_array__().to_pandas()
    if series.dtype.kind == "c":
        raise MixdistError(f"Column {name!r} holds complex numbers. Split it into real columns.")
    return _unbox(series, name) if series.dtype == object else series


def kind_of(series: pd.Series) -> Kind:
    """The kind that the dtype of a plain series implies."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return "ordinal" if series.dtype.ordered else "nominal"
    return "numeric" if series.dtype.kind in "iufMm" else "nominal"


def plain_label(label: Any) -> Any:
    """A Python value for a label, the same for 3, 3.0 and NumPy's 3."""
    if isinstance(label, np.number | np.bool_ | np.str_):
        label = label.item()
    return int(label) if isinstance(label, float) and label.is_integer() else label


def _unbox(series: pd.Series, name: Hashable) -> pd.Series:
    held = pd.api.types.infer_dtype(series, skipna=True)
    if held == "string":
        return series
    if held in _NUMBERS:
        numbers = pd.to_numeric(series)
        return numbers.astype(float) if numbers.dtype == object else numbers
    if held in ("datetime", "datetime64", "date"):
        zoned = any(getattr(value, "tzinfo", None) for value in series.dropna().iloc[:1])
        return pd.to_datetime(series, utc=zoned)
    if held in ("timedelta", "timedelta64"):
        return pd.to_timedelta(series)
    if held == "boolean":
        return series.astype("boolean")

    types = set(map(type, series.dropna()))
    if unhashable := sorted(each.__name__ for each in types if each.__hash__ is None):
        raise MixdistError(
            f"Column {name!r} has a {unhashable[0]} in a cell. Give each cell one value."
        )
    if len(types) > 1:
        # As text, 1 and "1" are one level and 1 and True are two. As objects it is the reverse.
        return series.map(lambda value: str(plain_label(value)), na_action="ignore")
    return series
