"""The stated limits, and the memory and cores that the machine allows this process."""

import contextlib
import functools
import math
import os
import re
import sys
from pathlib import Path

from mixdist.errors import MixdistError

MAX_LEVELS = 10_000
MAX_CLUSTERS = 10_000
MAX_COLUMNS = 10_000
MAX_STARTS = 100_000
MAX_TOTAL_COUNT = 2**52  # beyond this, counts are not exact in floating point
MAX_STEPS = 5e12  # elementary operations: an hour or so of work
MIN_ROWS_TO_JUDGE = 20  # in fewer rows, columns look like identifiers or duplicates by chance

_NEGLIGIBLE_BYTES = 2**27  # below this, available memory is not even looked up
_CONTAINER = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
# For cgroup v2 and v1: the controller, the files with the limit and the use, and the statistic
# for cache that can be dropped.
_MEMORY_FILES = [
    ("", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
]
_QUOTA_FILES = [("", "cpu.max"), ("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]


def require_memory(floats: float, purpose: str, remedy: str) -> None:
    """Refuse work that needs more numbers than fit in the memory now available."""
    needed = 8 * floats
    if needed < _NEGLIGIBLE_BYTES:
        return
    import psutil

    available = min(psutil.virtual_memory().available, _memory_left())
    if needed > available:
        raise MixdistError(
            f"{purpose} would take {needed / 1e9:,.1f} GB of memory, and "
            f"{available / 1e9:,.1f} GB is available. {remedy}"
        )


def require_time(steps: float, purpose: str, remedy: str) -> None:
    """Refuse work of more than MAX_STEPS elementary operations."""
    if steps > MAX_STEPS:
        raise MixdistError(
            f"{purpose} would take about {steps:.0e} steps, and the limit is {MAX_STEPS:.0e}, "
            f"which is an hour or so. {remedy}"
        )


def require_time_to_cluster(starts: int, cells: int, clusters: int, purpose: str) -> None:
    """Refuse too long a fit, assuming ten iterations a start, and 16 clusters costed per step."""
    remedy = "Use fewer clusters, a smaller n_init, or a sample of the rows."
    require_time(10 * starts * cells * clusters / 16, purpose, remedy)


def available_cores() -> int:
    """The cores that this process may use now, by its affinity, its quota and its environment."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, _cpu_quota(), _thread_limit()))


def _thread_limit() -> float:
    """The threads that OMP_NUM_THREADS, or running inside a joblib worker, allows."""
    # In a list such as "4,2", the first number is for the outermost threads.
    with contextlib.suppress(ValueError):
        if (threads := int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0])) > 0:
            return threads
    if "joblib" in sys.modules:  # of its backends, only loky sets that variable in its workers
        from joblib.parallel import get_active_backend

        if get_active_backend()[0].nesting_level:
            return 1
    return math.inf


@functools.cache
def _cpu_quota() -> float:
    """The smallest CPU quota, in cores. joblib.cpu_count would miss that of a nested cgroup."""
    least = math.inf
    for controller, *files in _QUOTA_FILES:
        for folder in _cgroups(controller):
            with contextlib.suppress(ValueError):  # no such files, or the quota is "max"
                quota, period = map(int, " ".join(_read(folder / name) for name in files).split())
                if quota > 0 and period > 0:
                    least = min(least, quota / period)
    return least


def _memory_left() -> float:
    """The bytes left under the cgroups' limits, which psutil ignores but the kernel enforces."""
    least = math.inf
    for controller, limit, used, cache in _MEMORY_FILES:
        for folder in _cgroups(controller):
            with contextlib.suppress(ValueError):  # no such files, or the limit is "max"
                left = int(_read(folder / limit)) - int(_read(folder / used))
                cached = re.findall(rf"(?m)^{cache} (\d+)", _read(folder / "memory.stat"))
                least = min(least, left + sum(map(int, cached)))
    return max(least, 0)


def _cgroups(controller: str) -> list[Path]:
    """The folders of this process's cgroup and its ancestors. Version 2's controller is ""."""
    root, parts = _CONTAINER / controller, []
    for controllers, path in re.findall(r"(?m)^\d+:(.*?):/(.+)", _read(_MEMBERSHIP)):
        if controller in controllers.split(","):
            parts = path.split("/")
    # A container mounts its own cgroup as the root, but may be told the path from the host's.
    while parts and not os.path.isdir(root.joinpath(*parts)):
        del parts[0]
    return [root.joinpath(*parts[:depth]) for depth in range(len(parts) + 1)]


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
