"""What users really bring works. What is past a limit is refused before memory is taken."""

import os
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest

import mixdist as md
from mixdist import limits
from mixdist.workers import Workers
from tests.algorithms.tables import planted


@pytest.fixture
def memory(monkeypatch, tmp_path):
    """Set the free memory of a machine that is no container."""
    monkeypatch.setattr(limits, "_CONTAINER", tmp_path)
    return lambda free: monkeypatch.setattr(
        psutil, "virtual_memory", lambda: SimpleNamespace(available=free)
    )


def assert_refused_early(message, call, table, **keywords):
    tracemalloc.start()
    try:
        with pytest.raises(md.MixdistError, match=message):
            call(table, **keywords)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def with_levels(levels, columns=1):
    rng = np.random.default_rng(0)
    codes = {f"z{r}": rng.permutation(2 * levels) % levels for r in range(columns)}
    return pd.DataFrame(codes).astype("category")


@pytest.mark.parametrize(
    ("table", "k"),
    [
        (lambda: with_levels(5000), 3),
        (lambda: planted(30, 1000, 500, 500), 3),
        (lambda: planted(1500), 1000),
    ],
    ids=["levels", "columns", "clusters"],
)
def test_large_but_real_input_works(table, k):
    assert md.fit(table(), k=k, algorithm="kmd", n_init=1).labels.nunique() == k


@pytest.mark.parametrize("call", [md.fit, md.compare, md.dist, md.learn])
def test_too_many_levels_or_columns(call):
    assert_refused_early("'z0' has 10,001 levels", call, with_levels(10_001))
    with pytest.raises(md.MixdistError, match="10,001 columns"):
        call(pd.DataFrame(np.eye(3, 10_001)))


@pytest.mark.parametrize("call", [md.fit, md.compare])
@pytest.mark.parametrize("keywords", [{"k": 10_001}, {"k": range(2, 10**12)}, {"n_init": 10**9}])
def test_too_many_clusters_or_starts(call, keywords):
    with pytest.raises(md.MixdistError, match=rf"^{next(iter(keywords))} "):
        call(planted(30), **keywords)


def test_work_past_the_free_memory(memory):
    memory(4e9)
    table = planted(50_000)
    assert_refused_early("50,000 rows would take 10.0 GB", md.dist, table)
    assert_refused_early("A tree of 50,000", md.fit, table, k=3, algorithm="hclust")
    assert_refused_early("50,000 by 50,000", md.learn(table).pairwise, table)
    assert_refused_early("level tables would take", md.learn, with_levels(10_000, columns=3))


def test_absurd_work_is_refused_however_much_memory_there_is(memory):
    memory(1e15)
    md.register_measure("mine", needs="rows")(lambda x, y: pytest.fail("the work began"))
    assert_refused_early("an hour or so", md.dist, planted(100_000), measure="mine")


@pytest.mark.parametrize(
    ("folder", "limit", "used", "cache"),
    [
        (".", "memory.max", "memory.current", "inactive_file"),
        ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
    ],
)
def test_a_containers_limit_counts(memory, tmp_path, folder, limit, used, cache):
    memory(64e9)
    group = tmp_path / folder
    group.mkdir(exist_ok=True)
    (group / used).write_text("3000000000\n")
    (group / "memory.stat").write_text(f"anon 5\n{cache} 500000000\n")
    (group / limit).write_text("max\n")
    limits.require_memory(1e9, "This", "")
    (group / limit).write_text("4000000000\n")
    with pytest.raises(md.MixdistError, match=r"8\.0 GB of memory, and 1\.5 GB is available"):
        limits.require_memory(1e9, "This", "")


@pytest.fixture
def cgroups(monkeypatch, tmp_path, memory):
    """Mock the cgroups of a process on a machine with 64 GB free and 16 cores."""
    memory(64e9)
    monkeypatch.setattr(limits, "_MEMBERSHIP", tmp_path / "membership", raising=False)
    monkeypatch.setattr(limits, "_cpu_quota", limits._cpu_quota.__wrapped__)  # not cached
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)

    def write(files):
        for name, contents in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{contents}\n")

    return write


@pytest.mark.parametrize("host", ["", "/docker/4f2a"])
@pytest.mark.parametrize("tightest", ["", "slurm", "slurm/job:7", "slurm/job:7/step"])
@pytest.mark.parametrize(
    ("controller", "limit", "used"),
    [
        ("", "memory.max", "memory.current"),
        ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes"),
    ],
)
def test_the_least_memory_left_in_any_ancestor_counts(
    cgroups, controller, limit, used, tightest, host
):
    cgroups({"membership": f"3:pids:/other\n0:{controller}:{host}/slurm/job:7/step"})
    gigabytes = dict.fromkeys(["", "slurm", "slurm/job:7", "slurm/job:7/step"], (6, 1))
    for group, (most, taken) in (gigabytes | {tightest: (9, 7), "other": (1, 1)}).items():
        folder = f"./{controller}/{group}"
        cgroups({f"{folder}/{limit}": most * 10**9, f"{folder}/{used}": taken * 10**9})
    with pytest.raises(md.MixdistError, match=r"and 2\.0 GB is available"):
        limits.require_memory(1e9, "This", "")


V1 = {"membership": "2:cpuset:/\n1:cpu,cpuacct:/job", "cpu/job/cpu.cfs_period_us": 100_000}


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, 16),
        ({"cpu.max": "200000 100000"}, 2),
        ({"cpu.max": "1000 100000"}, 1),
        ({"cpu.max": "6400000 100000"}, 16),
        ({"membership": "0::/a/b", "a/cpu.max": "250000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ({"membership": "0::/a/b", "a/cpu.max": "800000 100000", "a/b/cpu.max": "4000 1000"}, 4),
        (V1 | {"cpu/job/cpu.cfs_quota_us": 300_000}, 3),
        (V1 | {"cpu/job/cpu.cfs_quota_us": -1}, 16),
        ({"membership": "junk", "cpu.max": ""}, 16),
        ({"membership": "0::/../gone", "cpu.max": "5 0"}, 16),
    ],
)
def test_a_cpu_quota_limits_all_but_an_explicit_number_of_threads(cgroups, files, threads):
    cgroups(files)
    assert [Workers.asked(n_jobs, None).threads for n_jobs in (None, 5)] == [threads, 5]


@pytest.mark.parametrize("keywords", [{"k": 10_000, "n_init": 100_000}, {"k": range(2, 10_000)}])
def test_absurd_searches_are_refused_before_any_start_is_drawn(keywords):
    assert_refused_early("an hour or so", md.fit, planted(20_000), algorithm="kpt", **keywords)


def test_medoids_under_a_slow_measure_are_refused_with_the_remedy():
    md.register_measure("mine", needs="rows")(lambda x, y: 1.0)
    table = planted(20_000)
    assert_refused_early("Lower max_rows", md.fit, table, k=3, measure="mine", algorithm="pam")
