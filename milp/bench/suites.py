"""Suites: the TOML files in instances/, a user's own, a folder of graphs, or a single graph."""

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from milp.bench.sources import graph_files
from milp.core.errors import InputError
from milp.core.instance import Sense
from milp.core.options import DEFAULT_TIME_LIMIT
from milp.generators import SHIPPED as BUILT_IN_GRAPHS
from milp.io.source import blaming, read_text

FORMAT_VERSION = 1
MAX_INSTANCES = 100_000

# A wheel has the repository's instances/ inside the package.
_PACKAGE = Path(__file__).parents[1]
SHIPPED = (_PACKAGE if (_PACKAGE / "instances").is_dir() else _PACKAGE.parent) / "instances"

# The keys of a suite file: the type of each, and the type of its items if it has any.
_KEYS: dict[str, tuple[Any, Any, str]] = {
    "format_version": (int, None, "a whole number"),
    "instances": (list, str | dict, "a list of names, or of tables with a graph"),
    "include": (list, str, "a list of suites"),
    "senses": (list, str, "a list of senses"),
    "reading": (dict, object, "a table of reading options"),
    "configurations": (list, str, "a list of names"),
    "seeds": (int, None, "a whole number"),
    "threads": (int, None, "a whole number"),
    "time_limit": (int | float, None, "a number"),
    "memory_limit": (int | float, None, "a number"),
    "yardstick": (bool, None, "true or false"),
}
# The keywords of `milp.load` that may name a file, and change the problem but not the graph.
FILE_OPTIONS = ("vertex_weights", "require")


class Case(NamedTuple):
    """With no `senses`, the graph's own holds. An `optional` file is skipped if it is no graph.

    The case's `own` options of `milp.load` win over `reading`, which are its suite's.
    """

    name: str
    source: Path | str
    senses: tuple[Sense, ...] = ()
    reading: dict[str, Any] = {}  # noqa: RUF012 (never changed)
    optional: bool = False
    own: dict[str, Any] = {}  # noqa: RUF012

    @property
    def variant(self) -> str:
        """What follows the name, where options make another problem of the same graph."""
        shown = {key: self.reading[key] for key in FILE_OPTIONS if key in self.reading} | self.own
        words = [
            f"{key}={Path(str(value)).name if key in FILE_OPTIONS else value}"
            for key, value in shown.items()
        ]
        return f" ({', '.join(words)})" if words else ""

    @property
    def origin(self) -> str:
        """A built-in name, or a file's name with that of its folder."""
        folder = "" if isinstance(self.source, str) else f"{self.source.parent.resolve().name}/"
        return folder + self.name + self.variant


@dataclass(frozen=True)
class Suite:
    name: str
    cases: list[Case]
    configurations: list[str] = field(default_factory=lambda: ["default"])
    seeds: int = 1
    threads: int | None = None
    time_limit: float = DEFAULT_TIME_LIMIT
    memory_limit: float | None = None
    yardstick: bool = False


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def suites_named(words: list[str]) -> list[Suite]:
    """Single graphs form one suite together. Suites that share a name go by their paths."""
    suites: dict[str, Suite] = {}
    singles = []
    for word in dict.fromkeys(words):
        if suite := _suite(word, Path(), ()):
            name = word if suite.name in suites else suite.name
            suites[name] = replace(suite, name=name)
        elif word not in BUILT_IN_GRAPHS and ":" not in word and not Path(word).exists():
            raise InputError(
                f"{word!r} is no suite, folder, file or built-in graph: "
                f"the suites are {', '.join(shipped_names())}"
            )
        else:
            singles.append(_case(word, Path()))
    return [*suites.values(), *([Suite("given graphs", singles)] if singles else [])]


def _suite(word: str, home: Path, including: tuple[Path, ...]) -> Suite | None:
    path = home / word
    if word in shipped_names() and _holds_graphs(path):
        raise InputError(
            f"{word} is both a shipped suite and a file or folder here: "
            f"write ./{word} for yours, or {word}.toml for the suite"
        )
    if word in shipped_names() or (
        word in map("{}.toml".format, shipped_names()) and not path.exists()
    ):
        return _from_file(SHIPPED / f"{word.removesuffix('.toml')}.toml", including)
    if word.lower().endswith(".toml"):
        return _from_file(path, including)
    if path.is_dir():
        cases = [Case(file.name, file, optional=True) for file in graph_files(path)]
        return Suite(path.resolve().name, cases)
    return None


def _holds_graphs(path: Path) -> bool:
    """A folder of results, as after `bench quick -o quick`, does not."""
    if not path.is_dir():
        return path.is_file()
    return not (path / "runs").is_dir() and bool(graph_files(path))


def _case(word: str, home: Path, **common: Any) -> Case:
    path = home / word
    return Case(path.name, path, **common) if path.is_file() else Case(word, word, **common)


def _from_file(path: Path, including: tuple[Path, ...]) -> Suite:
    text = read_text(path)
    with blaming(str(path)):
        if path.resolve() in including:
            raise InputError("it includes itself")
        keys = _checked_keys(text)
        common: dict[str, Any] = {
            "senses": tuple(keys.pop("senses", ())),
            "reading": _located(keys.pop("reading", {}), path.parent),
        }
        cases = []
        for entry in keys.pop("instances", []):
            own = _located(entry, path.parent) if isinstance(entry, dict) else {"graph": entry}
            if not isinstance(pattern := own.pop("graph", None), str):
                raise InputError('a table among the instances needs a name, as in graph = "karate"')
            for word in _expanded(pattern):
                cases.append(_case(word, path.parent, own=own, **common))
                if len(cases) > MAX_INSTANCES:
                    raise InputError(f"it names more than {MAX_INSTANCES:,} instances")
        given = {key: value for key, value in common.items() if value}
        for word in keys.pop("include", []):
            if not (inner := _suite(word, path.parent, (*including, path.resolve()))):
                raise InputError(f"it includes {word!r}, which is no suite or folder")
            cases += [case._replace(**given) for case in inner.cases]
    return Suite(path.stem, cases, **keys)


def _located(options: dict[str, Any], home: Path) -> dict[str, Any]:
    """The paths among a suite's options start from its own folder."""
    paths = {key: str(home / options[key]) for key in FILE_OPTIONS if type(options.get(key)) is str}
    # The others are "degree" or Newick, and `Path.is_file` would raise on long text.
    return options | {key: path for key, path in paths.items() if os.path.isfile(path)}  # noqa: PTH113


def _checked_keys(text: str) -> dict[str, Any]:
    try:
        keys = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}") from None
    if (version := keys.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(f"format version {version!r} needs a newer hcmilp")
    for key, value in keys.items():
        if key not in _KEYS:
            raise InputError(f"unknown key {key!r}: choose from {', '.join(_KEYS)}")
        kind, items, wanted = _KEYS[key]
        if not isinstance(value, kind) or (items and not all(isinstance(x, items) for x in value)):
            raise InputError(f"{key} must be {wanted}")
    if not set(keys.get("senses", ())) <= {"minimize", "maximize"}:
        raise InputError('a sense is "minimize" or "maximize"')
    return keys


def _expanded(pattern: str) -> Iterator[str]:
    """`gnp:9:{0.2,0.5}:1` stands for two names, as in a shell."""
    if not (choices := re.search(r"\{([^{}]*,[^{}]*)\}", pattern)):
        yield pattern
        return
    for choice in choices[1].split(","):
        yield from _expanded(pattern[: choices.start()] + choice.strip() + pattern[choices.end() :])
