"""How kernels are compiled: once, cached on disk, and off the solve's clock."""

import logging
import threading
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from milp.core import clock

Function = TypeVar("Function", bound=Callable[..., Any])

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


def _compile(function: Function, **flags: Any) -> Function:
    # numba's cache watches only a kernel's own file, but code from other files is compiled in.
    function.__qualname__ += f"_{_sources_digest()}"
    flags["no_cfunc_wrapper"] = True
    compiled = numba.njit(nogil=True, error_model="numpy", **flags)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        _say("no folder is writable for compiled kernels; set NUMBA_CACHE_DIR to keep them")
    return cast(Function, compiled)


@cache
def _sources_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return f"{zlib.crc32(b''.join(source.read_bytes() for source in sources)):08x}"


@cache
def _say(message: str) -> None:
    logging.getLogger("milp").info(message)


class _OffTheClock(event.Listener):
    def on_start(self, started: event.Event) -> None:
        clock.pause()

    def on_end(self, ended: event.Event) -> None:
        clock.resume()


class _Announcer(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("milp."):
            cache_was_cold.set()
            _say("compiling kernels for their first use, which takes up to half a minute")

    def on_end(self, ended: event.Event) -> None:
        pass


# The lock is held both to compile and to load compiled code.
event.register("numba:compiler_lock", _OffTheClock())
event.register("numba:compile", _Announcer())
