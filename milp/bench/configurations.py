"""What takes part in a benchmark, and how it is named: `sparse/cbc,plain`, `default,threads=1`."""

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from milp.bench.solvers.peers import PEERS
from milp.core.errors import InputError
from milp.core.options import METHODS, MODELS, OPTIONS, OUTSIDE, PORTABLE, SOLVERS, Options
from milp.io.source import blaming

# The benchmark sets the seed and the time limit. A file to write would be shared by all runs.
_SETTABLE = [*(name for name in PORTABLE if name not in ("seed", "time_limit")), "start"]


@dataclass(frozen=True)
class Configuration:
    """`solver` is a module of `milp.bench.solvers`, which reads the `keywords`."""

    name: str
    solver: str
    keywords: dict[str, Any] = field(default_factory=dict)
    threads: int | None = None


def _built_in() -> Iterable[Configuration]:
    yield Configuration("default", "product")
    yield Configuration("certify", "certifier")
    yield Configuration("recurrence", "recurrence")
    for method in METHODS:
        yield Configuration(method, "product", {"method": method})
    for model in MODELS:
        for solver in SOLVERS:
            yield Configuration(f"{model}/{solver}", "product", {"model": model, "solver": solver})
    for peer in PEERS:
        yield Configuration(peer, "peers", {"peer": peer})


BUILT_IN = {configuration.name: configuration for configuration in _built_in()}


def configurations_named(
    words: Iterable[str], commands: Mapping[str, str], features: bool = False
) -> list[Configuration]:
    """Those that `words` name, then the user's commands that they leave out.

    Ward's linkage is among the `peers` if all graphs come from `features`.
    """
    own = {name: _command(name, line) for name, line in commands.items()}
    peers = [peer for peer in PEERS if features or peer != "ward"]
    chosen = [
        _configuration(name, BUILT_IN | own)
        for word in words
        for name in (peers if word == "peers" else [word])
    ]
    named = {configuration.name for configuration in chosen}
    return chosen + [command for name, command in own.items() if name not in named]


def mode_of(keywords: Mapping[str, Any]) -> str | None:
    """How an outside solver is run, or None if there is none."""
    outside = (OPTIONS[name].metadata["group"] == OUTSIDE for name in keywords if name in OPTIONS)
    if keywords.get("method") != "milp" and not any(outside):
        return None
    return "plain" if keywords.get("plain") else "assisted"


def _configuration(word: str, known: Mapping[str, Configuration]) -> Configuration:
    name, *settings = (part.strip() for part in word.split(","))
    if name not in known:
        plain = [name for name in known if "/" not in name]
        raise InputError(
            f"unknown configuration {name!r}: choose from {', '.join(plain)}, peers, or "
            f"MODEL/SOLVER with {', '.join(MODELS)} and {', '.join(SOLVERS)}"
        )
    base, given = known[name], dict[str, Any]()
    with blaming(word):
        for setting in settings:
            _read_option(setting, given)
        if given.keys() - {"threads"} and base.solver not in ("product", "certifier"):
            raise InputError(f"{name} takes no option but threads")
        inherited = base.keywords if base.solver == "product" else {}
        Options(certify=base.solver == "certifier", **inherited | given)
    # The threads are stored apart from the name.
    threads = given.pop("threads", None)
    name = ",".join([name, *(text for text in settings if not text.startswith("threads"))])
    return replace(base, name=name, keywords=base.keywords | given, threads=threads)


def _read_option(setting: str, options: dict[str, Any]) -> None:
    """`KEY=VALUE`, as `solve --KEY VALUE` would read it, or a switch alone."""
    if setting == "log":
        options["log"] = "solver.log"  # in a folder of the run's own
        return
    key, has_value, text = setting.partition("=")
    if (key := key.replace("-", "_")) not in _SETTABLE:
        raise InputError(
            f"a comma is followed by one of the options {', '.join(_SETTABLE)} or a bare log, "
            f"not {setting!r}. For several configurations, give each its own -c"
        )
    flag = OPTIONS[key].metadata["kind"].flag
    if flag.get("action") == "append":
        options[key] = [*options.get(key, []), text]
    elif flag.get("action") == "store_true":
        options[key] = {"true": True, "false": False}.get(text.lower(), text) if has_value else True
    else:
        try:
            options[key] = flag.get("type", str)(text)
        except ValueError:
            raise InputError(f"{key} takes a number, not {text!r}") from None


def _command(name: str, line: str) -> Configuration:
    # A command may take a peer's name, and then its place.
    if name in {"peers", *BUILT_IN} - PEERS.keys() or not re.fullmatch(r"[\w.+-]+", name):
        raise InputError(f"a command needs a new one-word name, as in mine=./tool, not {name!r}")
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(f"the command {name!r} cannot be read: {str(error).lower()}") from None
    if not words:
        raise InputError(f"the command {name!r} is empty: write NAME=COMMAND")
    return Configuration(name, "command", {"words": words})
