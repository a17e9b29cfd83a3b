"""Render a `Document` as plain text of at most 80 columns."""

import re
from itertools import zip_longest

from mixdist.report.document import COLUMNS, Document, Section, column_blocks, stacked_blocks
from mixdist.report.lettering import shorten, width, wrap

WIDTH = 80
_WIDEST_CELL = 38
_PADDING = "  "
_QUOTED = re.compile(r"""(?<!\S)(['"]).+?\1(?![^ ,;])""")
_TIE = "\N{NO-BREAK SPACE}"


def as_text(document: Document) -> str:
    """The title, the facts, each table, and last the notes."""
    indent = max((len(name) for name, _ in document.facts), default=0) + 2
    facts = [_fact(f"{name}:".ljust(indent), fact) for name, fact in document.facts]
    parts = [_wrap("", document.title), "\n".join(facts), *map(_section, document.sections)]
    if document.notes:
        parts.append("\n".join(["Notes:", *(_wrap("- ", note) for note in document.notes)]))
    return "\n\n".join(part for part in parts if part)


def _fact(lead: str, fact: str) -> str:
    """A fact, wrapped. Abridged captions are hard enough to read without a line break in them."""
    if "..." not in fact:
        return _wrap(lead, fact)
    tied = _QUOTED.sub(lambda quoted: quoted[0].replace(" ", _TIE), fact)
    return _wrap(lead, tied).replace(_TIE, " ")


def _section(section: Section) -> str:
    tables = [_stacked(section, block) for block in stacked_blocks(section, WIDTH)]
    table = "\n\n".join(tables or _plain(section))
    lines = [_wrap("", f"{section.title}:"), table, _wrap("", section.footer)]
    return "\n".join(line for line in lines if line)


def _plain(section: Section) -> list[str]:
    rows = [
        [shorten(row[0], WIDTH), *(shorten(cell, _WIDEST_CELL) for cell in row[1:])]
        for row in [section.header, *section.rows]
    ]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def line(row: list[str], block: list[int]) -> str:
        return _PADDING.join(_padded(row[c], widths[c], section.is_left(c)) for c in block).rstrip()

    blocks = column_blocks(section, widths, WIDTH, len(_PADDING))
    return ["\n".join(line(row, block) for row in rows) for block in blocks]


def _stacked(section: Section, widths: dict[int, int]) -> str:
    """A table with each row's label on a line of its own, and its cells wrapped under that."""
    gap = _PADDING if sum(widths.values()) + len(_PADDING) * len(widths) <= WIDTH else " "
    lefts = [section.is_left(c) or section.title != COLUMNS for c in widths]  # as wrapped words are
    lines, headings = [], ["", *section.headings(WIDTH)]
    for heading, row in zip(headings, [section.header, *section.rows], strict=True):
        lines += wrap(heading, WIDTH) if heading else []
        for cells in zip_longest(*(wrap(row[c], room) for c, room in widths.items()), fillvalue=""):
            padded = map(_padded, cells, widths.values(), lefts)
            lines.append((_PADDING + gap.join(padded)).rstrip())
    return "\n".join(lines)


def _padded(text: str, room: int, is_left: bool) -> str:
    padding = " " * (room - width(text))
    return text + padding if is_left else padding + text


def _wrap(lead: str, text: str) -> str:
    return lead + f"\n{' ' * len(lead)}".join(wrap(text, WIDTH - len(lead)))
