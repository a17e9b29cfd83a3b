"""Small work, awkward tables, ten million rows, and Dask beyond its workers' memory."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import mixdist as md
from benchmarks.tables import planted
from benchmarks.timing import job, peak_megabytes, race, report

_TEN_MILLION = """
import mixdist
from benchmarks.tables import planted
table = planted(10_000_000, 15, 5)
open("/proc/self/clear_refs", "w").write("5")  # forget the peak that making the table reached
"""
_WORKER_LIMIT = 800e6


@job
def small() -> None:
    from kmodes.kmodes import KModes
    from sklearn.cluster import KMeans
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    table = planted(200, 10)
    times, _ = race(
        {
            "kmodes": lambda: KModes(5, init="Huang", n_init=10, random_state=0).fit(table),
            "auto": lambda: md.fit(table, k=5),
            "kmd": lambda: md.fit(table, k=5, algorithm="kmd"),
        }
    )
    for ours in ("auto", "kmd"):
        report(
            f"fit with {ours}, 10 starts, 200 rows by 10",
            times[ours],
            {"kmodes": times["kmodes"]},
            1,
        )

    row, result = table.head(1), md.fit(table, k=5)
    peer = make_pipeline(OneHotEncoder(), KMeans(5)).fit(table)
    times, _ = race(
        {"scikit-learn": lambda: peer.predict(row), "ours": lambda: result.predict(row)}
    )
    report("predict one row of 10 columns", times.pop("ours"), times, 0.5)


@job
def awkward() -> None:
    table, rng = planted(500_000, 12, 3), np.random.default_rng(0)
    gappy, weights = table.mask(rng.random(table.shape) < 0.1), rng.uniform(0.2, 5, len(table))
    names = list(table.select_dtypes("category"))
    text = table.astype(dict.fromkeys(names, "str"))
    calls = {
        "the default fit": partial(md.fit, k=5),
        "kmd": partial(md.fit, k=5, algorithm="kmd"),
        "learn": md.learn,
    }
    for work, call in calls.items():
        times, _ = race(
            {
                "plain": partial(call, table),
                "10% gaps": partial(call, gappy),
                "weights": partial(call, table, weights=weights),
                "text": partial(call, text),
                "factorize": lambda: [pd.factorize(text[name]) for name in names],
            }
        )
        work = f"{work}, 500,000 rows by 12 + 3 numeric"
        for burden in ("10% gaps", "weights"):
            report(f"{work}, with {burden}", times[burden], {"plain": times["plain"]}, 0.5)
        allowed = {"Categoricals and factorizing": times["plain"] + times["factorize"]}
        report(f"{work}, as text", times["text"], allowed, 1)


@job
def ten_million() -> None:
    tables = {rows: planted(rows, 15, 5) for rows in (1_000_000, 10_000_000)}
    times, _ = race({f"{n}": lambda t=t: str(md.fit(t, k=5).summary()) for n, t in tables.items()})
    small, large = times.values()
    held = tables.pop(10_000_000).memory_usage().sum() / 2**20
    peak = peak_megabytes(_TEN_MILLION + "str(mixdist.fit(table, k=5).summary())")
    print("The default fit and its summary, 15 + 5 numeric columns, k = 5")
    print(
        f"    10,000,000 rows take {large / small:.3g} times as long as 1,000,000 (target: at most "
        f"12): {large:.3g} s and {small:.3g} s\n"
        f"    the process peaks {peak - held:,.0f} MB above the table (target: under 3,000)"
    )


@job
def dask() -> None:
    import dask.dataframe as dd
    from distributed import Client, LocalCluster

    with tempfile.TemporaryDirectory() as folder:
        whole, copies = planted(250_000, 10, 10), 220
        for number in range(copies):
            numbers = whole.select_dtypes("number") + number / 1000
            whole.assign(**numbers).to_parquet(Path(folder, f"{number}.parquet"), compression=None)
        size = copies * whole.memory_usage().sum()
        options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": _WORKER_LIMIT}
        with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
            start = time.perf_counter()
            result = md.fit(dd.read_parquet(folder), k=5)
            seconds = time.perf_counter() - start
    print(f"The default fit on Dask, {result.sizes.sum():,} rows by 10 + 10 numeric in Parquet")
    times = size / (2 * _WORKER_LIMIT)
    print(
        f"    {seconds:.3g} s for {size / 1e9:.2g} GB, {times:.2g} times both workers' memory limit"
    )
