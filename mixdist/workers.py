"""Threads and progress bars. No pool outlives a call, so forking is safe."""

import numbers
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ContextDecorator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from mixdist.errors import MixdistError, check_flag
from mixdist.limits import available_cores

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_WORTH_THREADS = 500_000  # operations; below this, starting threads costs more than it saves
_QUIET_SECONDS = 2.0

# In a pool's threads, `stop` is the event that tells them to stop.
_thread = threading.local()


@dataclass(frozen=True)
class Workers:
    """A runner of tasks: how many threads a call may use, and whether it shows progress."""

    n_jobs: int = 1
    progress: bool | None = False

    @classmethod
    def asked(cls, n_jobs: int | None, progress: bool | None) -> "Workers":
        """The workers that the user asked for. As in joblib, -1 is all cores, -2 all but one."""
        if progress is not None:
            check_flag("progress", progress)
        if n_jobs is None:
            n_jobs = -1
        if isinstance(n_jobs, bool) or not isinstance(n_jobs, numbers.Integral) or n_jobs == 0:
            raise MixdistError(
                f"n_jobs must be a number of threads, or -1 for all cores, not {n_jobs!r}."
            )
        return cls(int(n_jobs), progress)

    @property
    def threads(self) -> int:
        """The number of threads, counted at each use: a result may move to another process."""
        return self.n_jobs if self.n_jobs > 0 else max(available_cores() + 1 + self.n_jobs, 1)

    def map(
        self,
        task: Callable[[Item], Outcome],
        items: Sequence[Item],
        *,
        work: float,
        title: str = "",
    ) -> list[Outcome]:
        """Apply `task` to each item, in order. `work` estimates the operations of all items.

        Inside another task the items run on that task's thread. Only work that has a `title`
        shows progress.
        """
        if hasattr(_thread, "stop"):
            return [task(item) for item in interruptible(items)]
        if len(items) < 2 or work < _WORTH_THREADS or (threads := self.threads) == 1:
            return list(self.watch(map(task, items), len(items), title))

        stop = threading.Event()
        pool = ThreadPoolExecutor(threads, initializer=lambda: setattr(_thread, "stop", stop))
        try:
            return list(self.watch(pool.map(task, items), len(items), title))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)

    def watch(self, steps: Iterable[Item], total: int, title: str) -> Iterator[Item]:
        """Yield `steps`, with a progress bar if one was asked for or the wait grows long."""
        remaining = iter(steps)
        if not title or self.progress is False or (self.progress is None and not _is_interactive()):
            yield from remaining
            return
        done, deadline = 0, time.monotonic() + (0 if self.progress else _QUIET_SECONDS)
        while done < total and time.monotonic() < deadline:
            yield next(remaining)
            done += 1
        if done < total:
            from tqdm import tqdm

            yield from tqdm(remaining, desc=title, total=total, initial=done, leave=False)


def interruptible(items: Iterable[Item]) -> Iterator[Item]:
    """Yield `items`. In a pool's thread, raise CancelledError once the caller stops waiting."""
    stop = getattr(_thread, "stop", None)
    for item in items:
        if stop is not None and stop.is_set():
            raise CancelledError
        yield item


def _is_interactive() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class _OneBlasThread(ContextDecorator):
    """A context in which NumPy's linear algebra uses one thread, while any caller is inside it.

    On small matrices, threads that wait for a busy core are tens of times slower than one alone.
    """

    _lock, _inside = threading.Lock(), 0

    @cached_property
    def _libraries(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit = self._libraries.limit(limits=1, user_api="blas")
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()
