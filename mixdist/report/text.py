"""Render an outline as plain text of at most 80 columns."""

import unicodedata
from collections.abc import Iterator

from mixdist.report.outline import Outline, Section

WIDTH = 80
_WIDEST_CELL = 38
_GAP = "  "


def as_text(outline: Outline) -> str:
    """The title, the facts, each table, and last the notes."""
    indent = max((len(name) for name, _ in outline.facts), default=0) + 2
    facts = [_wrap(f"{name}:".ljust(indent), fact) for name, fact in outline.facts]
    parts = [_wrap("", outline.title), "\n".join(facts), *map(_section, outline.sections)]
    if outline.notes:
        parts.append("\n".join(["Notes:", *(_wrap("- ", note) for note in outline.notes)]))
    return "\n\n".join(part for part in parts if part)


def _section(section: Section) -> str:
    """As R does, continue a table that is too wide in further blocks."""
    rows = [[_shorten(cell) for cell in row] for row in [section.header, *section.rows]]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def cell(row: list[str], column: int) -> str:
        padding = " " * (widths[column] - _width(row[column]))
        is_left = column == 0 or column in section.words
        return row[column] + padding if is_left else padding + row[column]

    tables = [
        "\n".join(_GAP.join(cell(row, column) for column in block).rstrip() for row in rows)
        for block in _blocks(widths)
    ]
    lines = [_wrap("", f"{section.title}:"), "\n\n".join(tables), _wrap("", section.footer)]
    return "\n".join(line for line in lines if line)


def _blocks(widths: list[int]) -> Iterator[list[int]]:
    block = [0]
    for column in range(1, len(widths)):
        if sum(widths[each] + len(_GAP) for each in block) + widths[column] > WIDTH:
            yield block
            block = [0]
        block.append(column)
    yield block


def _wrap(lead: str, text: str) -> str:
    room, lines = WIDTH - len(lead), [""]
    for word in _printable(text).split(" "):
        if lines[-1] and _width(f"{lines[-1]} {word}") > room:
            lines.append("")
        word = f"{lines.pop()} {word}".lstrip()
        while _width(word) > room:
            lines.append(_fitting(word, room))
            word = word[len(lines[-1]) :]
        lines.append(word)
    return lead + f"\n{' ' * len(lead)}".join(lines)


def _shorten(cell: str) -> str:
    """Cut the middle out of a long label, since long labels often differ only at the end."""
    cell = _printable(cell)
    if _width(cell) <= _WIDEST_CELL:
        return cell
    return f"{_fitting(cell, _WIDEST_CELL - 17)}...{_fitting(cell[::-1], 14)[::-1]}"


def _fitting(text: str, room: int) -> str:
    text = text[:room]
    while _width(text) > room:
        text = text[:-1]
    return text


def _printable(text: str) -> str:
    """Show line breaks and terminal codes instead of obeying them."""
    if text.isprintable():
        return text
    return "".join(
        repr(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") else char
        for char in text
    )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )
