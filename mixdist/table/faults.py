"""The errors of a table's columns, gathered into one with the keywords that mend them."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from mixdist.errors import MixdistError, listing

_MOST_CAUSES = 10


class UndeclaredMissingError(MixdistError):
    """A column's error that is mended by taking some `values` as missing.

    `cause` follows the column's name, so that columns with the same cause share a sentence.
    """

    def __init__(self, name: Hashable, cause: str, values: Sequence[Any]) -> None:
        super().__init__(f"Column {name!r} has {cause}")
        self.name, self.cause, self.values = name, cause, tuple(values)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.cause, self.values)


@dataclass(frozen=True)
class Remedy:
    """What makes a table readable: more missing values, columns to leave out, `missing="skip"`."""

    missing_values: dict[Hashable, tuple[Any, ...]]
    left_out: list[Hashable]
    skips_missing: bool


class TableError(MixdistError):
    """All that is wrong with a table's columns. `remedy` is None if no column would be left."""

    remedy: Remedy | None = None

    @classmethod
    def of(cls, errors: Sequence[MixdistError], remedy: Remedy | None) -> "TableError":
        """One error that lists the causes of several."""
        alike = defaultdict[str, list[Any]](list)
        for error in errors:
            alike[getattr(error, "cause", str(error))].append(error)
        causes = [
            f"Columns {listing(error.name for error in each)} have {cause}"
            if len(each) > 1 and isinstance(each[0], UndeclaredMissingError)
            else str(each[0])
            for cause, each in alike.items()
        ]
        lines = [f"- {cause}" for cause in causes[:_MOST_CAUSES]]
        if len(causes) > _MOST_CAUSES:
            lines.append(f"- And {len(causes) - _MOST_CAUSES:,} more.")
        title = f"The table has {len(causes):,} problems:"
        gathered = cls("\n".join([title, *lines]) if len(causes) > 1 else causes[0])
        gathered.remedy = remedy
        return gathered
