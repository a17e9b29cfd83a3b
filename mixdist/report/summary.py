"""The object that `summary()` returns."""

from mixdist.report.outline import Outline
from mixdist.report.text import as_text


class Summary:
    """A result in words and tables. Print it, or show it in a notebook."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline

    def as_text(self) -> str:
        """Plain text of at most 80 columns."""
        return as_text(self.outline)

    __str__ = __repr__ = as_text
