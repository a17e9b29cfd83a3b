"""Write the call that an error about a table ends with: the user's own, with the remedy added."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from mixdist.errors import listing
from mixdist.registry import Configured
from mixdist.table.dtypes import plain_label
from mixdist.table.faults import Remedy
from mixdist.table.missing_values import MissingValues
from mixdist.table.roles import has_column


def mended_call(
    name: str, frame: Any, formula: str | None, given: Mapping[str, Any], remedy: Remedy
) -> str:
    """What the remedy does, and then the call `name` with it and the `given` keywords."""
    keywords, effects = {name: x for name, x in given.items() if x is not None}, []
    if remedy.missing_values:
        before = MissingValues.read(frame, given.get("missing_values"))
        codes = {each: before.of(each) for each in frame.columns} | remedy.missing_values
        keywords["missing_values"] = {each: list(own) for each, own in codes.items() if own}
        effects.append("takes those values as missing")
    if remedy.left_out:
        weights = {} if given.get("column_weights") is None else dict(given["column_weights"])
        keywords["column_weights"] = weights | dict.fromkeys(remedy.left_out, 0)
        effects.append(f"leaves out {listing(remedy.left_out, 4)}")
    if remedy.skips_missing:
        keywords["missing"] = "skip"
        effects.append("allows missing values")
    written = {keyword: _written(keyword, value, frame) for keyword, value in keywords.items()}
    yours = " and ".join(keyword for keyword, text in written.items() if text == keyword)
    arguments = ["df", *[repr(formula)] * bool(formula), *(f"{k}={v}" for k, v in written.items())]
    return (
        f"With your table as df{yours and f' and your own {yours}'}, this call "
        f"{' and '.join(effects)}:\nmd.{name}({', '.join(arguments)})"
    )


def _written(keyword: str, value: Any, frame: Any) -> str:
    """An argument as Python, or its keyword if it is too large or cannot be written."""
    if isinstance(value, pd.Series) and isinstance(frame, pd.DataFrame):
        is_column = has_column(frame, value.name) and value.equals(frame[value.name])
        return f"df[{value.name!r}]" if is_column else keyword
    if isinstance(value, Configured):
        options = [f", {name}={_written('', each, frame)}" for name, each in value.options.items()]
        call = f"md.{keyword}({value.definition.name!r}{''.join(options)})"
        return (
            call
            if keyword in ("measure", "algorithm") and not any(o.endswith("=") for o in options)
            else keyword
        )
    if isinstance(value, range):
        return repr(value)
    if isinstance(value, pd.Series | pd.DataFrame | np.ndarray):
        return keyword
    text = repr(_plain(value))
    with suppress(ValueError, SyntaxError):
        ast.literal_eval(text)
        return (
            keyword if keyword.endswith(("weights", "truth")) and isinstance(value, list) else text
        )
    return keyword


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | pd.Index) else plain_label(value)
