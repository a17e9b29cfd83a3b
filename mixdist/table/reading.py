"""The one door for tables: the arguments that every public call shares, read into a Table."""

from collections.abc import Hashable, Mapping
from typing import Any, TypedDict, get_args

import numpy as np
import pandas as pd

from mixdist.arrays import Bools, Floats
from mixdist.errors import MixdistError, check_choice, counted, listing, warn
from mixdist.limits import MAX_COLUMNS
from mixdist.table.beside import leak_notes, set_aside
from mixdist.table.cells import Cells, gaps_in, rows_kept
from mixdist.table.columns import (
    IDENTIFIER,
    NO_VALUES,
    Draft,
    read_column,
    weighted,
    with_gap_level,
)
from mixdist.table.duplicates import duplicate_notes
from mixdist.table.formula import parse_formula
from mixdist.table.misread import header_notes, refuse_misread
from mixdist.table.roles import Names, Ordinals, Role, assign_roles, find_written
from mixdist.table.schema import Missing, Schema
from mixdist.table.table import Table
from mixdist.table.weights import (
    by_row,
    read_column_weights,
    read_weights,
    refuse_rows,
    rescaled,
)
from mixdist.workers import Workers

_COPY_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


class TableKeywords(TypedDict, total=False):
    """The keywords that describe a table, and how to work on it. See `mixdist.fit`."""

    ordinal: Ordinals | None
    nominal: Names | None
    numeric: Names | None
    weights: Any
    freq_weights: Any
    column_weights: Mapping[Any, float] | None
    missing: Missing
    n_jobs: int | None
    progress: bool | None


def is_dask(data: object) -> bool:
    """Whether this is a Dask DataFrame, without importing Dask."""
    return type(data).__module__.startswith("dask") and hasattr(data, "columns")


def as_frame(data: Any, argument: str = "The table") -> pd.DataFrame:
    """A DataFrame for whatever table the user gave."""
    if isinstance(data, pd.DataFrame):
        return data
    if is_dask(data):
        raise MixdistError(
            f"{argument} is a Dask DataFrame, and this needs all rows together. Only learn, fit, "
            "predict, score and profile work on Dask. Compute a sample first."
        )
    if hasattr(data, "to_pandas"):  # Polars and Arrow
        return pd.DataFrame(data.to_pandas())
    if isinstance(data, pd.Series | np.ndarray | list | dict):
        try:
            return pd.DataFrame(data)
        except (ValueError, TypeError) as error:
            raise MixdistError(f"{argument} is not rows by columns: {error}") from error
    raise MixdistError(
        f"{argument} must be a pandas DataFrame, not {type(data).__name__}. "
        "Read a file with pandas first."
    )


def read_table(
    data: Any, formula: str | None, keywords: TableKeywords, truth: Any, workers: Workers
) -> Table:
    """Check and encode a table as the formula and keywords describe it."""
    frame = as_frame(data)
    if not len(frame):
        raise MixdistError("The table has no rows.")
    refuse_misread(frame)
    missing = keywords.get("missing", "skip")
    check_choice("missing", missing, get_args(Missing))
    roles, beside = read_roles(frame, formula, keywords, truth)
    sampling = read_weights(frame, keywords.get("weights"), "weights")
    frequencies = read_weights(frame, keywords.get("freq_weights"), "freq_weights")
    counts = counts_for_reading(sampling, frequencies)
    if counts is not None and not counts.any():
        raise refuse_weightless()

    columns = [(frame[role.name], role) for role in roles]
    work = 4 * len(frame) * len(roles) if len(frame) > 20_000 else 0
    drafts = workers.map(lambda column: read_column(*column, counts), columns, work=work)
    left_out = {draft.column.name: draft.left_out for draft in drafts if draft.left_out}
    used = [draft for draft in drafts if not draft.left_out]
    if not used:
        raise no_column_left(left_out)
    if missing == "level":
        used = [with_gap_level(draft) for draft in used]

    checked = used
    if missing == "raise":
        checked = [draft for draft in drafts if draft.left_out != IDENTIFIER]
    gaps = {draft.column.name: gaps_in(draft.cells) for draft in checked if draft.has_gaps}
    kept = rows_kept(frame.index, gaps, missing)
    empty = np.all(list(gaps.values()), axis=0) if len(gaps) == len(used) else np.zeros_like(kept)
    weights, copies = _row_weights(frame.index, kept & ~empty, sampling, frequencies)
    is_plain = bool((weights == 1).all())
    if not is_plain:
        used = workers.map(lambda draft: weighted(draft, weights), used, work=work)
        left_out |= {draft.column.name: NO_VALUES for draft in used if draft.column.is_empty}

    notes = left_out_notes(left_out) + [note for draft in drafts for note in draft.notes]
    notes += _row_notes(empty, kept, counts) + duplicate_notes(used, copies.sum())
    notes += header_notes([draft.column for draft in used])
    notes += leak_notes(frame, [draft.column.name for draft in used], beside)
    truth = beside.get("truth")
    return Table(
        Schema({draft.column.name: draft.column for draft in drafts + used}, left_out, missing),
        _cells(frame.index, used, kept),
        weights,
        copies,
        is_plain,
        read_column_weights(frame, keywords.get("column_weights")),
        None if truth is None else by_row(frame, truth, "truth").copy(),
        tuple(notes),
        frame.copy(deep=not _COPY_ON_WRITE),
    )


