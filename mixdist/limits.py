"""The stated limits, and the check on memory that comes before any large allocation."""

from pathlib import Path

from mixdist.errors import MixdistError

MAX_LEVELS = 10_000
MAX_CLUSTERS = 10_000
MAX_COLUMNS = 10_000
MAX_STARTS = 100_000
MAX_TOTAL_COUNT = 2**52  # beyond this, counts are not exact in floating point
MAX_STEPS = 5e12  # simple steps: an hour or so of work

_NEGLIGIBLE_BYTES = 2**27
_CONTAINER = Path("/sys/fs/cgroup")
# The files with the limit, the use and the statistics, and the line for cache that can be dropped.
_CONTAINER_VERSIONS = [
    ("memory.max", "memory.current", "memory.stat", "inactive_file"),
    (
        "memory/memory.limit_in_bytes",
        "memory/memory.usage_in_bytes",
        "memory/memory.stat",
        "total_inactive_file",
    ),
]


def require_memory(floats: float, purpose: str, remedy: str) -> None:
    """Refuse work that needs more numbers than fit in the memory now available."""
    needed = 8 * floats
    if needed < _NEGLIGIBLE_BYTES:
        return
    import psutil

    available = min(psutil.virtual_memory().available, _left_in_container())
    if needed > available:
        raise MixdistError(
            f"{purpose} would take {needed / 1e9:,.1f} GB of memory, and "
            f"{available / 1e9:,.1f} GB is available. {remedy}"
        )


def require_time(steps: float, purpose: str, remedy: str) -> None:
    """Refuse work that nobody would wait for."""
    if steps > MAX_STEPS:
        raise MixdistError(
            f"{purpose} would take about {steps:.0e} steps, and the limit is {MAX_STEPS:.0e}, "
            f"which is an hour or so. {remedy}"
        )


def require_time_to_cluster(starts: int, cells: int, clusters: int, purpose: str) -> None:
    """The same for some ten passes from each start, in which 16 clusters take one step."""
    remedy = "Use fewer clusters, a smaller n_init, or a sample of the rows."
    require_time(10 * starts * cells * clusters / 16, purpose, remedy)


def _left_in_container() -> float:
    """psutil sees the whole machine, but a container is killed when it passes its own limit."""
    for *files, cache in _CONTAINER_VERSIONS:
        try:
            limit, used, lines = ((_CONTAINER / name).read_text() for name in files)
            statistics = dict(line.split() for line in lines.splitlines())
            return max(int(limit) - int(used) + int(statistics.get(cache, 0)), 0)
        except (OSError, ValueError):  # no such files, or the limit is "max"
            continue
    return float("inf")
