"""Time and peak memory of every public call, on tables of many shapes.

Run `python -m benchmarks.calls [shapes] [--calls PATTERN]`. Each shape is measured at its own size
and at a tenth of its rows, for the growth.
"""

import argparse
import re
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd

import mixdist as md
from benchmarks.tables import planted
from mixdist.estimators import Clusterer, Embedder

_ALL_PAIRS = 10_000  # the most rows for calls whose answer or work is rows by rows
_ROW_BY_ROW = 100_000


@dataclass(frozen=True)
class Shape:
    rows: int = 100_000
    categorical: int = 12
    numeric: int = 3
    levels: int | None = None
    k: int = 5
    text: bool = False
    gaps: float = 0
    weighted: bool = False

    def table(self) -> pd.DataFrame:
        table = planted(
            self.rows, self.categorical, self.numeric, self.k, seed=1, levels=self.levels
        )
        if self.gaps:
            table = table.mask(np.random.default_rng(1).random(table.shape) < self.gaps)
        if self.text:
            table = table.astype(dict.fromkeys(table.select_dtypes("category"), "str"))
        return table


SHAPES = {
    "usual": Shape(),
    "small": Shape(rows=200),
    "long": Shape(rows=5_000_000),
    "narrow": Shape(categorical=3, numeric=1),
    "wide": Shape(rows=20_000, categorical=450, numeric=50),
    "binary": Shape(levels=2),
    "levels": Shape(categorical=3, levels=2000),
    "text": Shape(text=True),
    "gaps": Shape(gaps=0.1),
    "weights": Shape(weighted=True),
    "k2": Shape(k=2),
    "k100": Shape(k=100),
}

# A call is prepared outside the clock, since a result keeps what it has worked out.
Prepare = Callable[[], Callable[[], Any]]


def calls(shape: Shape, folder: Path) -> dict[str, Prepare]:
    """Every public call that suits a table of this many rows."""
    table, k = shape.table(), shape.k
    keywords = (
        {"weights": np.random.default_rng(2).uniform(0.2, 5, shape.rows)} if shape.weighted else {}
    )
    fitted, learned = md.fit(table, k=k, **keywords), md.learn(table, **keywords)
    path, few, one = fitted.save(folder / "saved"), table.head(100), table.head(1)

    def of_result(call: Callable[[md.ClusterResult], Any]) -> Prepare:
        def prepare() -> Callable[[], Any]:
            fresh = md.fit(table, k=k, n_init=1, **keywords)
            return lambda: call(fresh)

        return prepare

    def fit(algorithm: str) -> Callable[[], Any]:
        return lambda: md.fit(table, k=k, algorithm=algorithm, **keywords)

    most_rows = {"hclust": _ALL_PAIRS, "mic2mac": _ROW_BY_ROW, "ecc": _ROW_BY_ROW}
    plain: dict[str, Callable[[], Any]] = {
        f"fit {name}": fit(name)
        for name in md.list_algorithms().index
        if shape.rows <= most_rows.get(name, np.inf)
    }
    plain |= {
        "fit, choosing k": lambda: md.fit(table, **keywords),
        "predict one row": lambda: fitted.predict(one),
        "predict": lambda: fitted.predict(table),
        "learn": lambda: md.learn(table, **keywords),
        "neighbors of 100": lambda: learned.neighbors(few, table, 5),
        "transform": lambda: learned.transform(
            table.head(20_000_000 // (shape.levels or 1) // table.shape[1])
        ),
        "dist of 5,000": lambda: md.dist(table.head(5000)),
        "load": lambda: md.load(path),
        "Clusterer": lambda: Clusterer(k).fit(table),
        "Embedder fit": lambda: Embedder().fit(table),
    }
    if shape.rows <= _ROW_BY_ROW:
        plain["compare"] = lambda: md.compare(table, k=k, **keywords)
    on_result: dict[str, Callable[[md.ClusterResult], Any]] = {
        "summary": lambda result: str(result.summary()),
        **{
            name: getattr(md.ClusterResult, name)
            for name in (
                "silhouette",
                "margins",
                "separation",
                "profile",
                "tidy",
                "stability",
                "prediction_strength",
            )
        },
        "score": lambda result: result.score(table.iloc[:, 0]),
        **{
            f"plot {kind}": lambda result, kind=kind: _draw(result, kind)
            for kind in ("profile", "silhouette", "map")
        },
        "report": lambda result: result.report(folder / "report.html"),
        "save": lambda result: result.save(folder / "again"),
    }
    prepared: dict[str, Prepare] = {name: lambda call=call: call for name, call in plain.items()}
    return prepared | {name: of_result(call) for name, call in on_result.items()}


def _draw(result: md.ClusterResult, kind: str) -> None:
    from matplotlib import pyplot

    figure = result.plot(kind).figure
    figure.canvas.draw()
    pyplot.close(figure)


def seconds(prepare: Prepare) -> float:
    """The best of up to three runs."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 1:
        call, start = prepare(), time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def megabytes(prepare: Prepare) -> float:
    """The peak of what the call allocates, in a run of its own, since tracing slows it."""
    call = prepare()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calls", description=__doc__)
    parser.add_argument("shapes", nargs="*", help=f"any of {', '.join(SHAPES)} (default: all)")
    parser.add_argument("--calls", default="", help="a regular expression")
    parser.add_argument("--quick", action="store_true", help="time only")
    options = parser.parse_args()
    matplotlib.use("agg")
    warnings.simplefilter("ignore", md.MixdistWarning)

    for name in options.shapes or SHAPES:
        shape = SHAPES[name]
        print(f"\n{name}: {shape}\n{'':22}{'seconds':>9}{'MB':>8}{'growth':>8}")
        with tempfile.TemporaryDirectory() as large, tempfile.TemporaryDirectory() as small:
            has_tenth = shape.rows >= 20_000 and not options.quick
            tenth = calls(replace(shape, rows=shape.rows // 10), Path(small)) if has_tenth else {}
            for call, prepare in calls(shape, Path(large)).items():
                if re.search(options.calls, call):
                    spent = seconds(prepare)
                    memory = "" if options.quick else f"{megabytes(prepare):,.0f}"
                    growth = f"{spent / seconds(tenth[call]):.1f}" if tenth else ""
                    print(f"{call:22}{spent:9.4f}{memory:>8}{growth:>8}", flush=True)


if __name__ == "__main__":
    main()
