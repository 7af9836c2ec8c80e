"""How kernels are compiled, and where the compiled code is kept.

Numba's own cache misses a change to a callee in another file, so the cache folder is named after a
digest of every module that has a kernel, and of all that those import. Comments and layout are no part of it.
"""

import hashlib
import platform
import sys
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import llvmlite.binding as llvm
import numba
from numba.core import event
from numba.core.caching import InTreeCacheLocator
from numba.extending import overload

from pipeline.support.messages import tell
from pipeline.support.source import outline_of, users_digest
from pipeline.support.user_cache import writable_cache

Function = TypeVar("Function", bound=Callable[..., Any])

# Callers allocate every array, so kernels run without reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result across runs."""
    # Numba reads the setting while it decorates. Other Numba code in this process keeps its own.
    users_locators = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{CacheLocator.__name__}"
    try:
        return numba.njit(cache=cache_folder() is not None, nogil=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = users_locators


def inlined(function: Function) -> Function:
    """Compile a helper into each kernel that calls it. Python cannot call it."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def by_type(helpers: Mapping[type, Callable[..., Any]]) -> Callable[..., Any]:
    """One name for several `inlined` helpers. The first argument's NamedTuple picks, when the caller is compiled."""

    def call(*_arguments: Any) -> Any:
        raise TypeError("this works only inside a kernel")

    @overload(call, jit_options=_OPTIONS | {"forceinline": True}, strict=False)
    def _pick(*arguments: Any) -> Any:
        chosen = helpers[arguments[0].instance_class]
        return lambda *arguments: chosen(*arguments)

    return call


class _FirstCompilation(event.Listener):
    """Says once, on a terminal, why nothing seems to happen."""

    has_told = False

    def on_start(self, compilation: Any) -> None:
        if not self.has_told and compilation.data["dispatcher"].py_func.__module__.startswith("pipeline."):
            self.has_told = True
            if sys.stderr and sys.stderr.isatty():
                tell("Compiling kernels for this machine. They are kept, so this wait comes only once.")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


class CacheLocator(InTreeCacheLocator):
    """Ignores where the source lies and how it is laid out, so that the same code is never compiled again."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._module, self._file = function.__module__, Path(file)

    def get_source_stamp(self) -> str:
        return outline_of(self._file).digest

    def get_disambiguator(self) -> str:
        return self._module

    def get_cache_path(self) -> str:
        return str(cache_folder())


@cache
def cache_folder() -> Path | None:
    """For this source and this CPU, or None to compile in every process."""
    return writable_cache(f"{users_digest(__name__)}-{_target_digest()}")


def _target_digest() -> str:
    """Nodes of different kinds may share a home folder, and Numba's index is not safe between them."""
    target = (
        numba.__version__,
        platform.python_version(),
        numba.config.CPU_NAME or llvm.get_host_cpu_name(),
        numba.config.CPU_FEATURES,
        numba.config.BOUNDSCHECK,
    )
    return hashlib.sha256(repr(target).encode()).hexdigest()[:8]
