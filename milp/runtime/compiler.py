"""How kernels are compiled: once, cached on disk, and off the solve's clock."""

import re
import sys
import threading
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from milp.runtime import clock
from milp.runtime.kernel_cache import UNWRITABLE, KernelCache, say_once

Function = TypeVar("Function", bound=Callable[..., Any])

_IMPORT = re.compile(rb"^from (milp\.[\w.]+) import", re.MULTILINE)

# Set once this process has had to compile a kernel.
cache_was_cold = threading.Event()


def kernel(function: Function) -> Function:
    """Compile a function that releases the interpreter lock."""
    return _compile(function)


def approximate_kernel(function: Function) -> Function:
    """As `kernel`, free to reorder floating-point sums. Not for anything that a bound rests on."""
    return _compile(function, fastmath=True)


def helper(function: Function) -> Function:
    """A step of other kernels, compiled into them. Called from Python, it runs as Python.

    It cannot allocate, and in return counts no references to its arrays, which is slow in a loop.
    """
    return cast(Function, register_jitable(error_model="numpy", _nrt=False)(function))


def inlined(function: Function) -> Function:
    """A helper for hot loops that takes named tuples, which are dear to pass."""
    step = register_jitable(error_model="numpy", _nrt=False, forceinline=True)
    return cast(Function, step(function))


def _compile(function: Function, **flags: Any) -> Function:
    # numba's cache watches only a kernel's own file, but code from other files is compiled in.
    function.__qualname__ += f"_{_sources_digest(function.__module__)}"
    flags["no_cfunc_wrapper"] = True
    compiled = numba.njit(nogil=True, error_model="numpy", **flags)(function)
    try:
        compiled._cache = KernelCache(function)
    except RuntimeError:
        say_once(UNWRITABLE)
    return cast(Function, compiled)


@cache
def _sources_digest(module: str) -> str:
    """Of a module's source, and of the package's modules that it imports, however indirectly."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    imported = (_sources_digest(name.decode()) for name in _IMPORT.findall(source))
    return f"{zlib.crc32(source + ''.join(imported).encode()):08x}"


class _OffTheClock(event.Listener):
    def on_start(self, started: event.Event) -> None:
        clock.pause()

    def on_end(self, ended: event.Event) -> None:
        clock.resume()


class _Announcer(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("milp."):
            cache_was_cold.set()
            say_once("compiling kernels for their first use, which takes up to half a minute")

    def on_end(self, ended: event.Event) -> None:
        pass


# The lock is held both to compile and to load compiled code.
event.register("numba:compiler_lock", _OffTheClock())
event.register("numba:compile", _Announcer())
