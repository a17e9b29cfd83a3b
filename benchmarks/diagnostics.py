"""Silhouettes, the summary, and a comparison of ten measures."""

import time
from functools import partial

import numpy as np
import pandas as pd

import mixdist as md
from benchmarks.tables import planted
from benchmarks.timing import job, race, report
from mixdist.api import COMPARED

_DIAGNOSTICS_SECONDS = 3.0  # what compare may add to its fits, however many rows there are


@job
def silhouettes() -> None:
    from sklearn.metrics import silhouette_samples

    table = planted(10_000, 10, 2)
    one_hot = pd.get_dummies(table).to_numpy(dtype=float)
    for measure in ("udm", "gower"):
        result = md.fit(table, k=5, measure=measure)
        labels, matrix = result.labels.to_numpy(int), md.dist(table, measure=measure).to_numpy()
        times, found = race(
            {
                "ours": result.silhouette,
                "the one-hot table": partial(silhouette_samples, one_hot, labels),
                "the ready matrix": partial(
                    silhouette_samples, matrix, labels, metric="precomputed"
                ),
            }
        )
        ours, error = times.pop("ours"), np.abs(found["ours"] - found["the ready matrix"]).max()
        for source, seconds in times.items():
            work = f"silhouettes under {measure}, 10,000 rows by 10 + 2 numeric, against {source}"
            note = f"greatest difference {error:.1g}" if "matrix" in source else ""
            report(work, ours, {"scikit-learn": seconds}, 20, note)


@job
def silhouette_growth() -> None:
    fits = {
        f"{rows:,}": md.fit(planted(rows, 10, 2), k=5, measure="gower", n_init=1)
        for rows in (100_000, 1_000_000)
    }
    times, _ = race({rows: result.silhouette for rows, result in fits.items()})
    linear = {"ten times 100,000 rows": 10 * times["100,000"]}
    report("exact silhouettes under gower, 1,000,000 rows", times["1,000,000"], linear, 0.5)


@job
def summary() -> None:
    table, times = planted(1_000_000, 10, 2), []
    for _ in range(3):  # a result keeps its summary, so each turn needs a new fit
        start = time.perf_counter()
        result = md.fit(table, k=5)
        fitted = time.perf_counter()
        str(result.summary())
        times.append((fitted - start, time.perf_counter() - fitted))
    fit, ours = np.min(times, axis=0)
    report("summary beside its fit, 1,000,000 rows by 10 + 2 numeric", ours, {"fit": fit}, 4)


@job
def comparison() -> None:
    table = planted(100_000, 10, 2)
    times, _ = race(
        {
            "fits": lambda: [md.fit(table, k=5, measure=m, algorithm="pam") for m in COMPARED],
            "compare": lambda: str(md.compare(table, k=5).summary()),
        }
    )
    allowed = {f"ten fits plus {_DIAGNOSTICS_SECONDS:g} s": times["fits"] + _DIAGNOSTICS_SECONDS}
    work = "ten measures compared and summarized, 100,000 rows by 10 + 2 numeric, k = 5"
    report(work, times["compare"], allowed, 1)
