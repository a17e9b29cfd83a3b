"""Find the methods that installed packages advertise, without importing them."""

import configparser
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
    import entrypoints

    try:
        found = entrypoints.get_group_all(group)
        return [Advertised(each.name.casefold(), each.module_name, each.load) for each in found]
    except (configparser.Error, entrypoints.BadEntryPoint, UnicodeError):
        # One flaw in any unrelated package's metadata stops entrypoints, but must not stop us.
        from importlib.metadata import entry_points

        return [
            Advertised(each.name.casefold(), each.value.partition(":")[0], each.load)
            for each in entry_points(group=group)
        ]
