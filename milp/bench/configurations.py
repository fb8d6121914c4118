"""What takes part in a benchmark, and how it is named: `sparse/cbc`, `default,threads=1`."""

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from milp.bench.entrants.peers import PEERS
from milp.core.errors import InputError
from milp.core.options import METHODS
from milp.mip.backends import SOLVERS
from milp.mip.formulations import MODELS


@dataclass(frozen=True)
class Configuration:
    """`entrant` is a module of `milp.bench.entrants`, which reads the `keywords`."""

    name: str
    entrant: str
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


def configurations_named(words: Iterable[str], commands: Mapping[str, str]) -> list[Configuration]:
    """Those that `words` name, then the user's commands that they leave out."""
    own = {name: _command(name, line) for name, line in commands.items()}
    chosen = [
        _configuration(name, BUILT_IN | own)
        for word in words
        for name in (PEERS if word == "peers" else [word])
    ]
    named = {configuration.name for configuration in chosen}
    return chosen + [command for name, command in own.items() if name not in named]


def _configuration(word: str, known: Mapping[str, Configuration]) -> Configuration:
    name, comma, suffix = (part.strip() for part in word.partition(","))
    if name not in known:
        plain = [name for name in known if "/" not in name]
        raise InputError(
            f"unknown configuration {name!r}: choose from {', '.join(plain)}, peers, or "
            f"MODEL/SOLVER with {', '.join(MODELS)} and {', '.join(SOLVERS)}"
        )
    if not comma:
        return known[name]
    if not (threads := re.fullmatch(r"threads=([1-9]\d{0,5})", suffix)):
        raise InputError(f"a comma is followed by threads=N, not {suffix!r}: give each its own -c")
    return replace(known[name], threads=int(threads[1]))


def _command(name: str, line: str) -> Configuration:
    if name in BUILT_IN or name == "peers" or not re.fullmatch(r"[\w.+-]+", name):
        raise InputError(f"a command needs a new one-word name, as in mine=./tool, not {name!r}")
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(f"the command {name!r} cannot be read: {str(error).lower()}") from None
    if not words:
        raise InputError(f"the command {name!r} is empty: write NAME=COMMAND")
    return Configuration(name, "command", {"words": words})
