"""The decorators that compile kernels with numba."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from mixdist.engine.kernels.caching import KernelCache
from mixdist.errors import MixdistError

Function = TypeVar("Function", bound=Callable[..., Any])

# Leaving out reference counts and the C wrapper makes kernels quicker to compile and to run.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """`function` as a kernel, which is compiled on first use and cached on disk."""
    if numba.config.DISABLE_JIT:
        return cast(Function, _refuse)
    compiled = numba.njit(**_OPTIONS)(function)
    # With nowhere to write, compile in each process.
    with contextlib.suppress(RuntimeError, OSError):
        compiled._cache = KernelCache(function)  # as enable_caching() does with numba's own
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """`function` as a helper, which is compiled into the kernels that call it."""
    compiled = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    return cast(Function, compiled)


def _refuse(*_: object) -> None:
    raise MixdistError(
        "NUMBA_DISABLE_JIT is set, and mixdist's loops run only when numba compiles them. "
        "Unset it, or set it to 0, and start Python again."
    )
