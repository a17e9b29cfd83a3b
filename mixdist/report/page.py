"""One self-contained HTML file of facts, tables and plots."""

import base64
import io
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mixdist.report import html
from mixdist.report.document import Document, Section
from mixdist.report.plots.canvas import Canvas

Block = Section | Callable[[Canvas], Axes]

_PIXELS_PER_INCH = 108
_STYLE = """
body{font:15px/1.5 system-ui,-apple-system,"Segoe UI",Roboto,Helvetica,Arial,sans-serif;
color:#1a1a1a;background:#fff;max-width:52em;margin:0 auto;padding:1.5em 1em 3em}
h1{font-size:1.55em;line-height:1.25;margin:.4em 0}
h2{font-size:1.2em;margin:2em 0 .5em;padding-bottom:.2em;border-bottom:1px solid #ccc}
nav a{color:#0060a0;margin-right:1em;text-decoration:none;display:inline-block}
aside{background:#fdf6e6;border-left:4px solid #e69f00;padding:.5em 1em;margin:1.2em 0}
aside ul{margin:.2em 0;padding-left:1.2em}
table{font-size:.93em}
figure{margin:1.6em 0}
img{display:block;max-width:100%;height:auto}
@media(max-width:520px){body{font-size:13px}body.mixdist table :is(th,td){padding:.2em .4em}}
@media print{nav{display:none}figure,table{break-inside:avoid}h2,.title{break-after:avoid}}
"""
# Text stays text in the pictures, so that the reader's browser finds a font for any script.
_PICTURES = {"svg.fonttype": "none", "svg.hashsalt": "mixdist"}
_drawing = threading.Lock()  # matplotlib's settings are global while they are borrowed


def write_page(file: Path, document: Document, chapters: Mapping[str, Sequence[Block]]) -> Path:
    """Write the document's facts and notes, and then each chapter that is not empty."""
    filled = list(enumerate(title for title, parts in chapters.items() if parts))
    links = "".join(f'<a href="#part-{n}">{html.escape(title)}</a>' for n, title in filled)
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{html.escape(document.title)}</title>",
        f'<style>{_STYLE}{html.STYLE}</style>\n</head>\n<body class="mixdist">',
        f"<h1>{html.escape(document.title)}</h1>\n<nav>{links}</nav>",
        html.facts(document),
    ]
    if document.notes:
        lines.append(f"<aside><strong>Notes</strong>{html.notes(document)}</aside>")
    for number, title in filled:
        lines.append(f'<h2 id="part-{number}">{html.escape(title)}</h2>')
        lines += [html.table(p) if isinstance(p, Section) else _figure(p) for p in chapters[title]]
    file.write_text("\n".join([*lines, "</body>\n</html>\n"]), encoding="utf-8")
    return file


def _figure(draw: Callable[[Canvas], Axes]) -> str:
    """A plot as an embedded SVG. It avoids pyplot, which would keep and might show the figure."""
    figure, picture = Figure(layout="constrained"), io.BytesIO()

    def canvas(wide: float, high: float) -> Axes:
        figure.set_size_inches(wide, high)
        return figure.add_subplot()

    with _drawing, style.context(["default", _PICTURES]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        title = draw(canvas).get_title()
        blank = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(picture, format="svg", metadata=blank)
    source = f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
    wide = round(figure.get_figwidth() * _PIXELS_PER_INCH)
    return f'<figure><img alt="{html.escape(title)}" width="{wide}" src="{source}"></figure>'
