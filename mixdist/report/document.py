"""The content of a summary, independent of its rendering as text, HTML or LaTeX."""

from collections.abc import Iterator
from dataclasses import dataclass, field

MOST_CLUSTERS = 20  # in a table with rows for each cluster; a footer points to the rest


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
        """The positions of the columns that are not empty, apart from the first."""
        columns = zip(self.header, *self.rows, strict=True)
        return [place for place, cells in enumerate(columns) if place and any(cells)]

    def is_left(self, column: int) -> bool:
        """Whether a column aligns left."""
        return column == 0 or column in self.words


@dataclass(frozen=True)
class Document:
    """The content of a summary: a title, named `facts`, tables (`sections`) and `notes`."""

    title: str
    facts: list[tuple[str, str]]
    sections: list[Section]
    notes: list[str] = field(default_factory=list)


def column_blocks(section: Section, widths: list[int], room: int, pad: int) -> Iterator[list[int]]:
    """A table's columns in blocks that fit in `room`. As in R, each repeats the first column."""
    block = [0]
    for column in section.filled:
        needed = sum(widths[each] + pad for each in block) + widths[column]
        if needed > room and len(block) > 1:
            yield block
            block = [0]
        block.append(column)
    yield block
