"""Every measure against our own `hamming`, and the cost of learning."""

import itertools
from functools import partial

import numpy as np
import pandas as pd

import mixdist as md
from benchmarks.tables import planted
from benchmarks.timing import job, race, report

_DO_NOT_SPLIT = ("lin", "lin1", "anderberg", "jdm")


@job
def every_distance() -> None:
    table = planted(10_000, 14)
    names = md.list_measures().index

    def distances(name: str) -> None:
        md.dist(table, measure=name)

    times, _ = race({name: partial(distances, name) for name in names})
    base = {"hamming": times["hamming"]}
    for group, target in ((names.difference(_DO_NOT_SPLIT), 0.5), (_DO_NOT_SPLIT, 0.1)):
        slowest = max(group, key=times.__getitem__)
        work = f"dist, 10,000 rows by 14: {slowest}, the slowest of {len(group)} measures"
        report(work, times[slowest], base, target)


@job
def learning() -> None:
    table = planted(1_000_000, 20)

    def crosstabs() -> None:
        for r, s in itertools.islice(itertools.combinations(table, 2), 10):
            pd.crosstab(table[r], table[s])

    ours = {name: partial(md.learn, table, measure=name) for name in md.list_measures().index}
    times, _ = race({"pandas.crosstab of 10 pairs": crosstabs} | ours)
    slowest = max(ours, key=times.__getitem__)
    peer = {name: times[name] for name in times.keys() - ours.keys()}
    report(f"learn, 1,000,000 rows by 20: {slowest}, the slowest", times[slowest], peer, 1)


@job
def many_levels() -> None:
    table = planted(100_000, 10)
    rng = np.random.default_rng(0)
    one = table.assign(town=pd.Categorical(rng.integers(500, size=len(table))))
    two = one.assign(job=pd.Categorical(rng.integers(500, size=len(table))))
    times, _ = race({"one": partial(md.fit, one, k=5), "two": partial(md.fit, two, k=5)})
    print("The default fit of 100,000 rows by 10, with nominal columns of 500 levels")
    print(f"    one such column {times['one']:.3g} s; two {times['two']:.3g} s")


@job
def plugin() -> None:
    @md.register_measure("mid_rank")
    def mid_rank(column: md.ColumnCounts) -> np.ndarray:
        if column.kind == "nominal":
            return 1 - np.eye(len(column.levels))
        ranks = column.shares.cumsum() - column.shares / 2
        return np.abs(ranks[:, None] - ranks)

    small, large = planted(10_000, 14), planted(200_000, 10)
    calls = {
        "dist, 10,000 rows by 14": partial(md.dist, small),
        "kmd, 200,000 rows by 10": partial(md.fit, large, k=5, algorithm="kmd"),
    }
    for work, call in calls.items():
        times, _ = race({name: partial(call, measure=name) for name in ("mid_rank", "lsm")})
        report(f"A plugin's measure against a built-in: {work}", times.pop("mid_rank"), times, 0.8)
