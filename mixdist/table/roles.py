"""Which columns take part, and what the formula and the keywords say about each."""

import re
from collections.abc import Hashable, Iterable, Iterator, KeysView, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from mixdist.errors import MixdistError, listing, suggestion
from mixdist.table.dtypes import plain_label
from mixdist.table.formula import Formula, Kind

Names = Hashable | Iterable[Hashable]
Ordinals = Names | Mapping[Any, Iterable[Any] | None]

_HEAD_ROWS = 100  # searched for a hint in an error message


@dataclass(frozen=True)
class Role:
    """What the formula and the keywords declare of one column: its kind, levels and weight.

    `named` is false if the column was selected only by default or by the formula's dot. `separator`
    is that of a multi-select column, or empty if it is to be found. `left_out` is any reason not
    to read the column at all.
    """

    name: Hashable
    kind: Kind | None = None
    levels: list[Any] | None = None
    named: bool = False
    weight: float = 1.0
    separator: str | None = None
    missing_values: tuple[Any, ...] = ()
    left_out: str = ""


def as_names(given: Any) -> list[Hashable]:
    """A list of names, for a name or several."""
    return list(given) if pd.api.types.is_list_like(given) else [given]


def find_column(frame: pd.DataFrame, name: object, argument: str, hint: str = "") -> Hashable:
    """Return `name` if the table has such a column, and refuse it otherwise."""
    if has_column(frame, name):
        return name
    if isinstance(name, str) and name in frame.index.names:
        hint = "It is in the index: use df.reset_index()."
    raise MixdistError(
        f"{argument} names {name!r}, which is not a column of the table. "
        + (hint or suggestion(name, frame.columns))
    )


def has_column(frame: pd.DataFrame, name: object) -> bool:
    """Whether `name` is a column's whole name, and not just the first level of one."""
    # To Python, but not to pandas, True is the name 1.
    return pd.api.types.is_hashable(name) and name in set(frame.columns) and name in frame.columns


def find_written(frame: pd.DataFrame, written: str, formula: Formula) -> Hashable:
    """Find a column by its name as a formula writes it, where 3 and "3" look alike."""
    if has_column(frame, written):
        return written
    hint = "A formula here has no intercept: leave it out." if written in ("0", "1") else ""
    for name in frame.columns:
        text = str(name)
        if text == written:
            return name
        if written in text and text in formula.text and re.search(r"[^\w.]", text):
            hint = f"Put a name that holds symbols in backticks: `{text}`."
    return find_column(frame, written, "The formula", hint)


def require_unique(frame: pd.DataFrame, names: Iterable[Hashable]) -> None:
    """Refuse if any of `names` belongs to several columns."""
    if not frame.columns.is_unique:
        repeated = set(frame.columns[frame.columns.duplicated()])
        if clashes := list(dict.fromkeys(name for name in names if name in repeated)):
            raise MixdistError(
                f"More than one column is named {listing(clashes)}. Rename or drop the others."
            )


def assign_roles(
    frame: pd.DataFrame,
    formula: Formula | None,
    declared: Mapping[Kind, Ordinals | None],
    multi: Names | Mapping[Any, str | None] | None,
    auxiliary: Mapping[Hashable, str],
) -> list[Role]:
    """The role of each selected column. `auxiliary` names those of weights and known classes."""
    others: list[Hashable] = [name for name in frame.columns if name not in auxiliary]
    roles = _select(frame, formula, others) if formula else {name: Role(name) for name in others}
    for name in roles:
        if auxiliary.get(name) == "truth":
            raise MixdistError(
                f"Column {name!r} holds the known classes, so it cannot also be clustered. "
                "Take it off the right of the formula."
            )
    for kind, declaration in declared.items():
        for name, levels in _declarations(frame, kind, declaration):
            if name in roles:
                roles[name] = _declare(roles[name], kind, levels)
    if multi is not None and not isinstance(multi, Mapping):
        names: list[Any] = [multi] if has_column(frame, multi) else as_names(multi)
        multi = dict.fromkeys(names)
    for name, separator in (multi or {}).items():
        if find_column(frame, name, "multi=") in roles:
            roles[name] = _declare_multi(roles[name], separator)
    if clashes := [
        name for name, role in roles.items() if role.kind and role.separator is not None
    ]:
        raise MixdistError(
            f"Column {clashes[0]!r} is declared both {roles[clashes[0]].kind} and multi. Keep one."
        )
    if not roles:
        raise MixdistError("No column is left to use. Give a table or a formula with at least one.")
    require_unique(frame, [*roles, *auxiliary])
    return list(roles.values())


