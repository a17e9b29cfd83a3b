"""Write and read the parts of a result's snapshot, by the map of each format version."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mixdist.saving import version_1, version_2
from mixdist.saving.archive import VERSION, read_archive, write_archive
from mixdist.saving.codec import Format, Reader, Writer
from mixdist.table.weights import RowWeights

FORMATS = {1: version_1.FORMAT, 2: version_2.FORMAT}


def saved_parts(snapshot: Any) -> dict[str, Any]:
    """All that a file holds of a result. Its `alternatives` are such parts too."""
    parts = {name: getattr(snapshot, name) for name in FORMATS[VERSION].fields.values()}
    return parts | {"alternatives": [saved_parts(each) for each, _ in snapshot.alternatives]}


def write_parts(path: Path, parts: Mapping[str, Any]) -> None:
    """Write a file in the present version. Nothing is written unless all can be."""
    writer = Writer(FORMATS[VERSION].forms)
    written = {field: writer(value) for field, value in _as_fields(parts).items()}
    write_archive(path, written, writer.arrays)


def read_parts(path: Path, build: Callable[[dict[str, Any]], Any]) -> Any:
    """What `build` makes of a file's parts. Whatever it raises counts as damage."""

    def built(version: int, written: dict[str, Any], array: Any) -> Any:
        reader = Reader(FORMATS[version].forms, array)
        found = {field: reader(node) for field, node in written.items()}
        return build(_as_parts(found, FORMATS[version]))

    return read_archive(path, built)


def _as_fields(parts: Mapping[str, Any]) -> dict[str, Any]:
    weights, others = parts["row_weights"], [_as_fields(each) for each in parts["alternatives"]]
    parts = {**parts, "row_weights": (weights.total, weights.freq), "alternatives": others}
    return {field: parts[name] for field, name in FORMATS[VERSION].fields.items()}


def _as_parts(found: Mapping[str, Any], own: Format) -> dict[str, Any]:
    parts = {**own.lacking, **{name: found[field] for field, name in own.fields.items()}}
    total, freq = parts["row_weights"]
    parts["row_weights"] = RowWeights(total, freq, bool((total != freq).any()))
    return parts | {
        "alternatives": [_as_parts(each, own) for each in parts.get("alternatives", [])]
    }
