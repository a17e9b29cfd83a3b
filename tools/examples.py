"""Run the Python in a Markdown page, and put its output and figures under each example.

A page's ```python blocks share one namespace and run in an empty folder. As in a notebook, the
value of a block's last expression is shown. Code between `<!-- check` and `-->` runs too but is
not shown: it asserts what the prose relies on.
"""

import ast
import contextlib
import io
import re
import tempfile
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import mixdist as md

_BLOCK = re.compile(
    r"^```python\n(?P<shown>.*?)^```$|^<!-- check\n(?P<check>.*?)^-->$", re.M | re.S
)
_DISPLAY = {"display.width": 96, "display.max_columns": 20, "display.precision": 3}


def with_output(page: str, name: str, keep: Callable[[Figure], str]) -> str:
    """The page with its results. `keep` stores a figure and returns the Markdown that shows it."""
    namespace = {"__name__": "__main__"}

    def run(block: re.Match[str]) -> str:
        # Blank lines in front make a traceback point at the page's own line.
        above = "\n" * (page.count("\n", 0, block.start()) + 1)
        printed = execute(above + (block["shown"] or block["check"]), name, namespace)
        figures = [keep(plt.figure(number)) for number in plt.get_fignums()]
        plt.close("all")
        if block["check"]:
            return ""
        output = [f"```{{code-block}} text\n:class: output\n\n{printed}\n```"] if printed else []
        return "\n\n".join([block[0], *output, *figures])

    plt.switch_backend("agg")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return _BLOCK.sub(run, page)


def execute(code: str, name: str, namespace: dict[str, Any]) -> str:
    """What the code prints, and then its last value. Any warning but mixdist's is an error."""
    tree = ast.parse(code, name)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    with (
        contextlib.redirect_stdout(io.StringIO()) as printed,
        pd.option_context(*(part for option in _DISPLAY.items() for part in option)),
        warnings.catch_warnings(action="error"),
    ):
        warnings.simplefilter("always", md.MixdistWarning)
        warnings.showwarning = lambda message, *_: print(f"MixdistWarning: {message}")
        exec(compile(tree, name, "exec"), namespace)
        value = last and eval(compile(ast.Expression(last.value), name, "eval"), namespace)
        if value is not None and not isinstance(value, Axes):
            print(value)
    return printed.getvalue().rstrip()
