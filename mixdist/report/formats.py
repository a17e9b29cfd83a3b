"""Numbers and labels as summaries show them."""

from typing import Any

import numpy as np
import pandas as pd


def number(value: float, digits: int = 4) -> str:
    """About `digits` significant digits, without an exponent in the everyday range."""
    if np.isnan(value):
        return "-"
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"
    return f"{value:.{digits}g}"


def decimals(value: float, places: int = 3) -> str:
    """A number to fixed decimal places, as for an index such as the silhouette."""
    return "-" if np.isnan(value) else f"{value:z.{places}f}"


def percent(share: float, places: int = 0) -> str:
    """A share of 1 as a percentage."""
    return "-" if np.isnan(share) else f"{share:z.{places}%}"


def amount(weight: float) -> str:
    """A count, with a decimal only if weights made it fractional."""
    return f"{weight:,.0f}" if abs(weight - round(weight)) < 1e-6 else f"{weight:,.1f}"


def label(value: Any) -> str:
    """A level or a center, as the user would write it."""
    if pd.isna(value) is True:
        return "<NA>"
    if isinstance(value, pd.Timestamp):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, pd.Timedelta) and abs(value) >= pd.Timedelta(minutes=1):
        return str(value.round("s")).removeprefix("0 days ").removesuffix(" 00:00:00")
    if isinstance(value, pd.Interval):  # a bin
        ends = [value.left, value.right]
        if isinstance(value.left, pd.Timestamp) and value.length > pd.Timedelta(days=7):
            ends = [end.date() for end in ends]
        low, high = (number(end) if isinstance(end, float) else label(end) for end in ends)
        if value.closed == "both":
            return low if low == high else f"[{low}, {high}]"
    return str(value)
