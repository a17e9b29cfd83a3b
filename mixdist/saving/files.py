"""Write and read the attributes of a result, by the map of each format version."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mixdist.saving import version_1, version_2
from mixdist.saving.archive import VERSION, read_archive, write_archive
from mixdist.saving.codec import Reader, Writer

FORMATS = {1: version_1.FORMAT, 2: version_2.FORMAT}


def saved_attributes(result: object) -> dict[str, Any]:
    """All that a file holds of a result."""
    return {attribute: getattr(result, attribute) for attribute in FORMATS[VERSION].fields.values()}


def write_attributes(path: Path, attributes: Mapping[str, Any]) -> None:
    """Nothing is written unless all can be."""
    writer = Writer(FORMATS[VERSION].forms)
    fields = FORMATS[VERSION].fields.items()
    write_archive(path, {field: writer(attributes[name]) for field, name in fields}, writer.arrays)


def read_attributes(path: Path, build: Callable[[dict[str, Any]], Any]) -> Any:
    """What `build` makes of a file's attributes. Whatever it raises counts as damage."""

    def built(version: int, written: dict[str, Any], array: Any) -> Any:
        own = FORMATS[version]
        reader = Reader(own.forms, array)
        found = {field: reader(node) for field, node in written.items()}
        return build({**own.lacking, **{name: found[field] for field, name in own.fields.items()}})

    return read_archive(path, built)
