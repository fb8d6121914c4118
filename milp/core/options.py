"""The options of a solve, each stated once for Python, the command line, HTTP and suites."""

import math
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from typing import Any, NamedTuple

from milp.core.errors import InputError
from milp.core.files import PathLike

METHODS = ("auto", "branch", "subsets", "heuristic", "milp")
SOLVERS = ("cbc", "cpsat", "highs", "scip", "gurobi")
MODELS = ("triplet", "ultrametric", "sparse")
DEFAULT_TIME_LIMIT = 60.0
MAX_THREADS = 1024

# The headings of `--help`.
SOLVING, LONG_RUNS, OUTSIDE = "solving", "long runs", "outside solvers (these imply --method milp)"


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Kind(NamedTuple):
    """The values that an option accepts, and the keywords that make argparse read one.

    A `local` value can name a file or a host, so it is never taken as it stands from a client.
    """

    wanted: str
    accepts: Callable[[Any], bool]
    flag: Mapping[str, Any]
    local: bool = False


def _number(wanted: str, metavar: str, parse: type, in_range: Callable[[Any], bool]) -> Kind:
    numbers = Integral if parse is int else Real

    def accepts(value: Any) -> bool:
        return isinstance(value, numbers) and not isinstance(value, bool) and in_range(value)

    return Kind(wanted, accepts, {"type": parse, "metavar": metavar})


def _choice(names: tuple[str, ...]) -> Kind:
    wanted = f"a known name (choose from {', '.join(names)})"
    return Kind(wanted, lambda name: isinstance(name, str) and name in names, {"choices": names})


SWITCH = Kind(
    "true or false",
    lambda value: isinstance(value, Hashable) and value in (False, True),
    {"action": "store_true"},
)
SECONDS = _number("positive seconds", "SECONDS", float, lambda x: 0 < x <= math.inf)
FRACTION = _number("a fraction from 0 to below 1", "FRACTION", float, lambda x: 0 <= x < 1)
THREADS = _number(f"from 1 to {MAX_THREADS}", "N", int, lambda x: 1 <= x <= MAX_THREADS)
SEED = _number(f"from 0 to {2**31 - 1}", "N", int, lambda x: 0 <= x < 2**31)
FILE = Kind("a path", lambda x: isinstance(x, str | os.PathLike), {"metavar": "FILE"}, local=True)
ADDRESS = Kind("an address", lambda x: isinstance(x, str), {"metavar": "ADDRESS"}, local=True)
# `load_tree` judges these, once the graph is known.
TREE = Kind("a tree", lambda _: True, {"metavar": "TREE"}, local=True)
PARAMETERS = Kind(
    "KEY=VALUE, or in Python a dict",
    lambda value: isinstance(value, Mapping) or all("=" in word for word in _words(value)),
    {"action": "append", "metavar": "KEY=VALUE"},
)


def _words(value: Any) -> list[str]:
    return [str(word) for word in value] if isinstance(value, list | tuple) else [str(value)]


def _option(default: Any, kind: Kind, group: str | None, summary: str) -> Any:
    """An option with no group has no flag."""
    about = {"kind": kind, "group": group, "summary": summary, "local": kind.local}
    return field(default=default, metadata=about)


@dataclass(frozen=True, kw_only=True)
class Options:
    time_limit: float = _option(
        DEFAULT_TIME_LIMIT, SECONDS, SOLVING, "then return the best tree so far (default: 60)"
    )
    gap: float = _option(0.0, FRACTION, SOLVING, "stop at this relative gap")
    threads: int = _option(available_cores(), THREADS, SOLVING, "default: all cores")
    seed: int = _option(0, SEED, SOLVING, "for the heuristics (default: 0)")
    method: str = _option("auto", _choice(METHODS), SOLVING, "default: auto")
    warm_start: bool = _option(True, SWITCH, None, "false turns annealing off in exact methods")

    start: Any = _option(None, TREE, LONG_RUNS, "begin from this tree; the answer is never worse")
    checkpoint: PathLike | None = _option(
        None, FILE, LONG_RUNS, "save the search there as it goes; go on from it if it exists"
    )
    scheduler: str | None = _option(
        None, ADDRESS, LONG_RUNS, "spread the search over the Dask cluster at this address"
    )

    solver: str | None = _option(None, _choice(SOLVERS), OUTSIDE, "default: cpsat")
    model: str | None = _option(None, _choice(MODELS), OUTSIDE, "default: sparse")
    plain: bool = _option(
        False, SWITCH, OUTSIDE, "the bare model on the solver's own defaults, with no help of ours"
    )
    solver_option: Mapping[str, str | bool | int | float] | Sequence[str] | None = _option(
        None, PARAMETERS, OUTSIDE, "one of the solver's own parameters; repeatable"
    )
    log: PathLike | None = _option(None, FILE, OUTSIDE, "write the solver's own log there")

    # Every bound then needs a proof. `milp.certify` sets this, so it is no option.
    certify: bool = False

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            value = getattr(self, name)
            if value is not option.default:
                check_value(name, value, option.metadata["kind"])
            if option.metadata["group"] == OUTSIDE and value:
                if self.method not in ("auto", "milp"):
                    raise InputError(f"{flag_of(name)} goes with method milp, not {self.method}")
                object.__setattr__(self, "method", "milp")
        if self.scheduler is not None and self.method in ("heuristic", "milp"):
            raise InputError(f"--scheduler spreads the exact search, not method {self.method}")
        if self.certify and self.method == "milp":
            raise InputError("an outside solver gives no proof to check: certify with method auto")

    @property
    def solver_parameters(self) -> dict[str, str]:
        """`solver_option` as the text of each value by its key, however it was given."""
        given = self.solver_option or {}
        if isinstance(given, Mapping):
            return {str(key): str(value) for key, value in given.items()}
        pairs = (word.split("=", 1) for word in _words(given))
        return {key.strip(): value.strip() for key, value in pairs}


OPTIONS: dict[str, Field[Any]] = {each.name: each for each in fields(Options) if each.metadata}
# Those that mean the same on any machine, and so are safe to take from a client or a suite.
PORTABLE = {name: each for name, each in OPTIONS.items() if not each.metadata["local"]}


def split_keywords(
    keywords: Mapping[str, Any], certify: bool = False
) -> tuple[Options, dict[str, Any]]:
    """The options of the solve, where None stands for the default, and the other keywords."""
    given = {name: keywords[name] for name in OPTIONS if keywords.get(name) is not None}
    others = {name: value for name, value in keywords.items() if name not in OPTIONS}
    given.setdefault("threads", available_cores())
    return Options(certify=certify, **given), others


def check_value(name: str, value: Any, kind: Kind) -> None:
    if not kind.accepts(value):
        raise InputError(f"{name.replace('_', ' ')} must be {kind.wanted}, not {value!r:.60}")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")
