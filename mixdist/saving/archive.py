"""The container: `result.json`, with its format version, and one `.npy` member for each array."""

import json
import os
import secrets
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixdist.errors import MixdistError
from mixdist.limits import require_memory

FORMAT = "mixdist"
VERSION = 2

_CONTENTS = "result.json"


def write_archive(path: Path, contents: Any, arrays: list[NDArray[Any]]) -> None:
    """Write beside `path` and then rename, so that a failure leaves any earlier file whole."""
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    text = json.dumps({"format": FORMAT, "version": VERSION, "contents": contents}, allow_nan=False)
    try:
        with draft.open("xb") as file:
            if target.is_file():
                draft.chmod(target.stat().st_mode)
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(_CONTENTS, text)
                for number, array in enumerate(arrays):
                    with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def read_archive(path: Path, build: Callable[..., Any]) -> Any:
    """What `build` makes of the version, the contents and a reader of arrays.

    Any flaw is a MixdistError.
    """
    with path.open("rb") as file:
        looks_ours = _CONTENTS.encode() in file.read(64)
        try:
            with zipfile.ZipFile(file) as archive:
                size = sum(member.file_size for member in archive.infolist())
                require_memory(size / 4, f"Loading {path}", "Load it on a larger machine.")
                document = json.loads(archive.read(_CONTENTS))
                looks_ours = looks_ours or document["format"] == FORMAT
                _check_version(path, document)

                def array(number: int) -> NDArray[Any]:
                    with archive.open(f"{number:d}.npy") as member:
                        found = np.lib.format.read_array(member, allow_pickle=False)
                        member.read()  # the checksum is compared at the end
                    return found

                return build(document["version"], document["contents"], array)
        except MixdistError:
            raise
        except Exception as error:
            if not looks_ours:
                raise MixdistError(f"{path} is not a file that mixdist saved.") from error
            raise MixdistError(
                f"{path} is truncated or damaged ({type(error).__name__}: {error}). Save it again."
            ) from error


def _check_version(path: Path, document: Any) -> None:
    if document["format"] != FORMAT:
        raise MixdistError(f"{path} is not a file that mixdist saved.")
    if document["version"] > VERSION:
        raise MixdistError(
            f"{path} has format version {document['version']}, and this release reads up to "
            f"{VERSION}. It was saved by a newer mixdist: upgrade to load it."
        )
    if document["version"] not in range(1, VERSION + 1):
        raise ValueError(f"there is no format version {document['version']}")
