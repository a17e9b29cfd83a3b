"""The package's error and warning, and the phrases that their messages share."""

import difflib
import numbers
import sys
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import Any

import numpy as np


class MixdistError(ValueError):
    """Input that mixdist cannot use. The message gives the cause and the remedy."""


class MixdistWarning(UserWarning):
    """Input that mixdist used in a way that the user may not expect."""


def warn(message: str) -> None:
    """Warn at the caller's own line, however deep in the package this is."""
    frame: FrameType | None = sys._getframe()
    depth = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "mixdist":
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, MixdistWarning, stacklevel=depth)


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items, and count the rest."""
    items = list(items)
    shown = ", ".join(repr(item) for item in items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def counted(number: float, noun: str) -> str:
    """Put a number before a noun, as in "1 row" and "1,200 rows"."""
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def did_you_mean(wrong: object, known: Iterable[object]) -> str:
    """A question that offers the known name nearest to `wrong`, or nothing if none is near."""
    by_text = {str(name).strip().casefold(): name for name in known}
    nearest = difflib.get_close_matches(str(wrong).strip().casefold(), by_text, n=1)
    return f"Did you mean {by_text[nearest[0]]!r}?" if nearest else ""


def suggestion(wrong: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known name or, when none is near, lists them."""
    if not (names := list(known)):
        return "There are none."
    return did_you_mean(wrong, names) or f"Choose from {listing(names, 40)}."


def check_choice(argument: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is not one of the named choices."""
    names = list(choices)
    if not isinstance(value, str) or value not in names:
        known = listing(names)
        raise MixdistError(f"{argument}={value!r} is not known. It must be one of {known}.")


def check_flag(argument: str, value: object) -> None:
    """Refuse anything but True or False: the text "no" would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise MixdistError(f"{argument} must be True or False, not {value!r}.")


def check_above(argument: str, value: Any, bound: float) -> float:
    """Return a number above `bound` and below 1e100, whose square is finite. Refuse any other."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or not bound < float(value) < 1e100:
        raise MixdistError(f"{argument} must be a number above {bound:g}, not {value!r}.")
    return float(value)


def check_share(argument: str, value: object) -> float:
    """Return a proportion, from 0 to 1, and refuse anything else."""
    if not isinstance(value, numbers.Real) or not 0 <= float(value) <= 1:
        raise MixdistError(f"{argument} must be a number from 0 to 1, not {value!r}.")
    return float(value)


def check_whole(argument: str, value: object, least: int, most: float = np.inf) -> int:
    """Return a whole number from `least` to `most`, and refuse anything else."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise MixdistError(f"{argument} must be a whole number of {least} or more, not {value!r}.")
    if int(value) > most:
        raise MixdistError(f"{argument} is {value:,}, and the limit is {most:,}. Ask for fewer.")
    return int(value)
