"""Render a `Document` as HTML, for a notebook or a report."""

import html

from mixdist.report.document import Document, Section
from mixdist.report.lettering import printable, width

_LONG_CELL = 28

# No rule sets a text colour or a background, so a notebook's own theme shows through.
STYLE = """
.mixdist dl{display:grid;grid-template-columns:max-content 1fr;gap:.15em 1.2em;margin:.8em 0}
.mixdist dl dt{font-weight:600;float:none;width:auto;margin:0;padding:0}
.mixdist dl dd{float:none;width:auto;margin:0;padding:0}
.mixdist :is(h1,h3,dd,li,p){overflow-wrap:anywhere}
.mixdist .title{font-weight:600;margin:1.4em 0 .4em}
.mixdist .scroll{overflow-x:auto}
.mixdist table{border-collapse:collapse;table-layout:auto;margin:0;border-top:1.5px solid;
border-bottom:1.5px solid;font-variant-numeric:tabular-nums}
.mixdist table thead{border-bottom:1px solid}
.mixdist table :is(th,td){padding:.2em .7em;text-align:right;vertical-align:top;white-space:nowrap}
.mixdist table tbody th{font-weight:400}
.mixdist table .left{text-align:left}
.mixdist table .long{white-space:normal;overflow-wrap:anywhere;min-width:13em;max-width:26em}
.mixdist table.questions td{white-space:normal;overflow-wrap:normal;min-width:0;padding:.2em .5em}
.mixdist .footer{font-size:.9em;opacity:.8;margin:.5em 0}
"""


def as_html(document: Document) -> str:
    """A fragment that carries its own style."""
    parts = [f"<h3>{escape(document.title)}</h3>", facts(document), *map(table, document.sections)]
    if document.notes:
        parts += ['<p class="title">Notes</p>', notes(document)]
    # Without these two classes, a notebook typesets whatever lies between two dollar signs.
    opening = '<div class="mixdist tex2jax_ignore mathjax_ignore">'
    return "\n".join([opening, f"<style>{STYLE}</style>", *parts, "</div>"])


def escape(text: str) -> str:
    """The text, made safe for an HTML element or attribute."""
    return html.escape(printable(text))


def facts(document: Document) -> str:
    """The facts as a description list."""
    pairs = (f"<dt>{escape(name)}</dt><dd>{escape(fact)}</dd>" for name, fact in document.facts)
    return f"<dl>{''.join(pairs)}</dl>"


def notes(document: Document) -> str:
    """The notes as a list."""
    return f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in document.notes)}</ul>"


def table(section: Section) -> str:
    """One section. A wide table scrolls, and a long label wraps, so nothing is cut."""
    columns = [0, *section.filled]

    def row(cells: list[str], is_header: bool = False) -> str:
        parts = []
        for column in columns:
            cell = cells[column]
            tag = "th" if is_header or column == 0 else "td"
            classes = ["left"] * section.is_left(column) + ["long"] * (width(cell) > _LONG_CELL)
            attribute = f' class="{" ".join(classes)}"' if classes else ""
            parts.append(f"<{tag}{attribute}>{escape(cell)}</{tag}>")
        return f"<tr>{''.join(parts)}</tr>"

    opening = '<table class="questions">' if section.has_questions else "<table>"
    lines = [
        f'<p class="title">{escape(section.title)}</p>',
        f'<div class="scroll">{opening}<thead>{row(section.header, True)}</thead><tbody>',
        *map(row, section.rows),
        "</tbody></table></div>",
    ]
    if section.footer:
        lines.append(f'<p class="footer">{escape(section.footer)}</p>')
    return "\n".join(lines)
