"""Convert pandas' many dtypes to one standard ("plain") form for each type of value."""

import reprlib
from collections.abc import Hashable
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from itertools import filterfalse
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.errors import MixdistError
from mixdist.table.formula import Kind

# The first that fits decides: a bool is also a whole number, and so is NumPy's duration.
_VALUE_TYPES: dict[str, Any] = {
    "boolean": bool | np.bool_,
    "duration": timedelta | np.timedelta64,
    "date": date | np.datetime64,
    "number": Real | Decimal,
    "text": str,
}


def plain_series(series: pd.Series, name: Hashable) -> pd.Series:
    """Unwrap Arrow, sparse and object columns into numbers, dates, text or Categoricals."""
    dtype: Any = series.dtype
    if isinstance(dtype, pd.SparseDtype):
        series = pd.Series(np.asarray(series), series.index)
    elif isinstance(dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    elif isinstance(dtype, pd.ArrowDtype) and dtype.kind not in "biufU":
        array: Any = series.array
        series = array.__arrow_array__().to_pandas().set_axis(series.index)
    elif dtype.kind == "f" and not isinstance(dtype, np.dtype):  # these tell NaN from NA
        series = pd.Series(series.to_numpy(dtype.numpy_dtype, na_value=np.nan), series.index)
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
    if isinstance(label, np.float32 | np.float16) and not label.is_integer():
        return float(str(label))  # 0.1, not 0.10000000149
    if isinstance(label, np.datetime64):
        return pd.Timestamp(label)
    if isinstance(label, np.timedelta64):
        return pd.Timedelta(label)
    if isinstance(label, np.number | np.bool_ | np.str_):
        label = label.item()
    return int(label) if isinstance(label, float) and label.is_integer() else label


def plain_labels(labels: pd.Index) -> list[Any]:
    """Python values for the labels in an index."""
    if isinstance(labels.dtype, pd.StringDtype):
        return labels.tolist()
    is_short_float = labels.dtype == np.float32  # tolist() would add false digits
    return [plain_label(label) for label in (labels.array if is_short_float else labels.tolist())]


def _unbox(series: pd.Series, name: Hashable) -> pd.Series:
    """An object column in the dtype that its values share, or as text if their types are mixed."""
    if pd.api.types.infer_dtype(series, skipna=True) == "string":
        return series
    boxed = series.to_numpy()
    observed = pd.notna(boxed)
    types = set(map(type, boxed[observed]))
    if str in types:  # a spreadsheet's blank cells among numbers or dates
        observed &= [not isinstance(cell, str) or bool(cell.strip()) for cell in boxed]
        types = set(map(type, boxed[observed]))
    cells = boxed[observed]
    if not types:
        return pd.Series(np.full(len(series), None), series.index, dtype=object)

    value_types = {_value_type(each) for each in types}
    values: Any
    if value_types == {"number"}:
        values = _numbers(cells, all(issubclass(each, Integral) for each in types), name)
    elif value_types == {"boolean"}:
        values = pd.array(cells.astype(bool), dtype="boolean")
    elif value_types in ({"date"}, {"duration"}, {pd.Period}):
        values = _times(cells, name)
    else:
        for cell in filterfalse(pd.api.types.is_hashable, cells):
            raise MixdistError(
                f"Column {name!r} has several values in one cell, as in {reprlib.repr(cell)}. "
                "Give each cell one value, or split the column."
            )
        # As text, 1 and "1" are one level and 1 and True are two. As objects it is the reverse.
        values = cells if len(value_types) == 1 else [str(plain_label(cell)) for cell in cells]
        values = pd.Series(values, dtype=object).array
    expanded = values.take(np.where(observed, observed.cumsum() - 1, -1), allow_fill=True)
    return pd.Series(expanded, series.index, dtype=object if expanded.dtype.kind == "O" else None)


def _value_type(held: type) -> str | type:
    return next((name for name, types in _VALUE_TYPES.items() if issubclass(held, types)), held)


def _numbers(cells: NDArray[Any], are_whole: bool, name: Hashable) -> Any:
    if are_whole:
        low, high = int(cells.min()), int(cells.max())
        for dtype in (np.int64, np.uint64):
            if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
                return pd.array(cells.astype(dtype))
    with suppress(OverflowError):
        floats = cells.astype(float)
        if not are_whole or len(set(floats)) == len(set(cells)):
            return pd.Series(floats).array
    raise MixdistError(
        f"Column {name!r} holds numbers too large to tell apart in 64 bits. Subtract a constant "
        "or rescale it. If they are only codes, convert them to text."
    )


def _times(cells: NDArray[Any], name: Hashable) -> Any:
    zones = {getattr(cell, "tzinfo", None) for cell in cells}
    if None in zones and len(zones) > 1:
        raise MixdistError(
            f"Column {name!r} mixes dates with and without a time zone. Give all of them one."
        )
    try:
        if _value_type(type(cells[0])) == "duration":
            return pd.to_timedelta(cells).array
        if isinstance(cells[0], pd.Period):
            return pd.PeriodIndex(cells).to_timestamp().array
        return pd.to_datetime(cells, utc=len(zones) > 1).array
    except (ValueError, OverflowError) as error:
        raise MixdistError(
            f"Column {name!r} has a time that pandas cannot hold ({error}). Correct it, or make "
            "it missing."
        ) from error
