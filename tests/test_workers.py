"""Threads and progress bars."""

import os
import threading
import time

import pytest

import mixdist as md
from mixdist.workers import Workers
from tests.algorithms.tables import planted

MUCH = 1e12


@pytest.mark.parametrize(("n_jobs", "threads"), [(None, 6), (-1, 6), (-2, 5), (-99, 1), (9, 9)])
def test_n_jobs_counts_as_in_joblib(n_jobs, threads, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    assert Workers.asked(n_jobs, None).threads == threads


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
