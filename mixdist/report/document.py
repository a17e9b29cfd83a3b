"""A summary as facts, tables and notes, apart from how it is rendered."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Section:
    """A titled table of text. The first cell of each row labels it."""

    title: str
    header: list[str]
    rows: list[list[str]]
    footer: str = ""
    words: tuple[int, ...] = ()  # the columns that hold words, and so align left

    @property
    def filled(self) -> list[int]:
        """The columns that have anything in them, after the first."""
        columns = zip(self.header, *self.rows, strict=True)
        return [place for place, cells in enumerate(columns) if place and any(cells)]

    def is_left(self, column: int) -> bool:
        """Whether a column aligns left."""
        return column == 0 or column in self.words


@dataclass(frozen=True)
class Document:
    """All that a summary says."""

    title: str
    facts: list[tuple[str, str]]
    sections: list[Section]
    notes: list[str] = field(default_factory=list)


def side_by_side(section: Section, widths: list[int], room: int, gap: int) -> Iterator[list[int]]:
    """As R does, continue a table that is too wide in blocks that each repeat its first column."""
    block = [0]
    for column in section.filled:
        needed = sum(widths[each] + gap for each in block) + widths[column]
        if needed > room and len(block) > 1:
            yield block
            block = [0]
        block.append(column)
    yield block
