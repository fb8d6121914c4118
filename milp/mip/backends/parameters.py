"""A user's options for a solver: which exist, which a client may set, which weaken a proof."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from milp.core.errors import InputError
from milp.mip.backends import backend_named

# Solvers' own tolerances are at most this.
LOOSEST_TOLERANCE = 1e-5
_TOLERANCE = re.compile(r"tol(erance)?$|epsilon$", re.IGNORECASE)
_TRUTH = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}


class Parameter(NamedTuple):
    """Under the solver's own spelling. It is `free_text` unless a number, a switch or a choice."""

    name: str
    value: Any
    free_text: bool = False


class Roles(NamedTuple):
    """What some of a solver's parameters do. The last two are patterns for NAME=VALUE.

    An `unsound` one lets the solver pass over solutions. A `local` one makes it write a file, use
    the network or take more threads, although its value is no free text.
    """

    relative_gap: str
    absolute_gap: str
    unsound: str
    local: str


class Leeway(NamedTuple):
    """How far below its "optimum" a solver may have left a solution. If infinite, anywhere."""

    relative: float = 0.0
    absolute: float = 0.0


def checked(
    solver: str, given: Mapping[str, str], trusted: bool = True
) -> tuple[dict[str, Any], Leeway]:
    backend, values = backend_named(solver), {}
    for key, text in given.items():
        try:
            parameter = backend.parameter(key, text)
        except KeyError:
            raise InputError(f"{solver} has no option {key!r:.60}") from None
        except (ValueError, OverflowError):
            raise InputError(f"{solver} does not take {text!r:.60} for {key}") from None
        if not trusted and (parameter.free_text or _matches(backend.ROLES.local, *parameter[:2])):
            raise InputError(
                f"the solver option {key} is not taken here, as it could reach this machine's "
                "files, network or other cores"
            )
        values[parameter.name] = parameter.value
    return values, _leeway(values, backend.ROLES)


def converted(text: str, kind: type) -> Any:
    """The text as a bool, an int, a float or a str. Raises ValueError."""
    if kind is bool:
        if text.lower() not in _TRUTH:
            raise ValueError
        return _TRUTH[text.lower()]
    value = kind(text)
    if kind is float and math.isnan(value):
        raise ValueError
    return value


def _leeway(values: Mapping[str, Any], roles: Roles) -> Leeway:
    for name, value in values.items():
        is_loose = (
            _TOLERANCE.search(name) and isinstance(value, float) and value > LOOSEST_TOLERANCE
        )
        if is_loose or _matches(roles.unsound, name, value):
            return Leeway(absolute=math.inf)
    gaps = roles.relative_gap, roles.absolute_gap
    return Leeway(*(max(values.get(name, 0.0), 0.0) for name in gaps))


def _matches(pattern: str, name: str, value: Any) -> bool:
    return bool(re.search(pattern, f"{name}={value}", re.IGNORECASE))
