"""Convert numbers, dates and durations to floats, without loss of precision, and back."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, Literal

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.errors import MixdistError, listing
from mixdist.table.dtypes import kind_of, plain_series

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_EXACT_IN_FLOAT = 2**53


@dataclass(frozen=True)
class Unit:
    """The conversion between a numeric column's values and the floats that stand for them.

    A float is the difference from `origin`, in seconds for dates and durations. Those are restored
    in whole `tick`s: microseconds, unless the column had finer values.
    """

    sort: Literal["numbers", "dates", "durations"] = "numbers"
    origin: int = 0
    zone: tzinfo | None = None
    tick: Literal["us", "ns"] = "us"

    def restore(self, values: Floats) -> pd.Index:
        """The user's own values for these floats."""
        if self.sort == "numbers" and not self.origin:
            return pd.Index(values)
        absent = np.isnan(values)
        if self.sort == "numbers":  # so large that whole numbers are finer than floats
            whole = [np.nan if np.isnan(step) else self.origin + round(step) for step in values]
            return pd.Index(whole, dtype=object if absent.any() else None)
        per_second = _TICKS_PER_SECOND[self.tick]
        fractions, seconds = np.modf(np.where(absent, 0, values))
        ticks = (seconds.astype(np.int64) + self.origin) * per_second
        ticks += np.round(fractions * per_second).astype(np.int64)
        ticks[absent] = np.iinfo(np.int64).min
        if self.sort == "durations":
            return pd.TimedeltaIndex(ticks.view(f"m8[{self.tick}]"))
        dates = pd.DatetimeIndex(ticks.view(f"M8[{self.tick}]"))
        return dates.tz_localize("UTC").tz_convert(self.zone) if self.zone else dates


def read_quantities(
    series: pd.Series, name: Hashable, fitted: Unit | None = None
) -> tuple[Floats, Unit]:
    """A plain series as floats (n,), NaN if missing, and their unit: the `fitted` one if given."""
    if kind_of(series) != "numeric" and series.dtype.kind != "b":
        series = _parse(series, name, fitted)
    unit = _unit_of(series)
    if fitted is not None:
        if series.isna().all():
            return np.full(len(series), np.nan), fitted
        if (unit.sort, unit.zone is None) != (fitted.sort, fitted.zone is None):
            raise MixdistError(
                f"Column {name!r} held {_describe(fitted)} in fitting, and now holds "
                f"{_describe(unit)}. Convert it first."
            )
        unit = fitted

    values = _as_floats(series, unit)
    if np.isinf(values).any():
        raise refuse_infinity(name, series.index[np.isinf(values)])
    return values, unit


def refuse_infinity(name: Hashable, rows: pd.Index) -> MixdistError:
    """The error for a column that is infinite in `rows`."""
    return MixdistError(
        f"Column {name!r} holds infinity, first in row {rows[:1].tolist()[0]!r}. Replace it "
        "with a number or with a missing value."
    )


def _unit_of(series: pd.Series) -> Unit:
    if series.dtype.kind in "mM":
        array: Any = series.array
        ticks = array.view("i8")[~array.isna()]
        origin = int(ticks.min()) // _TICKS_PER_SECOND[array.unit] if len(ticks) else 0
        is_fine = array.unit == "ns" and (ticks % 1000).any()
        sort: Any = "dates" if series.dtype.kind == "M" else "durations"
        return Unit(sort, origin, getattr(array, "tz", None), "ns" if is_fine else "us")
    if series.dtype.kind in "iu" and series.count():
        low, high = int(series.min()), int(series.max())
        if max(-low, high) > _EXACT_IN_FLOAT > high - low:
            return Unit(origin=low)
    return Unit()


def _as_floats(series: pd.Series, unit: Unit) -> Floats:
    array: Any = series.array
    if unit.sort != "numbers":
        per_second = _TICKS_PER_SECOND[array.unit]
        seconds, ticks = np.divmod(array.view("i8"), per_second)
        return np.where(array.isna(), np.nan, (seconds - unit.origin) + ticks / per_second)
    if unit.origin and series.dtype.kind in "iu":
        # Each half is exact as a float, and no difference of halves can overflow.
        high, low = np.divmod(series.to_numpy(f"{series.dtype.kind}8", na_value=0), 2**32)
        origin_high, origin_low = map(float, divmod(unit.origin, 2**32))
        return np.where(array.isna(), np.nan, (high - origin_high) * 2**32 + (low - origin_low))
    values: Floats = series.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
    return values - float(unit.origin) if unit.origin else values


def _parse(series: pd.Series, name: Hashable, fitted: Unit | None) -> pd.Series:
    """Read text or a Categorical that is meant to be numeric."""
    codes, distinct = pd.factorize(series)  # each distinct value is read once
    labels = plain_series(pd.Series([*distinct.tolist(), np.nan], dtype=object), name)
    if labels.dtype == object:
        text = labels.map(lambda value: str(value).strip() or None, na_action="ignore")
        labels = plain_series(pd.to_numeric(text.astype("string"), errors="coerce"), name)
        if unread := text[labels.isna() & text.notna()].unique().tolist():
            raise MixdistError(
                f"Column {name!r} should hold {fitted.sort if fitted else 'numbers'}, but has the "
                f"text {listing(unread, 4)}. Convert it first, list such text in missing_values=, "
                "or read the file with decimal=, thousands= or parse_dates=."
            )
    return labels.take(codes).set_axis(series.index)


def _describe(unit: Unit) -> str:
    if unit.sort != "dates":
        return unit.sort
    return f"dates {'with' if unit.zone else 'without'} a time zone"
