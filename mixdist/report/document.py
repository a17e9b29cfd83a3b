"""The content of a summary, independent of its rendering as text, HTML or LaTeX."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from mixdist.report.captions import abridged, is_long
from mixdist.report.lettering import printable, width

MOST_CLUSTERS = 20  # in a table with rows for each cluster; a footer points to the rest
COLUMNS = "Columns"  # the title of the table that gives each caption whole, with its column's name
_NARROWEST_CELL = 12  # "dissatisfied", which six clusters have room for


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

    @property
    def has_questions(self) -> bool:
        """Whether any row is labelled by something longer than a name."""
        return any(is_long(row[0]) for row in self.rows)

    def headings(self, room: int) -> list[str]:
        """The rows' labels, for lines of their own: whole in `COLUMNS`, and elsewhere abridged."""
        texts = {place: printable(row[0]) for place, row in enumerate(self.rows)}
        return list((texts if self.title == COLUMNS else abridged(texts, room)).values())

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


def stacked_blocks(section: Section, room: int) -> list[dict[int, int]]:
    """The width of each column in each block, if the rows' labels need lines of their own.

    The cells then wrap, so that one block is mostly enough. Other tables get an empty list.
    """
    widths = [max(map(width, cells)) for cells in zip(section.header, *section.rows, strict=True)]
    filled = section.filled
    if not section.has_questions or widths[0] + sum(widths[c] + 2 for c in filled) <= room:
        return []
    fits = (w for w in range(room) if sum(min(widths[c], w) + 2 for c in filled) <= room)
    widest = max([_NARROWEST_CELL, *fits])
    widths = [0, *(min(each, widest) for each in widths[1:])]
    blocks = column_blocks(section, widths, room - 1, 1)
    return [{column: widths[column] for column in block[1:]} for block in blocks]
