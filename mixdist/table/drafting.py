"""Read all the selected columns of a table, in memory or on Dask, and derive those they imply."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from mixdist.arrays import Floats
from mixdist.errors import MixdistError, listing
from mixdist.limits import MAX_COLUMNS
from mixdist.table.cells import is_missing, refuse_missing
from mixdist.table.columns import Draft, read_column
from mixdist.table.dtypes import plain_series
from mixdist.table.faults import Remedy, TableError, UndeclaredMissingError
from mixdist.table.formula import Kind
from mixdist.table.missing_values import masked
from mixdist.table.recognizers import choices
from mixdist.table.recognizers.identifiers import CountDistinct
from mixdist.table.recognizers.scales import is_non_answer, scale_order
from mixdist.table.roles import Role
from mixdist.table.schema import Missing
from mixdist.table.sources import NO_DUMMY, SEVERAL_DUMMIES, Answers, Box, Dummies, Source
from mixdist.workers import Workers

_HEAD_ROWS = 200  # read first: most 0/1 columns that are not dummies overlap in these


@dataclass(frozen=True, eq=False)
class Values:
    """A column's values as the user has them, with their frequency weights, if there are any.

    On Dask they are an extract, and `count_distinct` is given if that lacks some values.
    """

    series: pd.Series
    freq: Floats | None
    count_distinct: CountDistinct = None


# Derives the column of a set of dummies, in so many of the first rows or in all.
Fetch = Callable[[Dummies, int | None], Values]


def read_columns(
    columns: Sequence[tuple[Role, Values]],
    rows: float,
    missing: Missing,
    fetch: Fetch,
    workers: Workers,
) -> list[Draft]:
    """The drafts of the columns, or one error with all that is wrong with them."""
    values_of = {role.name: values for role, values in columns}
    work = reading_work(len(columns[0][1].series), len(columns))
    read = workers.map(lambda column: _read_or_mend(*column), columns, work=work)
    drafts = [draft for own, _ in read for draft in own]
    drafts = _with_dummies(_with_boxes(drafts, values_of, rows), fetch)

    errors = [error for _, own in read for error in own]
    incomplete = [d for d in drafts if missing == "raise" and d.has_missing]
    for draft in incomplete:
        absent = draft.index[is_missing(draft.cells)]
        errors.append(refuse_missing(draft.column.name, absent, draft.column.n_missing))
    if errors:
        failed = [(role, own) for (role, _), (own, bad) in zip(columns, read, strict=True) if bad]
        codes = {role.name: own[0].role.missing_values for role, own in failed if own}
        remedy = Remedy(codes, [role.name for role, own in failed if not own], bool(incomplete))
        is_usable = any(not draft.left_out and draft.column.varies for draft in drafts)
        raise TableError.of(errors, remedy if is_usable else None)
    _require_few_and_distinct(drafts)
    return drafts


def read_in_memory(
    frame: Any, roles: Sequence[Role], freq: Floats | None, missing: Missing, workers: Workers
) -> list[Draft]:
    """The drafts of the columns of a DataFrame, or of a mapping from name to Series."""
    columns = [(role, Values(frame[role.name], freq)) for role in roles]

    def fetch(dummies: Dummies, rows: int | None) -> Values:
        own = {name: frame[name].iloc[:rows] for name in dummies.names}
        return Values(dummies.values(own), None if freq is None else freq[:rows])

    rows = len(columns[0][1].series) if freq is None else float(freq.sum())
    return read_columns(columns, rows, missing, fetch, workers)


def reading_work(rows: int, columns: int) -> float:
    """The operations in reading so many cells. Short columns gain nothing from threads."""
    return 4 * rows * columns if rows > 20_000 else 0


def _read_or_mend(role: Role, values: Values) -> tuple[list[Draft], list[MixdistError]]:
    """A column's drafts and errors. After an error, the drafts are those of the mended column."""
    try:
        return _read(role, values), []
    except UndeclaredMissingError as error:
        if set(error.values) <= set(role.missing_values):
            return [], [error]
        more = replace(role, missing_values=(*role.missing_values, *error.values))
        drafts, later = _read_or_mend(more, values)
        return drafts, [error, *later]
    except MixdistError as error:
        return [], [error]


