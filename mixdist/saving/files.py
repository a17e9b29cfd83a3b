"""Write and read the parts of a result's snapshot, by the map of each format version."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mixdist.saving import version_1, version_2
from mixdist.saving.archive import VERSION, read_archive, write_archive
from mixdist.saving.codec import Reader, Writer
from mixdist.table.weights import RowWeights

FORMATS = {1: version_1.FORMAT, 2: version_2.FORMAT}


def saved_parts(snapshot: object) -> dict[str, Any]:
    """All that a file holds of a result."""
    return {name: getattr(snapshot, name) for name in FORMATS[VERSION].fields.values()}


def write_parts(path: Path, parts: Mapping[str, Any]) -> None:
    """Write a file in the present version. Nothing is written unless all can be."""
    writer = Writer(FORMATS[VERSION].forms)
    fields, weights = FORMATS[VERSION].fields.items(), parts["row_weights"]
    parts = {**parts, "row_weights": (weights.total, weights.freq)}
    write_archive(path, {field: writer(parts[name]) for field, name in fields}, writer.arrays)


def read_parts(path: Path, build: Callable[[dict[str, Any]], Any]) -> Any:
    """What `build` makes of a file's parts. Whatever it raises counts as damage."""

    def built(version: int, written: dict[str, Any], array: Any) -> Any:
        own = FORMATS[version]
        reader = Reader(own.forms, array)
        found = {field: reader(node) for field, node in written.items()}
        parts = {**own.lacking, **{name: found[field] for field, name in own.fields.items()}}
        total, freq = parts["row_weights"]
        return build(parts | {"row_weights": RowWeights(total, freq, bool((total != freq).any()))})

    return read_archive(path, built)
