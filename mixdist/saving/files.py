"""Write and read the contents of a result."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from mixdist.saving.archive import read_archive, write_archive
from mixdist.saving.codec import Reader, Writer
from mixdist.saving.models import MODELS
from mixdist.saving.values import VALUES

_FORMS = MODELS | VALUES


def write_contents(path: Path, contents: dict[str, Any]) -> None:
    """Nothing is written unless all of `contents` can be."""
    writer = Writer(_FORMS)
    write_archive(path, {name: writer(value) for name, value in contents.items()}, writer.arrays)


def read_contents(path: Path, build: Callable[[dict[str, Any]], Any]) -> Any:
    """What `build` makes of a file's contents. Whatever it raises counts as damage to the file."""

    def built(written: dict[str, Any], array: Any) -> Any:
        reader = Reader(_FORMS, array)
        return build({name: reader(node) for name, node in written.items()})

    return read_archive(path, built)
