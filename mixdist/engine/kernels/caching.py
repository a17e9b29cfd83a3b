"""The cache of machine code on disk, keyed by all that a kernel depends on."""

import contextlib
import functools
import hashlib
import pickle
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching

from mixdist.arrays import TIE
from mixdist.engine.layout import LANES

# All that kernels take from outside this folder. numba freezes the values into the machine code.
CONSTANTS = {"LANES": LANES, "TIE": TIE}
# The settings of numba that change the machine code.
_SETTINGS = ["BOUNDSCHECK", "DEBUGINFO_DEFAULT", "EXTEND_VARIABLE_LIFETIMES", "ENABLE_PROFILING"]
_SETTINGS += ["OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "USING_SVML"]


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """numba's disk cache for one kernel, with a fuller key and with checksums on its files."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba's own stamp covers the kernel's file, or the executable of a frozen program.
        stamp = _digest(_package_stamp(), self._impl.locator.get_source_stamp())
        self._cache_file = _CacheFiles(self.cache_path, self._impl.filename_base, stamp)

    def save_overload(self, sig: Any, data: Any) -> None:
        """Save the machine code if possible. Otherwise the next process compiles again."""
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


class _CacheFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """A kernel's cache files: one for each signature, named by its key and headed by a checksum.

    numba's index is not used: it is written before the numbered file that it points to, so after a
    failed write it points to old machine code.
    """

    def load(self, key: Any) -> Any:
        with contextlib.suppress(OSError):
            checksum, _, contents = self._path(key).read_bytes().partition(b"\n")
            # Damaged machine code can unpickle, and then crash the process.
            if checksum == _checksum(contents):
                saved_key, data = pickle.loads(contents)
                return data if saved_key == key else None
        return None

    def save(self, key: Any, data: Any) -> None:
        path, contents = self._path(key), self._dump((key, data))
        module = path.name.partition(".")[0]
        for other in path.parent.glob(f"{module}.*.nb[ic]*"):
            if self._source_stamp not in other.name:  # pip leaves these behind
                with contextlib.suppress(OSError):
                    other.unlink()
        if path.is_dir():
            path.rmdir()
        with self._open_for_write(path) as file:  # atomic
            file.write(_checksum(contents) + b"\n" + contents)

    def _path(self, key: Any) -> Path:
        variant = _digest(key, [getattr(numba.config, name, None) for name in _SETTINGS])
        name = Path(self._index_name).stem
        return Path(self._cache_path, f"{name}.{self._source_stamp}.{variant}.nbc")


@functools.cache
def _package_stamp() -> str:
    """A digest of this folder's modules, the constants and the compiler's versions."""
    files = resources.files(__package__).iterdir()
    sources = sorted(_checksum(each.read_bytes()) for each in files if each.name.endswith(".py"))
    return _digest(sources, CONSTANTS, [each.__version__ for each in (numba, llvmlite, np)])


def _digest(*values: object) -> str:
    return _checksum(repr(values).encode()).decode()[:12]  # Windows has short paths


def _checksum(contents: bytes) -> bytes:
    return hashlib.sha256(contents).hexdigest().encode()
