"""The object that `summary()` returns."""

from mixdist.report.document import Document
from mixdist.report.html import as_html
from mixdist.report.latex import as_latex
from mixdist.report.text import as_text


class Summary:
    """A result in words and tables. Print it, show it in a notebook, or put it in a paper."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def as_text(self) -> str:
        """Plain text of at most 80 columns."""
        return as_text(self.document)

    def as_html(self) -> str:
        """An HTML fragment with its own style and no scripts, as a notebook shows it."""
        return as_html(self.document)

    def as_latex(self) -> str:
        """A LaTeX fragment for a document that loads ``booktabs``.

        Labels in scripts other than Latin need XeLaTeX or LuaLaTeX, and a font that has them.
        """
        return as_latex(self.document)

    __str__ = __repr__ = as_text
    _repr_html_ = as_html
