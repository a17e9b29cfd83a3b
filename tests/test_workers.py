"""Threads and progress bars."""

import math
import os
import pickle
import threading
import time

import joblib
import pytest
from joblib.externals.loky import get_reusable_executor

import mixdist as md
from mixdist.workers import Workers
from tests.algorithms.tables import planted

MUCH = 1e12


@pytest.fixture
def six_cores(monkeypatch):
    """A machine with six cores and no other limit."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    monkeypatch.setattr("mixdist.limits._cpu_quota", lambda: math.inf, raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


@pytest.mark.usefixtures("six_cores")
@pytest.mark.parametrize(("n_jobs", "threads"), [(None, 6), (-1, 6), (-2, 5), (-99, 1), (9, 9)])
def test_n_jobs_counts_as_in_joblib(n_jobs, threads):
    assert Workers.asked(n_jobs, None).threads == threads


@pytest.mark.usefixtures("six_cores")
@pytest.mark.parametrize(
    ("value", "threads"),
    [("1", 1), (" 3 ", 3), ("4,2", 4), ("64", 6), *((odd, 6) for odd in ["", "0", "-1", "all"])],
)
def test_omp_num_threads_limits_all_but_an_explicit_number(value, threads, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", value)
    counts = [Workers.asked(n_jobs, None).threads for n_jobs in (None, -1, -2, 5)]
    assert counts == [threads, threads, max(threads - 1, 1), 5]


@pytest.mark.usefixtures("six_cores")
def test_a_joblib_worker_does_not_take_every_core():
    tasks = [joblib.delayed(getattr)(Workers.asked(n, None), "threads") for n in (None, 3)]
    assert joblib.Parallel(2, backend="threading")(tasks) == [1, 3]
    assert joblib.Parallel(1)(tasks) == [6, 3]
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert Workers.asked(None, None).threads == 6
        assert joblib.Parallel(2)(tasks) == [1, 3]
    get_reusable_executor().shutdown()


@pytest.mark.usefixtures("six_cores")
def test_a_pickled_result_follows_the_limits_of_the_process_that_uses_it(monkeypatch):
    pickled = pickle.dumps(md.learn(planted(30), measure="gower"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr("mixdist.workers.ThreadPoolExecutor", lambda *_, **__: pytest.fail("pool"))
    assert pickle.loads(pickled).pairwise(planted(2000)).shape == (2000, 2000)


@pytest.mark.parametrize(
    ("keyword", "value"),
    [("n_jobs", 0), ("n_jobs", 1.5), ("n_jobs", "2"), ("n_jobs", True), ("progress", "no")],
)
def test_a_bad_keyword_is_refused_by_name(keyword, value):
    with pytest.raises(md.MixdistError, match=keyword):
        md.fit(planted(30), k=2, **{keyword: value})


def test_tasks_run_at_once_and_come_back_in_order():
    together = threading.Barrier(3, timeout=10)

    def task(item):
        together.wait()
        time.sleep(0.01 * (2 - item))
        return item

    assert Workers(3).map(task, range(3), work=MUCH) == [0, 1, 2]


@pytest.mark.parametrize(("threads", "work"), [(1, MUCH), (4, 10)])
def test_one_thread_or_little_work_stays_on_the_callers_thread(threads, work):
    seen = Workers(threads).map(lambda _: threading.get_ident(), range(5), work=work)
    assert seen == [threading.get_ident()] * 5


def test_tasks_within_a_task_stay_on_its_thread():
    workers = Workers(2)

    def outer(_):
        inner = workers.map(lambda _: threading.get_ident(), range(4), work=MUCH)
        return inner == [threading.get_ident()] * 4

    assert workers.map(outer, range(3), work=MUCH) == [True] * 3


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_a_failure_reaches_the_caller_and_stops_the_other_tasks(error):
    workers, steps, before = Workers(2), [], set(threading.enumerate())

    def task(item):
        if item == 0:
            raise error
        workers.map(lambda _: steps.append(time.sleep(0.002)), range(1000), work=MUCH)

    with pytest.raises(error):
        workers.map(task, range(4), work=MUCH)
    assert len(steps) < 1000
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(("progress", "shown"), [(True, True), (False, False), (None, False)])
def test_a_quick_fit_shows_a_bar_only_when_asked(progress, shown, capsys):
    md.fit(planted(30), k=2, progress=progress)
    printed = capsys.readouterr()
    assert (printed.out, bool(printed.err)) == ("", shown)


@pytest.mark.parametrize("terminal", [True, False])
def test_long_work_shows_a_bar_only_in_a_terminal(terminal, monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    monkeypatch.setattr("mixdist.workers._QUIET_SECONDS", 0.005)

    def slow(item):
        time.sleep(0.004)
        return item

    assert Workers(1, None).map(slow, range(5), work=0, title="Waiting") == list(range(5))
    assert ("Waiting" in capsys.readouterr().err) == terminal