def _select(frame: pd.DataFrame, formula: Formula, dot: list[Hashable]) -> dict[Hashable, Role]:
    roles: dict[Hashable, Role] = {}
    for term in formula.terms:
        for name in dot if term.name is None else [find_written(frame, term.name, formula)]:
            if term.removed:
                roles.pop(name, None)
                continue
            role = roles.get(name, Role(name))
            if term.kind is not None:
                role = _declare(role, term.kind, term.levels)
            if term.separator is not None:
                role = _declare_multi(role, term.separator)
            roles[name] = replace(role, named=role.named or term.name is not None)
    return roles


def _declarations(
    frame: pd.DataFrame, kind: Kind, declaration: Ordinals | None
) -> Iterator[tuple[Hashable, Any]]:
    """Each column that `ordinal=`, `nominal=` or `numeric=` names, with its levels or None."""
    if isinstance(declaration, Mapping) and kind != "ordinal":
        raise MixdistError(f"{kind}= takes a name or a list of names. Only ordinal= has levels.")
    if isinstance(declaration, Mapping):
        for name, levels in declaration.items():
            yield find_column(frame, name, "ordinal="), levels
    elif declaration is not None:
        for name in [declaration] if has_column(frame, declaration) else as_names(declaration):
            yield find_column(frame, name, f"{kind}=", _levels_hint(frame, kind, name)), None


def _levels_hint(frame: pd.DataFrame, kind: Kind, name: object) -> str:
    """A hint for a user who gave a column's levels in place of its name."""
    if kind == "ordinal" and isinstance(name, str) and not has_column(frame, name):
        for column, cells in frame.head(_HEAD_ROWS).items():
            if any(isinstance(cell, str) and cell == name for cell in cells):
                return f"It is a level: write ordinal={{{column!r}: [{name!r}, ...]}}."
    return ""


def _declare(role: Role, kind: Kind, levels: Any) -> Role:
    if role.kind not in (None, kind):
        raise MixdistError(
            f"Column {role.name!r} is declared both {role.kind} and {kind}. Keep one of the two."
        )
    if levels is None:
        return replace(role, kind=kind, named=True)
    levels = _checked_levels(role.name, levels)
    if role.levels not in (None, levels):
        raise MixdistError(f"Column {role.name!r} is given two orders of levels. Keep one.")
    return replace(role, kind=kind, levels=levels, named=True)


def _declare_multi(role: Role, separator: object) -> Role:
    if not isinstance(separator, str | None):
        raise MixdistError(
            f"multi= gives column {role.name!r} the separator {separator!r}. Give text, as in "
            f"multi={{{role.name!r}: ';'}}."
        )
    return replace(role, separator=separator or role.separator or "", named=True)


def _checked_levels(name: Hashable, given: Any) -> list[Any]:
    if isinstance(given, pd.CategoricalDtype) and given.ordered:
        given = given.categories
    is_unordered = isinstance(given, Set | Mapping) and not isinstance(given, KeysView)
    if not pd.api.types.is_list_like(given) or is_unordered:
        raise MixdistError(
            f"The levels of column {name!r} must be a list, lowest first, not {given!r}."
        )
    levels = [plain_label(level) for level in given]
    if not levels:
        raise MixdistError(f"Column {name!r} is given no levels. List them, lowest first.")
    seen = set()
    for level in levels:
        if not pd.api.types.is_hashable(level) or pd.isna(level) is True:
            raise MixdistError(f"{level!r} cannot be a level of column {name!r}. Remove it.")
        if level in seen:
            raise MixdistError(f"The levels of column {name!r} list {level!r} twice. Keep one.")
        seen.add(level)
    return levels
