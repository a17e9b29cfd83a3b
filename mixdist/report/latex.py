"""Render a `Document` as LaTeX that needs only the booktabs package."""

import re

from mixdist.report.document import Document, Section, column_blocks, stacked_blocks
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


def _stacked(section: Section, widths: dict[int, int]) -> str:
    """A table with each row's label above its cells. Each is a tabular, so that pages can break."""
    whole = sum(each + _PAD for each in widths.values())
    shares = (1000 * (each + _PAD) // whole / 1000 for each in widths.values())
    columns = "".join(rf"p{{\dimexpr{share:.3f}\linewidth-2\tabcolsep}}" for share in shares)
    header, *rows = (
        " & ".join(_paragraph(row[c]) for c in widths) + _END
        for row in [section.header, *section.rows]
    )
    span = rf"\multicolumn{{{len(widths)}}}{{@{{}}p{{\linewidth}}@{{}}}}"
    headings = (rf"{span}{{\itshape{_paragraph(text)}}}{_END}" for text in section.headings(_WIDTH))
    parts = [f"{heading}\n{row}" for heading, row in zip(headings, rows, strict=True)]
    parts[0] = "\n".join([r"\toprule", header, r"\midrule", parts[0]])
    parts[-1] += "\n\\bottomrule"
    tabulars = (f"\\begin{{tabular}}{{{columns}}}\n{part}\n\\end{{tabular}}" for part in parts)
    return "\n\\par\\smallskip\n".join(tabulars)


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
    tables = [_stacked(section, block) for block in stacked_blocks(section, _WIDTH)]
    lines = [_heading(section.title), "\n\\par\\medskip\n".join(tables or map(tabular, blocks))]
    if section.footer:
        lines.append(f"{_KEEP} {escape(section.footer)}")
    return "\n".join(lines)
