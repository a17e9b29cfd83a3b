"""Read SPSS and Stata files, whose columns are codes with value labels."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from mixdist.table.recognizers.codes import is_missing_code
from mixdist.table.recognizers.scales import is_non_answer, scale_order

_MOST_STEPS = 10  # from 0 to 10. A longer scale with labels at its ends is a quantity
_MOST_RANKS = 30  # an ordinal column of more unlabelled values keeps its order as numbers


def read_spss(file: Path, **options: Any) -> pd.DataFrame:
    """An SPSS file. pyreadstat makes its user-defined missing values NaN."""
    import pyreadstat

    frame, meta = pyreadstat.read_sav(file, **{"dates_as_pandas_datetime": True} | options)
    # Their labels must go too, and pyreadstat lists them only when asked to keep them.
    listing = options | {"metadataonly": True, "user_missing": True}
    missing = (
        {}
        if options.get("user_missing")
        else pyreadstat.read_sav(file, **listing)[1].missing_ranges
    )
    return _decoded_table(frame, meta, missing)


def read_stata(file: Path, **options: Any) -> pd.DataFrame:
    """A Stata file. pyreadstat makes its extended missing values, .a to .z, NaN."""
    import pyreadstat

    frame, meta = pyreadstat.read_dta(file, **{"dates_as_pandas_datetime": True} | options)
    return _decoded_table(frame, meta, {})


def _decoded_table(frame: Any, meta: Any, missing: dict[str, Any]) -> pd.DataFrame:
    columns = {}
    for name, column in frame.infer_objects().items():
        is_text = meta.readstat_variable_types[name] == "string"
        labels = {
            code: label.strip()
            for code, label in meta.variable_value_labels.get(name, {}).items()
            if isinstance(code, str) == is_text  # Stata's .a has the code "a"
            and label.strip(" .-")  # the inner points of a scale often have such fillers
            and not any(span["lo"] <= code <= span["hi"] for span in missing.get(name, ()))
        }
        if is_text and not isinstance(column.dtype, pd.CategoricalDtype):
            column = column.mask(column == "")
            column = _categorical(column, labels, is_ordinal=False) if labels else column
        elif pd.api.types.is_numeric_dtype(column):
            column = _decoded(column, labels, meta.variable_measure.get(name))
        elif pd.api.types.infer_dtype(column) == "time":
            column = pd.to_timedelta(column.map(str, na_action="ignore"))
        columns[name] = column
    table = pd.DataFrame(columns)
    texts = meta.column_names_to_labels
    table.attrs["variable_labels"] = {name: text for name, text in texts.items() if text}
    return table


def _decoded(column: pd.Series, labels: dict[Any, str], measure: str | None) -> pd.Series:
    """Numeric codes as a Categorical if they stand for answers, and otherwise as a quantity."""
    # Files leave "nominal" and "scale" on all sorts of columns, so only "ordinal" is believed.
    is_ordinal = measure == "ordinal"
    if reasons := _reason_codes(column, labels, is_ordinal):
        column = column.mask(column.isin(reasons))
        labels = {code: label for code, label in labels.items() if code not in reasons}
    non_answers = [code for code, label in labels.items() if is_non_answer(label)]
    numbers = column.mask(column.isin(non_answers)) if non_answers else column
    named = sorted(c for c, label in labels.items() if c not in non_answers and label != _shown(c))
    bare = set(numbers.dropna().unique().tolist()) - set(named)
    if not named:
        is_short = is_ordinal and len(bare) <= _MOST_RANKS
        return numbers.astype(pd.CategoricalDtype(ordered=True)) if is_short else numbers
    if not bare:
        return _categorical(column, labels, is_ordinal)
    is_inside = all(named[0] < code < named[-1] and code % 1 == 0 for code in bare)
    is_anchored = all(high - low > 1 for low, high in pairwise(named))
    is_scale = is_ordinal or bool(scale_order([labels[code] for code in named]))
    if (
        is_inside
        and named[-1] - named[0] <= _MOST_STEPS
        and (is_scale or (is_anchored and len(bare) > 1))
    ):
        return _categorical(column, labels, is_ordinal=True)
    if is_inside and is_anchored and (named[0], named[-1]) == (0, 100):  # a feeling thermometer
        return numbers
    # A stray 99 beside a scale stays a number, so that `fit` can refuse it.
    is_coded = len(named) > len(bare) or (measure == "nominal" and len(named) > 2)
    return _categorical(column, labels, is_ordinal=False) if is_coded and not is_scale else numbers


def _reason_codes(column: pd.Series, labels: dict[Any, str], is_ordinal: bool) -> list[Any]:
    """The labelled codes, such as 97 or -5, that lie apart from a scale or from a quantity's range.

    Whatever their labels say, they give a reason why there is no answer.
    """
    suspects = [
        code
        for code, label in labels.items()
        if (code < 0 or is_missing_code(_shown(code))) and _shown(abs(code)) not in label
    ]
    others = {*labels, *column.dropna().unique().tolist()} - set(suspects) if suspects else set()
    answers = [
        labels[code] for code in sorted(others & set(labels)) if not is_non_answer(labels[code])
    ]
    has_order = is_ordinal or scale_order(answers) or len(others) > 2 * len(labels) + _MOST_STEPS
    if not others or not has_order or min(others) < 0:
        return []
    low, high = min(others), max(others)
    is_signed = (
        low == 0 and -1 in labels and {-code for code in suspects if code < 0} <= set(labels)
    )
    apart = [code for code in suspects if code > high + 2 or (code < 0 and not is_signed)]
    return [code for code in apart if not is_non_answer(labels[code])]  # `fit` notes those


def _categorical(column: pd.Series, labels: dict[Any, str], is_ordinal: bool) -> pd.Series:
    """The labels in the order of their codes. They are ordered if declared so, or a scale."""
    codes = sorted({*labels, *column.dropna().unique().tolist()})
    shown = {code: labels.get(code) or _shown(code) for code in codes}
    levels = list(dict.fromkeys(shown.values()))
    answers = [level for level in levels if not is_non_answer(level)]
    # Numbered labels are left to `fit`, whose note says that it ordered them.
    is_numbered = all(level[:1].isdigit() or level[:1] == "(" for level in answers)
    scale = None if is_ordinal or is_numbered else scale_order(answers)
    if scale and answers not in (scale, scale[::-1]):  # as when codes follow the alphabet
        levels = scale + [level for level in levels if level not in scale]
    return column.map(shown).astype(pd.CategoricalDtype(levels, is_ordinal or bool(scale)))


def _shown(code: Any) -> str:
    return str(code).removesuffix(".0")
