"""Cluster a data file, or the bundled election survey, and print the summary."""

import argparse
import ast
import io
import os
import re
import sys
import warnings
from typing import Any

import mixdist as md

_HINT = (
    'On the command line, give md.fit\'s arguments as --fit "..." and md.read\'s as --read "...", '
    "written as in Python."
)


def main(arguments: list[str] | None = None) -> None:
    """Run `python -m mixdist`."""
    options = vars(_parser().parse_args(arguments))
    path, reading, fitting = options.pop("file"), options.pop("read", {}), options.pop("fit", {})
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        table = md.read(path, **reading) if path else md.datasets.load("anes96")
        # The summary's notes repeat the warnings.
        with warnings.catch_warnings(action="ignore", category=md.MixdistWarning):
            print(md.fit(table, **options | fitting).summary(), flush=True)
    except BrokenPipeError:  # as when piped into head
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except md.MixdistError as error:
        sys.exit(f"{error}\n{_HINT}" if re.search(r"\w=", str(error)) else str(error))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m mixdist", description=__doc__, argument_default=argparse.SUPPRESS
    )
    add = parser.add_argument
    add("file", nargs="?", default=None, help=".csv, .tsv, .txt, .xlsx, .parquet, .sav or .dta")
    add("--formula", help='as in "class ~ ordinal(rating) + region"')
    add("--k", type=int, help="the number of clusters (default: choose)")
    add("--measure")
    add("--algorithm")
    add("--criterion", help="for k: icl, bic, abic, aic, evidence or silhouette")
    add("--weights", metavar="COLUMN", help="sampling weights")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "COLUMN"}
    for kind in ("ordinal", "nominal", "numeric"):
        add(f"--{kind}", **several, help=f"columns to take as {kind}")
    add("--multi", **several, help="columns that list several answers in a cell")
    several |= {"metavar": "VALUE", "type": _value}
    add("--missing-values", **several, help="values to take as missing in all columns")
    python: dict[str, Any] = {"type": _keywords, "metavar": "ARGUMENTS"}
    add("--fit", **python, help="for md.fit, as in \"missing_values={'q1': [9]}\", or a whole call")
    add("--read", **python, help="for md.read, as in \"skiprows=2, decimal=','\"")
    return parser


def _value(text: str) -> float | str:
    if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text):
        return float(text) if "." in text else int(text)
    return text


def _keywords(text: str) -> dict[str, Any]:
    """The arguments of a call as an error message gives it. They are parsed, and never run."""
    inner = re.sub(r"(?s)^md\.\w+\(\w+,?(.*)\)\.?$", r"\1", text.strip())
    try:
        call: Any = ast.parse(f"f({inner})", mode="eval").body
        formula = zip(["formula"], call.args, strict=True) if call.args else ()
        named = [*formula, *((each.arg, each.value) for each in call.keywords)]
        return {str(name): ast.literal_eval(value) for name, value in named}
    except (SyntaxError, ValueError, TypeError, AttributeError) as error:
        message = f"write name=value as in Python, with plain values and text in quotes: {text}"
        raise argparse.ArgumentTypeError(message) from error


if __name__ == "__main__":
    main()
