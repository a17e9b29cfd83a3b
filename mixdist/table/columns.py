"""Read one column of the table to be fitted into its cells and its entry in the schema."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from itertools import compress
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import IN_CACHE, Floats
from mixdist.errors import MixdistError, did_you_mean, listing
from mixdist.limits import MAX_LEVELS
from mixdist.table.dtypes import kind_of, plain_labels, plain_series
from mixdist.table.faults import UndeclaredMissingError
from mixdist.table.labels import MISSING, Factor, count_codes, read_factor, sorted_labels
from mixdist.table.missing_values import are_listed, masked
from mixdist.table.quantities import Unit, read_quantities, refuse_infinity
from mixdist.table.recognizers import choices, codes, identifiers, scales, text
from mixdist.table.recognizers.identifiers import CountDistinct
from mixdist.table.roles import Role
from mixdist.table.schema import IDENTIFIER, NO_VALUES, Column
from mixdist.table.spelling import match_levels, merge_spellings, respelling_notes, unmatched_labels

_MIN_RANGE = 1e-290  # small fractions of a narrower range would underflow and lose precision
_MOST_LISTED = 100
_ORDERED_BY_VALUE = (Number, date, time, timedelta, pd.Period, pd.Interval)


@dataclass(frozen=True, eq=False)
class Draft:
    """One column as first read, before the columns and rows that take part are selected.

    `cells` (n,) are floats or level codes, for the rows in `index`. `left_out` is the reason to
    exclude it, if there is one. The fields after `notes` record what was recognized: a column with
    a `separator` is a multi-select question, and has not been read further.
    """

    role: Role
    column: Column
    index: pd.Index
    cells: NDArray[Any]
    has_missing: bool = False
    left_out: str = ""
    notes: list[str] = field(default_factory=list)
    separator: str = ""
    is_scale: bool = False
    was_text: bool = False
    may_be_codes: bool = False
    non_answers: tuple[str, ...] = ()

    @property
    def is_undeclared(self) -> bool:
        """Whether this is one of the user's own columns, in use, whose kind was not declared."""
        return not (self.role.kind or self.left_out or self.column.source)


def read_column(
    series: pd.Series, role: Role, freq: Floats | None, count_distinct: CountDistinct = None
) -> Draft:
    """Read a column as its declared kind, or else by its values, under frequency weights `freq`."""
    if role.left_out:  # it is not read, so an invalid value in it raises no error
        column = Column(role.name, role.kind or kind_of(series))
        return Draft(role, column, series.index, np.zeros(0), left_out=role.left_out)
    given = plain_series(series, role.name)
    series = masked(given, role.missing_values)
    if (role.kind or kind_of(series)) == "numeric":
        draft = _read_numeric(series, role, freq, count_distinct)
    else:
        draft = _read_categorical(series, role, freq, count_distinct, series is not given)
    if missing_values := (*role.missing_values, *draft.non_answers):
        draft = replace(draft, column=replace(draft.column, missing_values=missing_values))
    is_empty = not (draft.left_out or draft.separator) and draft.column.is_empty
    return replace(draft, left_out=NO_VALUES) if is_empty else draft


def read_classes(series: pd.Series) -> Factor:
    """Known classes as codes, in their own order if they have one."""
    series = plain_series(series, series.name)
    factor = read_factor(series)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return factor
    if all(isinstance(label, str) for label in factor.labels):
        factor, _ = merge_spellings(factor, series.name or "truth")
    return factor.arranged(sorted_labels(factor.labels))


def with_missing_level(draft: Draft) -> Draft:
    """Make a nominal column's missing values one more level, placed last."""
    column = draft.column
    if column.kind != "nominal" or not draft.has_missing:
        return draft
    cells = draft.cells.copy()
    cells[cells == MISSING] = len(column.levels)
    counts = np.append(column.counts, column.n_missing)
    column = replace(column, levels=(*column.levels, None), counts=counts)
    return replace(draft, column=column, cells=cells, has_missing=False)


def recounted(column: Column, cells: NDArray[Any], weights: Floats) -> Column:
    """The column with its range or counts recomputed from `cells` (n,). It keeps all its levels."""
    if column.kind == "numeric":
        low, high = _range(cells, column.name)
        return replace(column, low=low, high=high)
    return replace(column, counts=count_codes(cells, len(column.levels), weights)[:-1])


def without_absent_levels(column: Column, cells: NDArray[Any]) -> tuple[Column, NDArray[Any]]:
    """The column and its cells without the undeclared levels that only excluded rows had."""
    if column.declared or column.counts.all():
        return column, cells
    factor = Factor(cells, list(column.levels), np.append(column.counts, 0))
    factor = factor.arranged(list(compress(column.levels, column.counts)))
    levels, shown = tuple(factor.labels), _occurring(column.shown, factor.labels)
    return replace(column, levels=levels, counts=factor.counts[:-1], shown=shown), factor.codes


