"""Render a `Document` as plain text of at most 80 columns."""

from mixdist.report.document import Document, Section, column_blocks
from mixdist.report.lettering import shorten, width, wrap

WIDTH = 80
_WIDEST_CELL = 38
_PADDING = "  "


def as_text(document: Document) -> str:
    """The title, the facts, each table, and last the notes."""
    indent = max((len(name) for name, _ in document.facts), default=0) + 2
    facts = [_wrap(f"{name}:".ljust(indent), fact) for name, fact in document.facts]
    parts = [_wrap("", document.title), "\n".join(facts), *map(_section, document.sections)]
    if document.notes:
        parts.append("\n".join(["Notes:", *(_wrap("- ", note) for note in document.notes)]))
    return "\n\n".join(part for part in parts if part)


def _section(section: Section) -> str:
    rows = [[shorten(c, _WIDEST_CELL) for c in row] for row in [section.header, *section.rows]]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def cell(row: list[str], column: int) -> str:
        padding = " " * (widths[column] - width(row[column]))
        return row[column] + padding if section.is_left(column) else padding + row[column]

    tables = [
        "\n".join(_PADDING.join(cell(row, column) for column in block).rstrip() for row in rows)
        for block in column_blocks(section, widths, WIDTH, len(_PADDING))
    ]
    lines = [_wrap("", f"{section.title}:"), "\n\n".join(tables), _wrap("", section.footer)]
    return "\n".join(line for line in lines if line)


def _wrap(lead: str, text: str) -> str:
    return lead + f"\n{' ' * len(lead)}".join(wrap(text, WIDTH - len(lead)))
