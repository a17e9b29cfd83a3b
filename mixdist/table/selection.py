"""Which of the columns that were read take part, and the notes on a table's columns and rows.

A table in memory and one on Dask differ in how they are counted, and share these rules.
"""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace

from mixdist.errors import MixdistError, counted, listing, warn
from mixdist.table.columns import Draft, with_missing_level
from mixdist.table.duplicates import duplicate_notes
from mixdist.table.notes import recognition_notes
from mixdist.table.recognizers.misread import header_notes
from mixdist.table.roles import Role
from mixdist.table.schema import (
    CONSTANT,
    CONSTANT_WHERE_COMPLETE,
    IDENTIFIER,
    METADATA,
    NO_VALUES,
    WEIGHTLESS,
    Missing,
    Schema,
)
from mixdist.table.table import Table

_NOTES = {
    IDENTIFIER: "Left out as an identifier: {}. To use such a column, name it in the formula or "
    "declare its kind.",
    METADATA: "Left out as the survey platform's own records: {}. To use such a column, name it in "
    "the formula or declare its kind.",
    NO_VALUES: "Left out for having no values: {}.",
    WEIGHTLESS: "Left out for having the weight 0: {}.",
    CONSTANT: "Left out as constant: {}.",
    CONSTANT_WHERE_COMPLETE: "Left out as constant once incomplete rows were dropped: {}.",
}


def select_columns(
    drafts: list[Draft], missing: Missing, *, keeps_constant: bool
) -> tuple[Schema, list[Draft]]:
    """The schema, and the drafts of the columns that take part.

    Columns are selected before rows, so that a column which is left out causes no row's deletion.
    """
    if missing == "level":
        drafts = [draft if draft.left_out else with_missing_level(draft) for draft in drafts]
    if not keeps_constant and any(each.column.varies and not each.left_out for each in drafts):
        drafts = [
            draft if draft.left_out or draft.column.varies else replace(draft, left_out=CONSTANT)
            for draft in drafts
        ]
    schema = Schema({draft.column.name: draft.column for draft in drafts}, {}, missing)
    schema = schema.without({each.column.name: each.left_out for each in drafts if each.left_out})
    if not schema.used:
        raise _no_column_left(schema.left_out)
    return schema, [draft for draft in drafts if not draft.left_out]


def without_constants(table: Table) -> Table:
    """Leave out the columns that have one value in the rows that take part, and say so."""
    drops_rows = table.schema.missing == "drop"
    reasons = {
        column.name: CONSTANT_WHERE_COMPLETE if drops_rows and column.n_missing else CONSTANT
        for column in table.schema.used
        if not column.varies
    }
    if not reasons:
        return table
    table = table.without(reasons, *_left_out_notes(reasons))
    if not table.schema.used:
        raise _no_column_left(table.schema.left_out)
    return table


def reading_notes(
    table: Table,
    drafts: list[Draft],
    lost: tuple[float, float],
    read_kept: Callable[[Role], Draft],
    *,
    has_weights: bool,
) -> list[str]:
    """The notes on how a table was read. Leaving out an identifier also gives a warning.

    `lost` has the numbers of empty and of dropped rows. `read_kept` reads a column again without
    the dropped rows, whose values a note must not quote.
    """
    empty, dropped = lost
    schema, notes = table.schema, _left_out_notes(table.schema.left_out)
    if IDENTIFIER in schema.left_out.values():
        warn(notes[0])
    notes += recognition_notes(schema, drafts, has_weights=has_weights)
    # The notes on a column quote its values, except for an identifier's.
    quoted = [d for d in drafts if schema.left_out.get(d.column.name) in (None, IDENTIFIER)]
    for draft in quoted:
        with suppress(MixdistError):  # the kept rows alone may fail a check that all rows passed
            notes += (read_kept(draft.role) if dropped and draft.notes else draft).notes
    for rows, cause in ((empty, "no value at all"), (dropped, 'missing values (missing="drop")')):
        if rows:
            notes.append(f"{counted(rows, 'row')} with {cause} took no part.")
    return notes + duplicate_notes(table) + header_notes(schema.used)


def refuse_rowless(missing: Missing) -> MixdistError:
    """The error for a table whose every row of positive weight had to be left out."""
    if missing == "drop":
        return MixdistError('Every row is incomplete, so missing="drop" leaves none. Use "skip".')
    return refuse_weightless()


def refuse_weightless() -> MixdistError:
    """The error for a table in which every usable row has weight 0."""
    return MixdistError("The weights of all usable rows are 0. Give some row a positive weight.")


def _left_out_notes(left_out: Mapping[Hashable, str]) -> list[str]:
    named = {why: [name for name in left_out if left_out[name] == why] for why in _NOTES}
    return [_NOTES[why].format(listing(names)) for why, names in named.items() if names]


def _no_column_left(left_out: Mapping[Hashable, str]) -> MixdistError:
    reasons = [f"{name!r} ({reason})" for name, reason in left_out.items()]
    shown = f"Left out: {', '.join(reasons[:8])}{', ...' if len(reasons) > 8 else ''}."
    if IDENTIFIER in left_out.values():
        cause = "No column is left to use."
        remedy = "To use an identifier, name it in the formula or declare its kind."
    elif WEIGHTLESS in left_out.values():
        cause = "column_weights gives every column that varies the weight 0."
        remedy = "Raise at least one."
    else:
        cause = "No column tells the rows apart, so there is only 1 distinct row."
        remedy = "Give a column that varies."
    return MixdistError(f"{cause} {shown} {remedy}")
