"""Time mixdist beside its peers, in one run, and print the ratios."""

import argparse
import os
import platform

# Importing these enrols their jobs.
from benchmarks import (  # noqa: F401
    algorithms,
    clustering,
    diagnostics,
    distances,
    measures,
    mixtures,
    shapes,
    startup,
)
from benchmarks.timing import JOBS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)} (default: all)")
    chosen = parser.parse_args().jobs
    if unknown := set(chosen) - set(JOBS):
        parser.error(f"no such job: {', '.join(sorted(unknown))}")

    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    for name in chosen or JOBS:
        JOBS[name]()


if __name__ == "__main__":  # Dask's worker processes import this module
    main()
