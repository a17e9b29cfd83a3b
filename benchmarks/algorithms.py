"""PAM, Mic2Mac, and the time for one pass of each batch algorithm."""

import time
from functools import partial
from unittest import mock

import numpy as np

import mixdist as md
from benchmarks.tables import planted
from benchmarks.timing import job, peak_megabytes, race, report
from mixdist.algorithms.centers import lloyd

_BATCH = {
    "kpt": {},
    "kms": {},
    "wkm": {},
    "mwkm": {},
    "ecc": {"update": "batch"},
    "scc": {},
    "cil": {},
    "woc": {},
}
_AT_SCALE = """
from benchmarks.tables import planted
import mixdist
mixdist.fit(planted(100_000, 10, 3), k=5, algorithm="mic2mac")
"""


@job
def pam() -> None:
    import kmedoids

    table = planted(10_000, 10, 5)
    matrix = md.dist(table, measure="gower").to_numpy()
    times, found = race(
        {
            "FasterPAM on a ready matrix": lambda: kmedoids.fasterpam(matrix, 5, random_state=0),
            "ours": lambda: md.fit(table, k=5, algorithm="pam"),
        }
    )
    excess = found.pop("ours").objective / found.popitem()[1].loss - 1
    note = f"loss {excess:+.2%} against the peer's (target: at most +0.5%)"
    report("pam, 10,000 rows by 10 + 5 numeric, k = 5", times.pop("ours"), times, 2, note)


@job
def mic2mac() -> None:
    tables = {"large": planted(100_000, 10, 3), "small": planted(10_000, 10, 3)}
    times, _ = race(
        {size: partial(md.fit, t, k=5, algorithm="mic2mac") for size, t in tables.items()}
    )
    peak = peak_megabytes(_AT_SCALE)
    print("mic2mac, 10 + 3 numeric columns, k = 5")
    print(
        f"    100,000 rows take {times['large'] / times['small']:.3g} times as long as 10,000 "
        f"(target: at most 25): {times['large']:.3g} s and {times['small']:.3g} s\n"
        f"    the process peaks at {peak:.0f} MB (target: under 1,000)"
    )


@job
def passes() -> None:
    for numeric, base in ((0, "kmd"), (3, "kpt")):
        table = planted(200_000, 12, numeric)
        names = ["kmd", *_BATCH] if not numeric else ["kpt", "kms", "wkm", "cil", "woc"]
        seconds = {name: min(_seconds_per_pass(table, name) for _ in range(5)) for name in names}
        slowest = max(seconds.keys() - {base}, key=seconds.__getitem__)
        work = f"One pass, 200,000 rows by 12 + {numeric} numeric: {slowest}, the slowest"
        note = ", ".join(f"{name} {1000 * each:.2f} ms" for name, each in seconds.items())
        report(work, seconds[slowest], {base: seconds[base]}, 1 / 3, note)


def _seconds_per_pass(table: object, name: str) -> float:
    """The time in the shared loop over its passes, for ten starts on one thread."""
    spent, run = [], lloyd.lloyd

    def timed(*arguments: object) -> md.Clustering:
        start = time.perf_counter()
        found = run(*arguments)
        spent.append((time.perf_counter() - start, found.passes))
        return found

    with mock.patch.object(lloyd, "lloyd", timed):
        md.fit(table, k=5, algorithm=md.algorithm(name, **_BATCH.get(name, {})), n_jobs=1)
    seconds, count = np.sum(spent, axis=0)
    return seconds / count
