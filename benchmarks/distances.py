"""All distances between the rows of a table."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import mixdist as md
from benchmarks.tables import level_codes, planted, unit_scaled
from benchmarks.timing import job, race, report

_DAISY = """
table <- read.csv(commandArgs(TRUE), stringsAsFactors = TRUE)
cat(system.time(cluster::daisy(table, metric = "gower"))[["elapsed"]])
"""


@job
def gower() -> None:
    from gower_exp import gower_matrix

    table = planted(10_000, 10, 10)

    def peer() -> None:
        cells = np.hstack([level_codes(table), unit_scaled(table)])
        gower_matrix(cells, cat_features=np.arange(20) < 10, n_jobs=-1)

    times, _ = race({"gower-exp": peer, "ours": lambda: md.dist(table, measure="gower")})
    note = ""
    if shutil.which("Rscript"):
        times["R daisy"] = _daisy_seconds(table)
    else:
        note = "R is not installed, so daisy was not timed"
    report("dist with gower, 10,000 rows by 10 + 10 numeric", times.pop("ours"), times, 50, note)


@job
def hamming() -> None:
    from scipy.spatial.distance import pdist

    table = planted(10_000, 14)
    times, _ = race(
        {
            "SciPy pdist": lambda: pdist(level_codes(table), "hamming"),
            "ours": lambda: md.dist(table, measure="hamming"),
        }
    )
    report("dist with hamming, 10,000 rows by 14", times.pop("ours"), times, 2)


def _daisy_seconds(table: pd.DataFrame) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        table.to_csv(path, index=False)
        return float(subprocess.check_output(["Rscript", "-e", _DAISY, path], text=True))
