"""Cluster a CSV file, or the bundled election survey, and print the summary."""

import argparse
import io
import os
import sys
import warnings

import pandas as pd

import mixdist as md


def main(arguments: list[str] | None = None) -> None:
    """Run `python -m mixdist`."""
    parser = argparse.ArgumentParser(prog="python -m mixdist", description=__doc__)
    parser.add_argument("csv", nargs="?", help="read with plain pandas.read_csv")
    parser.add_argument("--formula", help='as in "class ~ ordinal(rating) + region"')
    parser.add_argument("--k", type=int, help="the number of clusters (default: choose)")
    parser.add_argument("--measure")
    parser.add_argument("--algorithm", default="auto")
    parser.add_argument("--criterion", help="for k: icl, bic, abic, aic, evidence or silhouette")
    options = vars(parser.parse_args(arguments))

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    path = options.pop("csv")
    try:
        table = pd.read_csv(path) if path else md.datasets.load("anes96")
    except (OSError, ValueError) as error:
        sys.exit(f"pandas cannot read {path}: {error}")
    try:
        # The summary's notes repeat the warnings.
        with warnings.catch_warnings(action="ignore", category=md.MixdistWarning):
            print(md.fit(table, **options).summary(), flush=True)
    except BrokenPipeError:  # as when piped into head
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except md.MixdistError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
