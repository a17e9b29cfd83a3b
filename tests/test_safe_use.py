"""Several threads at once, a fork, and an installation that cannot be written to."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mixdist as md
from tests.algorithms.tables import planted

TABLE = planted(80, gaps=0.05)


def run(script, **environment):
    """What a new interpreter prints."""
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[1],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def at_once(tasks):
    start, interval = threading.Barrier(len(tasks)), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(len(tasks)) as pool:
            return list(pool.map(lambda task: (start.wait(), task())[1], tasks))
    finally:
        sys.setswitchinterval(interval)


FIRST_USE_THEN_FORK = """
import multiprocessing, sys
from concurrent.futures import ThreadPoolExecutor
import mixdist as md
from tests.algorithms.tables import planted

def labels(algorithm):
    result = md.fit(planted(80), "~ .", k=3, algorithm=algorithm, n_jobs=2)
    return result.labels.tolist(), str(result.summary())

md.workers._WORTH_THREADS = 0
names = ["auto", "kmd", "pam", "hclust", "mic2mac", "auto"]
sys.setswitchinterval(1e-4)
with ThreadPoolExecutor(len(names)) as pool:
    first = list(pool.map(labels, names))
print(first == list(map(labels, names)))
if sys.platform == "linux":
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(labels, names).get(120) == first
"""


def test_first_use_from_several_threads_and_then_a_fork():
    assert run(FIRST_USE_THEN_FORK) == "True\n"


@pytest.mark.parametrize("algorithm", ["auto", "pam"])
def test_threads_share_one_result(algorithm, tmp_path):
    def uses(result):
        return [
            lambda: str(result.summary()),
            lambda: result.predict(TABLE).tolist(),
            lambda: result.augment().to_csv(),
            lambda: result.stability(2).to_csv(),
            lambda: result.learned.transform(TABLE).to_csv(),
            lambda: md.load(result.save(tmp_path / "file")).tidy().to_csv(),
        ]

    alone, together = (md.fit(TABLE, k=[2, 3], n_init=2, algorithm=algorithm) for _ in range(2))
    assert at_once(uses(together) * 2) == [use() for use in uses(alone)] * 2


NOWHERE_TO_WRITE = """
import tempfile
def refuse(*arguments, **keywords):
    raise PermissionError("read-only file system")
tempfile.TemporaryFile = refuse  # how numba tries each place for its cache

import mixdist as md, pandas as pd
from mixdist.engine.kernels import lookups
print(md.dist(pd.DataFrame({"x": [-8, -3, 0]}), measure="gower").condensed.tolist())
print(lookups.fill_ratios.stats.cache_path)
"""


def test_kernels_compile_when_no_cache_can_be_written():
    assert run(NOWHERE_TO_WRITE) == "[0.625, 1.0, 0.375]\nNone\n"