def _read(role: Role, values: Values) -> list[Draft]:
    separator = role.separator
    if separator is None or role.left_out:
        draft = read_column(values.series, role, values.freq, values.count_distinct)
        if not (separator := draft.separator):
            return [draft]
    series = plain_series(values.series, role.name)
    labels = series.dropna().unique().tolist()
    if not separator:
        text = "\n".join(map(str, labels))
        separator = next((each for each in choices.SEPARATORS if each in text), ";")
    non_answers = tuple(sorted(filter(is_non_answer, labels)))
    role = replace(role, missing_values=(*role.missing_values, *non_answers))
    answers = Answers(series, separator, role.missing_values, values.freq)
    items = choices.find_items(role.name, answers)
    if not items:
        return [read_column(masked(series, labels), role, values.freq)]
    drafts = [
        _derived(f"{role.name}: {item.text}", item, role, Values(item.values(answers), values.freq))
        for item in items
    ]
    return [replace(draft, non_answers=non_answers) for draft in drafts]


def _derived(
    name: Hashable, source: Source, role: Role, values: Values, kind: Kind = "nominal"
) -> Draft:
    """The draft of a column with these derived values, whose source had this role."""
    draft = read_column(values.series, Role(name, kind, named=True), values.freq)
    column = replace(draft.column, source=source, missing_values=role.missing_values, shown=())
    return replace(draft, column=column, role=role)


def _with_boxes(drafts: list[Draft], values_of: dict[Hashable, Values], rows: float) -> list[Draft]:
    marks = choices.find_boxes((draft.column for draft in drafts if draft.is_undeclared), rows)

    def as_box(draft: Draft) -> Draft:
        name, codes = draft.column.name, draft.column.missing_values
        box, values = Box(name, marks[name]), values_of[name]
        ticks = Values(box.values(values.series, codes), values.freq)
        return _derived(name, box, replace(draft.role, missing_values=codes), ticks)

    return [as_box(draft) if draft.column.name in marks else draft for draft in drafts]


def _with_dummies(drafts: list[Draft], fetch: Fetch) -> list[Draft]:
    """The drafts with each set of dummies as one column, in the place of its first."""
    plain = {draft.column.name: draft for draft in drafts if draft.is_undeclared}
    names, merged = {draft.column.name for draft in drafts}, dict[Hashable, Draft]()
    tried = set[Dummies]()
    for _ in range(2):  # once the dummies of job_type are joined, those of job are a set
        free = [draft.column for name, draft in plain.items() if name not in merged]
        for prefix, dummies in choices.dummy_sets(free):
            if dummies in tried or not merged.keys().isdisjoint(dummies.names):
                continue
            tried.add(dummies)
            name = f"{prefix}_*" if prefix in {*names, "is", "has"} else prefix
            if draft := _joined(name, dummies, [plain[each].role for each in dummies.names], fetch):
                merged |= dict.fromkeys(dummies.names, draft)
                names.add(name)
    return list(dict.fromkeys(merged.get(draft.column.name, draft) for draft in drafts))


def _joined(name: str, dummies: Dummies, roles: list[Role], fetch: Fetch) -> Draft | None:
    """The column that the dummies stand for, or None if they are separate columns."""
    are_alike = len({role.weight for role in roles}) == 1
    if not are_alike or SEVERAL_DUMMIES in set(fetch(dummies, _HEAD_ROWS).series):
        return None
    draft = _derived(name, dummies, roles[0], values := fetch(dummies, None))
    counts = dict(zip(draft.column.levels, draft.column.counts, strict=True))
    n_neither = counts.pop(NO_DUMMY, 0)
    if SEVERAL_DUMMIES in counts or not choices.exclude_each_other([*counts.values()], n_neither):
        return None
    is_scale = len(counts) > 2 and scale_order(draft.column.levels, name)
    return _derived(name, dummies, roles[0], values, "ordinal") if is_scale else draft


def _require_few_and_distinct(drafts: list[Draft]) -> None:
    names = pd.Index([draft.column.name for draft in drafts], dtype=object, tupleize_cols=False)
    if len(names) > MAX_COLUMNS:
        raise MixdistError(
            f"With a column for each item of its multi-select questions, the table has "
            f"{len(names):,} columns, and the limit is {MAX_COLUMNS:,}. Select fewer."
        )
    if not names.is_unique:
        raise MixdistError(
            "An item of a multi-select question would have the name of another column, "
            f"{listing(names[names.duplicated()])}. Rename that column."
        )