def no_column_left(left_out: Mapping[Hashable, str]) -> MixdistError:
    """The error for a table whose every column had to be left out."""
    reasons = [f"{name!r} ({reason})" for name, reason in left_out.items()]
    shown = f"Left out: {', '.join(reasons[:8])}{', ...' if len(reasons) > 8 else ''}."
    if IDENTIFIER in left_out.values():
        return MixdistError(
            f"No column is left to use. {shown} To use an identifier, name it in the formula or "
            "declare its kind."
        )
    return MixdistError(
        f"No column tells the rows apart, so there is only 1 distinct row. {shown} Give a column "
        "that varies."
    )


def read_roles(
    frame: pd.DataFrame, text: str | None, keywords: TableKeywords, truth: Any
) -> tuple[list[Role], dict[str, Any]]:
    """The columns that take part, and the weights and classes that were given beside them."""
    formula = None if text is None else parse_formula(text)
    if formula and formula.truth is not None:
        if truth is not None:
            raise MixdistError("Both truth= and the formula give the known classes. Keep one.")
        truth = find_written(frame, formula.truth, formula)
    beside = {
        "weights": keywords.get("weights"),
        "freq_weights": keywords.get("freq_weights"),
        "truth": truth,
    }
    beside = {argument: given for argument, given in beside.items() if given is not None}
    declared: Any = {kind: keywords.get(kind) for kind in ("ordinal", "nominal", "numeric")}
    roles = assign_roles(frame, formula, declared, set_aside(frame, beside))
    if len(roles) > MAX_COLUMNS:
        raise MixdistError(
            f"The table has {len(roles):,} columns, and the limit is {MAX_COLUMNS:,}. Select fewer."
        )
    return roles, beside


def counts_for_reading(sampling: Floats | None, frequencies: Floats | None) -> Floats | None:
    """How often each row counts when spellings and identifiers are judged: never at weight 0."""
    counts = None if frequencies is None else np.nan_to_num(frequencies)
    if sampling is not None and not sampling.all():
        return np.where(sampling == 0, 0.0, 1.0 if counts is None else counts)
    return counts


def counted_rows(
    index: pd.Index, takes_part: Bools, sampling: Floats | None, frequencies: Floats | None
) -> Floats:
    """How many rows each row stands for, or 0 if it teaches nothing."""
    copies = takes_part.astype(float)
    if frequencies is not None:
        refuse_rows(index, np.isnan(frequencies) & takes_part, "freq_weights is missing")
        copies = np.where(takes_part, frequencies, 0)
    if sampling is not None:
        refuse_rows(index, np.isnan(sampling) & (copies > 0), "weights is missing")
        copies[sampling == 0] = 0
    return copies


def _row_weights(
    index: pd.Index, takes_part: Bools, sampling: Floats | None, frequencies: Floats | None
) -> tuple[Floats, Floats]:
    if not takes_part.any():
        raise MixdistError('Every row has a gap, so missing="drop" leaves none. Use "skip".')
    copies = counted_rows(index, takes_part, sampling, frequencies)
    if not copies.any():
        raise refuse_weightless()
    return (copies if sampling is None else copies * rescaled(sampling, copies)), copies


def refuse_weightless() -> MixdistError:
    """The error for a table in which no row counts."""
    return MixdistError("The weights of all usable rows are 0. Give some row a positive weight.")


def _cells(index: pd.Index, drafts: list[Draft], kept: Bools) -> Cells:
    columns = {draft.column.name: draft.cells for draft in drafts}
    unseen = {draft.column.name: draft.unseen for draft in drafts if draft.unseen}
    return Cells(index.copy(), columns, kept, unseen)


def left_out_notes(left_out: Mapping[Hashable, str]) -> list[str]:
    """Notes on the columns that were left out, with a warning for identifiers."""
    notes = []
    if names := [name for name, reason in left_out.items() if reason == IDENTIFIER]:
        notes.append(
            f"Left out as an identifier: {listing(names)}. To use such a column, name it in the "
            "formula or declare its kind."
        )
        warn(notes[0])
    if names := [name for name, reason in left_out.items() if reason == NO_VALUES]:
        notes.append(f"Left out for having no values: {listing(names)}.")
    return notes


def _row_notes(empty: Bools, kept: Bools, counts: Floats | None) -> list[str]:
    notes = []
    for rows, cause in ((empty & kept, "no value at all"), (~kept, 'gaps (missing="drop")')):
        if number := int(np.count_nonzero(rows) if counts is None else counts[rows].sum()):
            notes.append(f"{counted(number, 'row')} with {cause} took no part.")
    return notes