def refuse_undeclared(name: Hashable, values: list[Any], levels: list[Any]) -> MixdistError:
    """The error for values that have no place on a declared scale."""
    hint = did_you_mean(values[0], levels) if isinstance(values[0], str) else ""
    cause = (
        f"{listing(values)}, outside its declared levels {listing(levels, 12)}. Correct such "
        f"values, make them missing, or add them to the levels. {hint}".rstrip()
    )
    if all(map(codes.is_missing_code, values)):
        return UndeclaredMissingError(name, cause, values)
    return MixdistError(f"Column {name!r} has {cause}")


def _occurring(categories: Sequence[Any], labels: list[Any]) -> tuple[Any, ...]:
    """The categories that occur. The others may name people who were removed from the table."""
    return tuple(filter(set(labels).__contains__, categories))


def without_non_answers(series: pd.Series) -> tuple[pd.Series, tuple[str, ...]]:
    """A plain series that should hold numbers, without words such as "Refused"; and those words."""
    if kind_of(series) == "numeric":
        return series, ()
    words = tuple(sorted(filter(text.marks_missing, series.dropna().unique())))
    return masked(series, words), words


def _read_numeric(
    series: pd.Series, role: Role, freq: Floats | None, count_distinct: CountDistinct
) -> Draft:
    series, non_answers = without_non_answers(series)
    values, unit = read_quantities(series, role.name)
    low, high = _range(values, role.name)
    absent = np.isnan(values)
    n_missing = np.count_nonzero(absent) if freq is None else freq[absent].sum()
    rows = float((len(values) if freq is None else freq.sum()) - n_missing)
    column = Column(role.name, "numeric", int(n_missing), unit=unit, low=low, high=high)
    if not role.named and identifiers.is_number_identifier(column, values, rows, count_distinct):
        return Draft(role, column, series.index, values, left_out=IDENTIFIER)
    draft = Draft(role, column, series.index, values, bool(absent.any()), non_answers=non_answers)
    if role.kind or unit != Unit():
        return draft
    _refuse_stray_codes(role.name, codes.stray_codes(values, freq, low, high))
    # This decides only a note, so values from all along a long column stand in for it.
    is_whole = series.dtype.kind in "iu" or codes.is_whole(values[:: len(values) // IN_CACHE + 1])
    return replace(draft, may_be_codes=is_whole and high - low > 1)


def _refuse_stray_codes(name: Hashable, found: list[int]) -> None:
    if found:
        cause = (
            f"{listing(found)} far from the other values, as codes for missing values are. "
            "Declare such codes in missing_values=, or list the column under numeric= if they are "
            "real values."
        )
        raise UndeclaredMissingError(name, cause, found)


def _range(values: Floats, name: Hashable) -> tuple[float, float]:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if high - low == np.inf or 0 < high - low < _MIN_RANGE:
        extent = "wide" if high - low > 1 else "narrow"
        raise MixdistError(f"The range of column {name!r} is too {extent} for a float. Rescale it.")
    return low, high


def _read_categorical(
    series: pd.Series,
    role: Role,
    freq: Floats | None,
    count_distinct: CountDistinct,
    was_masked: bool,
) -> Draft:
    factor, kind = read_factor(series, freq), role.kind or kind_of(series)
    dtype = series.dtype if isinstance(series.dtype, pd.CategoricalDtype) else None
    categories = plain_labels(dtype.categories) if dtype else []
    draft = Draft(role, Column(role.name, kind), series.index, factor.codes)
    if role.levels is not None or (kind == "ordinal" and dtype and dtype.ordered):
        return _on_declared_scale(draft, factor, categories)

    are_words = [isinstance(label, str) for label in factor.labels]
    # A Categorical of numbers and words is how pandas gives partly labelled codes.
    is_text = any(are_words) and (not dtype or not all(are_words))
    may_be_numbers = is_text and role.kind != "nominal"
    if may_be_numbers and text.holds_numbers(factor, had_words=was_masked or bool(role.kind)):
        if not role.kind:
            return replace(_read_numeric(series, role, freq, count_distinct), was_text=True)
        series, non_answers = without_non_answers(series)
        numbers = pd.Series(read_quantities(series, role.name)[0], series.index)
        draft = _read_categorical(numbers, role, freq, count_distinct, was_masked)
        return replace(draft, non_answers=non_answers)
    if any(are_words) and not role.kind and (separator := choices.list_separator(factor)):
        return replace(draft, separator=separator)
    if any(are_words) and role.kind != "nominal" and (scale := _as_scale(draft, factor)):
        return scale

    notes = text.screen_text(factor, role.name) if is_text and not role.kind else []
    are_names = all(are_words) or series.dtype == object  # bytes and UUIDs too
    if (
        not role.named
        and are_names
        and identifiers.is_text_identifier(factor, role.name, count_distinct)
    ):
        column = Column(role.name, kind, int(factor.counts[-1]))
        return replace(draft, column=column, left_out=IDENTIFIER, notes=notes)
    if all(are_words) and not dtype:
        factor, merged = merge_spellings(factor, role.name)
        notes += merged
    factor = factor.arranged(sorted_labels(factor.labels))
    if series.dtype.kind == "f" and {np.inf, -np.inf}.intersection(factor.labels):
        raise refuse_infinity(role.name, series.index[np.isinf(series.to_numpy())])
    if kind == "ordinal":
        _require_order(role.name, factor, is_categorical=bool(dtype))
    elif not role.kind and (odd := scales.odd_label(factor.labels)) is not None:
        notes.append(
            f"Column {role.name!r} would be a scale but for {odd!r}, and was taken as nominal. To "
            "keep its order, correct that value or list it in missing_values=."
        )
    shown = _occurring(categories, factor.labels) if kind == "nominal" else ()
    column = replace(draft.column, shown=shown, places_unseen=kind == "ordinal")
    return _with_levels(replace(draft, column=column, notes=notes), factor, count_distinct)


def _on_declared_scale(draft: Draft, factor: Factor, categories: list[Any]) -> Draft:
    """The column on the levels that were listed for it, or else on its ordered categories."""
    role = draft.role
    if role.levels is None:
        scale = scales.on_scale(categories)
    else:
        listed = are_listed(role.levels, role.missing_values)
        scale = [
            level for level, is_missing in zip(role.levels, listed, strict=True) if not is_missing
        ]
    found = match_levels(factor.labels, scale, digits=True)
    unmatched = unmatched_labels(factor.labels, found)
    others = [label for label in unmatched if not scales.is_non_answer(label)]
    if others and role.levels is not None:
        raise refuse_undeclared(role.name, others, scale)
    notes = respelling_notes(role.name, factor.labels, found, scale)
    factor = factor.recoded([max(code, MISSING) for code in found], scale)
    if role.levels is None:
        _refuse_stray_levels(role.name, factor)
    column = replace(draft.column, declared=True, places_unseen=True)
    return _with_levels(
        replace(draft, column=column, notes=notes, non_answers=tuple(unmatched)), factor
    )


def _as_scale(draft: Draft, factor: Factor) -> Draft | None:
    """The column as ordinal, if its answers form a scale."""
    if not scales.may_be_scale(factor.labels):
        return None
    merged, notes = merge_spellings(factor, draft.role.name, ignores_case=True)
    non_answers = tuple(sorted(filter(scales.is_non_answer, merged.labels)))
    answers = [label for label in merged.labels if label not in non_answers]
    # Two answers have no order to speak of, but "Don't know" is off their scale too.
    if len(answers) < 3 and not (draft.role.kind or scales.is_rating(answers)):
        return None
    if not (levels := scales.scale_order(answers, "" if draft.role.kind else draft.role.name)):
        return None
    column = Column(draft.role.name, "ordinal", places_unseen=True)
    draft = replace(draft, column=column, notes=notes, is_scale=True, non_answers=non_answers)
    return _with_levels(draft, merged.arranged(levels))


def _with_levels(draft: Draft, factor: Factor, count_distinct: CountDistinct = None) -> Draft:
    if len(factor.labels) > MAX_LEVELS:
        n_levels = max(len(factor.labels), count_distinct() if count_distinct else 0)
        raise MixdistError(
            f"Column {draft.role.name!r} has {n_levels:,} levels, and the limit is "
            f"{MAX_LEVELS:,}. Group its rare levels, declare it numeric, or leave it out."
        )
    levels, counts, n_missing = tuple(factor.labels), factor.counts[:-1], int(factor.counts[-1])
    column = replace(draft.column, n_missing=n_missing, levels=levels, counts=counts)
    has_missing = bool(factor.codes.min() == MISSING)
    return replace(draft, column=column, cells=factor.codes, has_missing=has_missing)


def _refuse_stray_levels(name: Hashable, factor: Factor) -> None:
    occurs = factor.counts[:-1] > 0
    if occurs.any() and all(type(label) is int and abs(label) < 2**53 for label in factor.labels):
        values, counts = np.array(factor.labels, dtype=float)[occurs], factor.counts[:-1][occurs]
        _refuse_stray_codes(name, codes.stray_codes(values, counts, values.min(), values.max()))


def _require_order(name: Hashable, factor: Factor, *, is_categorical: bool) -> None:
    """Refuse labels that have no order of their own, in words that cannot be pasted as one."""
    if all(isinstance(label, _ORDERED_BY_VALUE) for label in factor.labels):
        return _refuse_stray_levels(name, factor)
    labels = " | ".join(map(repr, factor.labels[:_MOST_LISTED]))
    labels += " | ..." * (len(factor.labels) > _MOST_LISTED)
    hint = f" If its categories are in order, use df[{name!r}].cat.as_ordered()."
    raise MixdistError(
        f"Column {name!r} is declared ordinal, but its labels have no order that is known: "
        f"{labels}. List them as in ordinal={{{name!r}: [<lowest>, ..., <highest>]}}."
        + (hint if is_categorical else "")
    )
