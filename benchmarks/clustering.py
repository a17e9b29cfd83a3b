"""k-modes and k-prototypes, from the DataFrame to the labels."""

from functools import partial

import numpy as np
import pandas as pd

import mixdist as md
from benchmarks.tables import level_codes, planted, unit_scaled
from benchmarks.timing import job, race, report


@job
def kmodes() -> None:
    for columns, k in ((10, 5), (40, 8)):
        table = planted(200_000, columns, k=k)
        peers = {
            "kluster-fudge": partial(_kluster_fudge, table, k),
            "FasterKModes": partial(_faster_kmodes, table, k),
        }
        ours = {
            measure: partial(md.fit, table, k=k, algorithm="kmd", measure=measure)
            for measure in ("hamming", "udm")
        }
        times, found = race(peers | ours)
        peer_times = {name: times[name] for name in peers}
        excess = found["hamming"].objective / min(_mismatches(table, found[p]) for p in peers) - 1
        work = f"10 starts, 200,000 rows by {columns}, k = {k}"
        note = f"objective {excess:+.2%} against the better peer's (target: at most +1%)"
        report(f"kmd with hamming, {work}", times["hamming"], peer_times, 5, note)
        report(f"kmd with udm, {work}", times["udm"], peer_times, 4)


@job
def kprototypes() -> None:
    from FasterKModes import FasterKPrototypes

    table = planted(100_000, 10, 5)
    gamma = md.fit(table, k=5, algorithm="kpt").details["gamma"]

    def peer() -> None:
        model = FasterKPrototypes(5, n_init=10, gamma=gamma, random_state=0, print_log=False)
        cells = np.hstack([level_codes(table), unit_scaled(table)]).astype(np.float32)
        model.fit(cells, categorical=list(range(10)))

    times, _ = race(
        {"FasterKPrototypes": peer, "ours": lambda: md.fit(table, k=5, algorithm="kpt")}
    )
    report("kpt, 10 starts, 100,000 rows by 10 + 5 numeric, k = 5", times.pop("ours"), times, 15)


def _kluster_fudge(table: pd.DataFrame, k: int) -> np.ndarray:
    from kluster_fudge import KModes

    # Its default start is deterministic, and so would repeat one run ten times.
    return KModes(k, n_init=10, init_method="random").fit_predict(level_codes(table))


def _faster_kmodes(table: pd.DataFrame, k: int) -> np.ndarray:
    from FasterKModes import FasterKModes

    codes = level_codes(table).astype(np.uint8)
    model = FasterKModes(k, n_init=10, random_state=0, print_log=False)
    model.fit(codes)
    return model.predict(codes)


def _mismatches(table: pd.DataFrame, labels: np.ndarray) -> int:
    """The k-modes objective of any labels."""
    matches = sum(pd.crosstab(labels, table[name]).max(axis=1).sum() for name in table)
    return table.size - matches
