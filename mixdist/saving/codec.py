"""Nested values as JSON and arrays. All but the simplest are written `{tag: parts}`."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixdist.errors import MixdistError

_LONGEST_INLINE = 64  # arrays up to this size go in the JSON, sparing a member each


@dataclass(frozen=True)
class Form:
    """How one type is saved: the `parts` that describe a value, and how to `build` it again."""

    sort: Any
    parts: Callable[[Any], list[Any]]
    build: Callable[..., Any]


@dataclass(frozen=True)
class Format:
    """One format version: the result's attribute for each of the `fields`, and each tag's form.

    `lacking` has values for the attributes that only later versions hold.
    """

    fields: Mapping[str, str]
    forms: Mapping[str, Form]
    lacking: Mapping[str, Any]


def fields(names: str, **renamed: str) -> dict[str, str]:
    """A file's field `names`, each with its attribute: of the same name unless it is `renamed`."""
    return {name: renamed.get(name, name) for name in names.split()}


def record(sort: Any, fields: Mapping[str, str], build: Any = None) -> Form:
    """The form of a class, given the attribute for each field. They are its arguments too."""
    return Form(
        sort,
        lambda value: [{field: getattr(value, name) for field, name in fields.items()}],
        lambda saved: (build or sort)(**{name: saved[field] for field, name in fields.items()}),
    )


class Writer:
    """Turns values into JSON and a list of arrays. An object met twice is written once."""

    def __init__(self, forms: Mapping[str, Form]) -> None:
        self.forms = forms
        self.arrays: list[NDArray[Any]] = []
        self._seen: dict[int, tuple[int, Any]] = {}

    def __call__(self, value: Any) -> Any:
        if isinstance(value, np.number | np.bool_ | np.str_) and not isinstance(
            value, np.timedelta64
        ):
            value = value.item()
        if value is None or type(value) in (bool, int, str):
            return value
        if type(value) is float:
            return value if math.isfinite(value) else {"float": [str(value)]}
        if type(value) is list:
            return [each if type(each) is str else self(each) for each in value]
        if id(value) in self._seen:
            return {"same": self._seen[id(value)][0]}
        written = self._compound(value)
        self._seen[id(value)] = len(self._seen), value
        return written

    def _compound(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype != object and value.size > _LONGEST_INLINE:
            self.arrays.append(value)
            return {"member": len(self.arrays) - 1}
        for tag, form in self.forms.items():
            if isinstance(value, form.sort):
                return {tag: self(form.parts(value))}
        raise MixdistError(
            f"A value of type {type(value).__name__} cannot be saved: {value!r:.60}. If it is a "
            "label, convert its column or index to text and fit again. If it is an option or a "
            "detail of a plugin, make it text, numbers, an array or a table."
        )


class Reader:
    """Turns the JSON and arrays of a file back into values. It builds only the listed forms."""

    def __init__(self, forms: Mapping[str, Form], array: Callable[[int], NDArray[Any]]) -> None:
        self.forms, self.array = forms, array
        self._seen: list[Any] = []

    def __call__(self, node: Any) -> Any:
        if isinstance(node, list):
            return [each if type(each) is str else self(each) for each in node]
        if not isinstance(node, dict):
            return node
        ((tag, parts),) = node.items()
        if tag == "float":
            return float(*parts)
        if tag == "same":
            return self._seen[parts]
        self._seen.append(
            self.array(parts) if tag == "member" else self.forms[tag].build(*self(parts))
        )
        return self._seen[-1]
