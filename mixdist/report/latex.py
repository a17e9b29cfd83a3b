"""Render a `Document` as LaTeX that needs only the booktabs package."""

import re

from mixdist.report.document import Document, Section, column_blocks
from mixdist.report.lettering import printable, width

_WIDTH = 80  # small characters across the text of a plain article
_WIDEST_CELL = 30
_PAD = 3
_END = r" \tabularnewline"  # \raggedright takes over the usual double backslash

_KEEP = r"\par\nopagebreak\smallskip"

_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # after a row or \item they would start an argument
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",  # the default text font has no straight double quote
        "\N{LESS-THAN OR EQUAL TO}": r"\ensuremath{\leq}",
        "\N{GREATER-THAN OR EQUAL TO}": r"\ensuremath{\geq}",
        "\N{MINUS SIGN}": r"\ensuremath{-}",
    }
)
_LIGATURE = re.compile(r"([-,])(?=\1)")
_MINUS = re.compile(r"^-(?=\d+\.\d+$)")
_LONG_WORD = re.compile(r"\S{16}(?=\S{4})")


def as_latex(document: Document) -> str:
    """A fragment: the title, the facts, each table, and last the notes."""
    facts = [rf"{escape(name)} & {_paragraph(fact)}{_END}" for name, fact in document.facts]
    parts = [
        "% Needs \\usepackage{booktabs}\n\\begin{flushleft}\\small",
        rf"\textbf{{{escape(document.title)}}}\par\nopagebreak\medskip",
        "\n".join([r"\begin{tabular}{@{}lp{0.78\linewidth}@{}}", *facts, r"\end{tabular}"]),
        *map(_section, document.sections),
    ]
    if document.notes:
        items = [rf"\item {escape(note)}" for note in document.notes]
        parts.append("\n".join([_heading("Notes"), r"\begin{itemize}", *items, r"\end{itemize}"]))
    return "\n\n".join([*parts, "\\end{flushleft}\n"])


def escape(text: str) -> str:
    """Text that prints as it was typed."""
    return _LIGATURE.sub(r"\1{}", printable(text).translate(_ESCAPES))


def _heading(title: str) -> str:
    return rf"\bigskip\parbox{{\linewidth}}{{\raggedright\bfseries {escape(title)}}}" + _KEEP


def _paragraph(text: str) -> str:
    """A cell that wraps, even within a long name that has no spaces."""
    cuts = [0, *(word.end() for word in _LONG_WORD.finditer(text))]
    pieces = (escape(text[a:b]) for a, b in zip(cuts, [*cuts[1:], len(text)], strict=True))
    return r"\raggedright " + r"\allowbreak{}".join(pieces)


def _section(section: Section) -> str:
    rows = [section.header, *section.rows]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def alignment(column: int) -> str:
        if widths[column] > _WIDEST_CELL:
            return rf"p{{{_WIDEST_CELL / _WIDTH:.2f}\linewidth}}"
        return "l" if section.is_left(column) else "r"

    def cell(text: str) -> str:
        return _paragraph(text) if width(text) > _WIDEST_CELL else _MINUS.sub("$-$", escape(text))

    def tabular(block: list[int]) -> str:
        header, *body = (" & ".join(cell(row[c]) for c in block) + _END for row in rows)
        opening = rf"\begin{{tabular}}{{@{{}}{''.join(map(alignment, block))}@{{}}}}"
        rules = [r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
        return "\n".join([opening, *rules, r"\end{tabular}"])

    blocks = column_blocks(section, [min(each, _WIDEST_CELL) for each in widths], _WIDTH, _PAD)
    lines = [_heading(section.title), "\n\\par\\medskip\n".join(map(tabular, blocks))]
    if section.footer:
        lines.append(f"{_KEEP} {escape(section.footer)}")
    return "\n".join(lines)
