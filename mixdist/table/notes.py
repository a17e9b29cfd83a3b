"""The notes that say what was recognized in a table's columns, and how to read them otherwise."""

from collections import Counter, defaultdict
from collections.abc import Hashable

from mixdist.errors import counted, listing
from mixdist.table.columns import Draft
from mixdist.table.recognizers.codes import may_be_weights
from mixdist.table.schema import Schema
from mixdist.table.sources import NO_DUMMY, Box, Dummies, Item

_OVERRIDE = "Declare a column's kind to read it otherwise."


def recognition_notes(schema: Schema, drafts: list[Draft], *, has_weights: bool) -> list[str]:
    """One note for each way in which columns that take part were read other than by dtype."""
    used = {column.name: column for column in schema.used}
    drafts = [draft for draft in drafts if draft.column.name in used]
    names = defaultdict[str, list[Hashable]](list)
    lists = Counter[tuple[Hashable, str, bool]]()
    for draft in drafts:
        column, source = used[draft.column.name], draft.column.source
        if draft.is_scale:
            ends = f"{column.levels[0]!r} to {column.levels[-1]!r}"
            names[f"Read as ordinal, from {ends}"].append(column.name)
        if draft.was_text:
            names["Read as numeric, although held as text"].append(column.name)
        if isinstance(source, Box):
            names["Read as tick boxes, in which a blank is 'no'"].append(column.name)
        if isinstance(source, Item):
            lists[source.name, source.separator, source.blank_is_no] += 1

    notes = [f"{how}: {listing(each)}." for how, each in names.items()]
    notes += [
        f"Column {name!r} was split at {separator!r} into "
        f"{counted(n_items, 'yes/no column')}, and a blank is "
        + ("'no' in all." if blank_is_no else "missing, since 'none' is among its items.")
        for (name, separator, blank_is_no), n_items in lists.items()
    ]
    notes += [
        f"The dummies {listing(column.source.names, 3)} were joined into the column {name!r}"
        + (f", with the level {NO_DUMMY!r} where all are 0." if NO_DUMMY in column.levels else ".")
        for name, column in used.items()
        if isinstance(column.source, Dummies)
    ]
    if notes and any(draft.role.separator is None for draft in drafts):
        notes[-1] += f" {_OVERRIDE}"
    if off_scale := [draft for draft in drafts if draft.non_answers]:
        words = sorted({word for draft in off_scale for word in draft.non_answers}, key=str)
        where = dict.fromkeys(draft.column.inputs[0] for draft in off_scale)
        notes.append(f"Taken as missing: {listing(words, 4)}, in {listing(where)}.")
    return notes + _number_notes(drafts, has_weights=has_weights)


def _number_notes(drafts: list[Draft], *, has_weights: bool) -> list[str]:
    numeric = [draft for draft in drafts if draft.column.kind == "numeric" and not draft.role.kind]
    notes = [
        f"Column {draft.column.name!r} was clustered. Does it hold sampling weights? If so, pass "
        f"weights={draft.column.name!r}."
        for draft in numeric
        if not has_weights and not draft.role.named and may_be_weights(draft.column, draft.cells)
    ]
    if whole := [draft.column.name for draft in numeric if draft.may_be_codes]:
        notes.append(
            f"Whole numbers were taken as quantities in {listing(whole, 12)}. If any are codes, "
            "declare them with nominal= or ordinal=."
        )
    return notes
