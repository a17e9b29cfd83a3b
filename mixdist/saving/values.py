"""The forms in which Python, NumPy and pandas values are saved."""

import datetime as dt
import uuid
import zoneinfo
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.errors import MixdistError
from mixdist.saving.codec import Form


def _array_parts(array: NDArray[Any]) -> list[Any]:
    flat = array.ravel()
    return [
        array.dtype.str,
        list(array.shape),
        (flat.view("i8") if flat.dtype.kind in "mM" else flat).tolist(),
    ]


def _array(dtype: str, shape: list[int], values: list[Any]) -> NDArray[Any]:
    if np.dtype(dtype).kind not in "biufmMOU" or np.dtype(dtype).itemsize > 2**12:
        raise ValueError(f"an array has the type {dtype}")
    return np.fromiter(values, dtype, len(values)).reshape(shape)


def _values_of(holder: Any) -> Any:
    return holder.to_numpy() if isinstance(holder.dtype, np.dtype) else holder.array


def _extension_parts(array: Any) -> list[Any]:
    if isinstance(array.dtype, pd.StringDtype):
        return [
            "string" if array.dtype.na_value is pd.NA else "str",
            array.to_numpy(object, na_value=None).tolist(),
        ]
    return [None if isinstance(array.dtype, pd.ArrowDtype) else str(array.dtype), list(array)]


def _extension(dtype: Any, values: list[Any]) -> Any:
    if dtype == "str":  # whatever this pandas makes of text
        return _values_of(pd.Series(values, dtype=object if set(values) <= {None} else None))
    return pd.array(values, dtype=dtype)


def _masked(values: NDArray[Any], mask: NDArray[np.bool_]) -> Any:
    array = pd.array(values)
    array[mask] = pd.NA
    return array


def _masked_parts(array: Any) -> list[Any]:
    values = array.to_numpy(array.dtype.numpy_dtype, na_value=array.dtype.type(0))
    return [values, np.asarray(array.isna())]


def _frame(index: pd.Index, columns: pd.Index, values: list[Any]) -> pd.DataFrame:
    series = {
        place: pd.Series(each, dtype=each.dtype, copy=False) for place, each in enumerate(values)
    }
    return pd.DataFrame(series, pd.RangeIndex(len(index))).set_axis(index).set_axis(columns, axis=1)


def _zone_parts(zone: dt.tzinfo) -> list[Any]:
    if key := getattr(zone, "key", None):
        return [key]
    if key := getattr(zone, "zone", None):  # from pytz, which is what pandas 2 makes of a name
        return [key, True]
    if (offset := zone.utcoffset(None)) is None:
        raise MixdistError(
            f"The time zone {zone} has no name to be saved by. Use tz_convert first."
        )
    return [offset.total_seconds()]


def _zone(key: str | float, left_to_pandas: bool = False) -> dt.tzinfo:
    if not isinstance(key, str):
        return dt.timezone(dt.timedelta(seconds=key))
    zone = zoneinfo.ZoneInfo(key)  # in any case, since pandas would take a path for a name
    return pd.DatetimeTZDtype(tz=key).tz if left_to_pandas else zone


def _timestamp(ticks: int, unit: Any, zone: dt.tzinfo | None) -> pd.Timestamp:
    moment = pd.Timestamp(np.datetime64(ticks, unit))
    return moment.tz_localize("UTC").tz_convert(zone) if zone else moment


def _timestamp_parts(moment: dt.datetime) -> list[Any]:
    stamp = pd.Timestamp(moment)
    return [int(stamp.asm8.view("i8")), stamp.unit, stamp.tz]


def _index(values: Any, name: Any, freq: str | None) -> pd.Index:
    index: Any = pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
    return type(index)(index, freq=freq) if freq else index  # type: ignore[no-any-return]


def _as_text(sort: Any, build: Callable[[str], Any] | None = None) -> Form:
    return Form(sort, lambda value: [str(value)], build or sort)


# A subclass comes before its base.
VALUES = {
    "tuple": Form(tuple, list, lambda *items: items),
    "set": Form(set, list, lambda *items: set(items)),
    "frozenset": Form(frozenset, list, lambda *items: frozenset(items)),
    "mapping": Form(
        Mapping, lambda m: [list(m), list(m.values())], lambda k, v: dict(zip(k, v, strict=True))
    ),
    "array": Form(np.ndarray, _array_parts, _array),
    "na": Form(type(pd.NA), lambda _: [], lambda: pd.NA),
    "nat": Form(type(pd.NaT), lambda _: [], lambda: pd.NaT),
    "timestamp": Form(dt.datetime, _timestamp_parts, _timestamp),
    "timedelta": Form(
        dt.timedelta, lambda t: [pd.Timedelta(t).asm8.reshape(1)], lambda t: pd.Timedelta(t[0])
    ),
    "date": _as_text(dt.date, dt.date.fromisoformat),
    "time": _as_text(dt.time, dt.time.fromisoformat),
    "zone": Form(dt.tzinfo, _zone_parts, _zone),
    "period": Form(
        pd.Period, lambda p: [p.ordinal, p.freqstr], lambda n, freq: pd.Period(ordinal=n, freq=freq)
    ),
    "interval": Form(pd.Interval, lambda i: [i.left, i.right, i.closed], pd.Interval),
    "decimal": _as_text(Decimal),
    "fraction": Form(
        Fraction, lambda f: [f.numerator, f.denominator], lambda n, d: Fraction(int(n), int(d))
    ),
    "uuid": _as_text(uuid.UUID),
    "bytes": Form(bytes, lambda b: [b.hex()], bytes.fromhex),
    "categorical": Form(
        pd.Categorical, lambda c: [c.codes, c.categories, c.ordered], pd.Categorical.from_codes
    ),
    "masked": Form(
        (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray),
        _masked_parts,
        _masked,
    ),
    "zoned": Form(
        pd.arrays.DatetimeArray,
        lambda a: [np.asarray(a.tz_convert(None)), a.tz],
        lambda utc, zone: pd.DatetimeIndex(utc).tz_localize("UTC").tz_convert(zone).array,
    ),
    "extension": Form(pd.api.extensions.ExtensionArray, _extension_parts, _extension),
    "range_index": Form(
        pd.RangeIndex,
        lambda i: [i.start, i.stop, i.step, i.name],
        lambda a, b, c, name: pd.RangeIndex(a, b, c, name=name),
    ),
    "multi_index": Form(
        pd.MultiIndex,
        lambda i: [list(i.levels), [np.asarray(c) for c in i.codes], list(i.names)],
        lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names),
    ),
    "index": Form(
        pd.Index,
        lambda i: [
            _values_of(i),
            i.name,
            getattr(i, "freqstr", None) if i.dtype.kind in "mM" else None,
        ],
        _index,
    ),
    "series": Form(
        pd.Series,
        lambda s: [_values_of(s), s.index, s.name],
        lambda v, index, name: pd.Series(v, index, v.dtype, name),
    ),
    "frame": Form(
        pd.DataFrame, lambda f: [f.index, f.columns, [_values_of(c) for _, c in f.items()]], _frame
    ),
}
