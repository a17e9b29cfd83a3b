"""Figures and tables as Markdown, which reads well in a terminal and goes into the docs as is."""

import math
from collections.abc import Sequence


def figure(value: float, digits: int = 3) -> str:
    """A score with no leading zero, or a dash for none."""
    return "-" if math.isnan(value) else f"{value:z.{digits}f}".replace("0.", ".", 1)


def print_heading(title: str) -> None:
    print(f"\n## {title}\n", flush=True)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if not rows:
        return
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in [header, ["-" * width for width in widths], *rows]:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
