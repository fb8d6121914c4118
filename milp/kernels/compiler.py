"""How kernels are compiled: once, cached on disk, and off the solve's clock."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from milp.core import clock

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that releases the interpreter lock.

    numba's cache watches only a kernel's own file: after editing a kernel that other files call,
    delete `__pycache__`.
    """
    return _compile(function)


def approximate_kernel(function: Function) -> Function:
    """As `kernel`, free to reorder floating-point sums. Not for anything that a bound rests on."""
    return _compile(function, fastmath=True)


def _compile(function: Function, **flags: bool) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **flags)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        _say("no folder is writable for compiled kernels; set NUMBA_CACHE_DIR to keep them")
    return cast(Function, compiled)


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
            _say("compiling kernels; they are kept, so later runs start at once")

    def on_end(self, ended: event.Event) -> None:
        pass


# The lock is held both to compile and to load compiled code.
event.register("numba:compiler_lock", _OffTheClock())
event.register("numba:compile", _Announcer())
