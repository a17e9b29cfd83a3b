"""Time contenders side by side, and print each ratio against its target."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

JOBS: dict[str, Callable[[], None]] = {}

_ROUNDS = 7
_PATIENCE = 6.0  # seconds after which a slow contender is not run again


def job(function: Callable[[], None]) -> Callable[[], None]:
    """Enrol a benchmark under its function's name."""
    JOBS[function.__name__] = function
    return function


def race(contenders: Mapping[str, Callable[[], Any]]) -> tuple[dict[str, float], dict[str, Any]]:
    """Each contender's best time and last outcome. They take turns, so noise falls on all."""
    best = dict.fromkeys(contenders, float("inf"))
    spent = dict.fromkeys(contenders, 0.0)
    outcomes = {}
    for turn in range(_ROUNDS):
        for name, run in contenders.items():
            if turn < 2 or spent[name] < _PATIENCE:  # the first turn may compile
                outcomes[name] = None
                start = time.perf_counter()
                outcomes[name] = run()
                seconds = time.perf_counter() - start
                best[name], spent[name] = min(best[name], seconds), spent[name] + seconds
    return best, outcomes


def report(
    work: str, ours: float, peers: Mapping[str, float], target: float, note: str = ""
) -> None:
    """Print how many times as fast as the fastest peer we were."""
    ratio = min(peers.values()) / ours
    others = ", ".join(f"{name} {seconds:.3g} s" for name, seconds in peers.items())
    verdict = "met" if ratio >= target else "MISSED"
    print(
        f"{work}\n    {ratio:.3g}x (target {target:.3g}x, {verdict}): ours {ours:.3g} s; {others}"
    )
    if note:
        print(f"    {note}")


def peak_megabytes(program: str) -> float:
    """The most memory that a new process holds while it runs `program`. Linux only."""
    # getrusage would count the memory of this process, from which the new one is forked.
    status = subprocess.check_output(
        [sys.executable, "-c", f"{program}\nprint(open('/proc/self/status').read())"], text=True
    )
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024
