"""A summary as facts, tables and notes, apart from how it is rendered."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Section:
    """A titled table of text. The first cell of each row labels it."""

    title: str
    header: list[str]
    rows: list[list[str]]
    footer: str = ""
    words: tuple[int, ...] = ()  # the columns that hold words, and so align left


@dataclass(frozen=True)
class Outline:
    """All that a summary says."""

    title: str
    facts: list[tuple[str, str]]
    sections: list[Section]
    notes: list[str] = field(default_factory=list)
