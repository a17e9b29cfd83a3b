"""Find the methods that installed packages advertise, without importing them."""

import contextlib
import sys
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Advertised:
    """An entry point: a method's name, the module that should register it, and its importer."""

    name: str
    module: str
    load: Callable[[], object]


def advertised(group: str) -> list[Advertised]:
    """The entry points of a group."""
    from importlib.metadata import EntryPoint, distributions

    path = [entry for entry in sys.path if isinstance(entry, str)]  # imports ignore the others
    found: list[EntryPoint] = []
    # entry_points(group=) would fail as a whole on one error in any package's metadata.
    for package in distributions(path=path):
        with contextlib.suppress(OSError, TypeError, ValueError):
            if package.entry_points.select(group=group):
                # Of two installed versions, the first on the path is the one that is imported.
                versions = distributions(name=package.name, path=path) if package.name else []
                found += next(iter(versions), package).entry_points.select(group=group)
    return [
        Advertised(each.name.casefold(), each.value.partition(":")[0].strip(), each.load)
        for each in dict.fromkeys(found)
    ]
