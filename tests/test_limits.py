"""What users really bring works. What is past a limit is refused before memory is taken."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest

import mixdist as md
from mixdist import limits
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
    assert_refused_early("levels would take", md.learn, with_levels(10_000, columns=3))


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


@pytest.mark.parametrize("keywords", [{"k": 10_000, "n_init": 100_000}, {"k": range(2, 10_000)}])
def test_absurd_searches_are_refused_before_any_start_is_drawn(keywords):
    assert_refused_early("an hour or so", md.fit, planted(20_000), algorithm="kpt", **keywords)


def test_medoids_under_a_slow_measure_are_refused_with_the_remedy():
    md.register_measure("mine", needs="rows")(lambda x, y: 1.0)
    table = planted(20_000)
    assert_refused_early("Lower max_rows", md.fit, table, k=3, measure="mine", algorithm="pam")
