"""The bodies that clients send. Workers parse them, so that a large one cannot stall the server.

The keys follow from the library's own options, less those that can name a path or a host. Only
types are checked here. The Python interface judges the values, in the command line's words.
"""

import base64
from collections.abc import Iterable
from dataclasses import Field as Option
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
)

from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.core.options import METHODS, MODELS, PORTABLE, SOLVERS, available_cores
from milp.core.tree import Tree
from milp.generators import builtin
from milp.io import load, load_text, tree_from_text
from milp.io.reading import CHOICES, Reading
from milp.io.source import blaming
from milp.results.drawing import printable
from milp.results.linkage import HEIGHTS

REQUEST_FILE = "request.json"
OFFERED = CHOICES | {"method": METHODS, "solver": SOLVERS, "model": MODELS, "heights": HEIGHTS}
# The keys that are no options.
SOURCE_KEYS = {"input", "filename", "encoding", "minimize"}
_LONGEST_NAME, _LONGEST_VALUE = 255, 60
_EXAMPLES = {"input": "a b 3\nb c 1\nc d 3\n", "tree": "((a,b),(c,d));", "model": "triplet"}
_Word = Annotated[str, Field(max_length=_LONGEST_NAME)]


def _document(schema: dict[str, Any]) -> None:
    for name, described in schema["properties"].items():
        if name in OFFERED:
            described["enum"] = [*OFFERED[name], *[None] * ("anyOf" in described)]
    schema["examples"] = [{name: _EXAMPLES.get(name, "") for name in schema["required"]}]


class _Body(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra=_document, use_attribute_docstrings=True, defer_build=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        expected = str(cls.model_fields[info.field_name or ""].annotation)
        if isinstance(value, bool) and "bool" not in expected:
            raise InputError(f"{info.field_name}: this takes a value, not true or false")
        return value


class File(_Body):
    """A file's bytes, where its text will not do."""

    base64: str
    filename: _Word | None = None


# A file's text or its bytes. Never a path.
Content = str | File


def _keys(name: str, options: Iterable[Option[Any]]) -> Any:
    keys: dict[str, Any] = {
        each.name: (each.type, Field(each.default, description=each.metadata.get("summary")))
        for each in options
    }
    return create_model(name, __base__=_Body, **keys)


_ReadingKeys: Any = _keys("Reading", fields(Reading))
_SolvingKeys: Any = _keys("Solving", PORTABLE.values())


class GraphRequest(_ReadingKeys):
    input: str
    """The file's text or, with no filename, a built-in name such as karate. Never a path."""
    filename: _Word | None = None
    """Hints at the format, and appears in messages."""
    encoding: Literal["text", "base64"] = "text"
    """With base64, `input` is the file's bytes: for all that is not text in UTF-8."""
    maximize: bool | None = None
    minimize: bool | None = None
    vertex_weights: Content | None = None
    """The word degree, or a name and a positive number a row."""
    require: Content | None = None
    """Newick on some or all vertices, whose clusters the tree must have."""

    @classmethod
    def stored_in(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / REQUEST_FILE).read_bytes())
        except ValidationError as error:
            raise InputError(complaint(error.errors()[0])) from None

    @property
    def is_maximized(self) -> bool | None:
        if self.maximize and self.minimize:
            raise InputError("--minimize and --maximize exclude each other")
        if self.minimize:
            return False
        return self.maximize

    @property
    def label(self) -> str:
        return printable(self.filename or self._builtin_name or "input", _LONGEST_NAME)

    @property
    def _builtin_name(self) -> str:
        short = len(self.input) <= _LONGEST_NAME and len(self.input.split()) == 1
        plain = not self.filename and self.encoding == "text" and "," not in self.input
        return self.input.strip() if short and plain else ""

    def instance(self) -> Instance:
        """`load` never sees the client's text, which it would take for a path."""
        reading = {option.name: getattr(self, option.name) for option in fields(Reading)}
        degree = isinstance(self.vertex_weights, str) and self.vertex_weights.strip() == "degree"
        reading |= {
            "maximize": self.is_maximized,
            "vertex_weights": "degree" if degree else self.bytes_of("vertex_weights"),
            "require": self.bytes_of("require"),
        }
        if graph := builtin(self._builtin_name):
            return load(graph, **reading)
        content = self.input if self.encoding == "text" else _decoded(self.input, "input")
        try:
            return load_text(content, self.label, **reading)
        except InputError:
            if self._builtin_name and not self.format:
                raise InputError(
                    f"{self.label}: there is no such built-in graph, and a file is sent as its text"
                ) from None
            raise

    def bytes_of(self, key: str) -> bytes | None:
        """The library takes bytes for a file's content, where it would take text for a path."""
        content = getattr(self, key)
        if isinstance(content, File):
            return _decoded(content.base64, key)
        return None if content is None else content.encode()

    def tree_of(self, key: str, instance: Instance) -> Tree | None:
        content = self.bytes_of(key)
        with blaming(key):
            return None if content is None else tree_from_text(content, instance)

    def chosen(self) -> dict[str, Any]:
        """The options that differ from their defaults, each short enough for a list."""
        keys = type(self).model_fields
        values = dict(self) | {"maximize": self.is_maximized}
        return {
            name: _brief(value)
            for name, value in values.items()
            if name not in SOURCE_KEYS and value != keys[name].default
        }


class JobRequest(GraphRequest, _SolvingKeys):
    time_limit: float | None = None
    """In seconds. The default is 60, or the server's limit if that is less."""
    threads: int | None = None
    """The default, and the most that a job gets, is the server's number of cores."""
    clusters: int | Literal["auto"] | None = None
    max_size: int | None = None
    heights: _Word = "size"
    certify: bool = False
    """Write a certificate and check it, as `hcmilp certify` does."""
    tree: Content | None = None
    """With `certify`, a tree to judge."""
    start: Content | None = None
    """A tree to begin from."""

    def solving(self, time_limit: float) -> dict[str, Any]:
        cores = available_cores()
        threads = cores if self.threads is None else min(self.threads, cores)
        given = {name: getattr(self, name) for name in PORTABLE}
        return given | {"time_limit": time_limit, "threads": threads}


class ScoreRequest(GraphRequest):
    tree: Content
    """Newick, a linkage, or the JSON from solve."""
    labels: Content | None = None
    """Known classes, for the purity: a name and a class a row."""


class ExportRequest(GraphRequest):
    model: _Word


class CheckRequest(GraphRequest):
    certificate: Content
    """The certificate's bytes in base64."""

    @property
    def content(self) -> bytes:
        given = self.certificate
        return _decoded(given.base64 if isinstance(given, File) else given, "certificate")


def schema_of(kind: type[BaseModel]) -> dict[str, Any]:
    """With `File` written out in place, since the schema becomes part of another document."""
    schema = kind.model_json_schema()
    file = schema.pop("$defs", {}).get("File")
    for described in schema["properties"].values():
        if "anyOf" in described:
            described["anyOf"] = [file if "$ref" in each else each for each in described["anyOf"]]
    return schema


def complaint(error: Any) -> str:
    """One line for one of pydantic's errors."""
    if isinstance(cause := error.get("ctx", {}).get("error"), InputError):
        return str(cause)
    places = [place for place in error["loc"] if place not in ("query", "path")] or error["loc"]
    name = printable(str(places[0]), _LONGEST_VALUE) if places else "the body"
    if error["type"] == "extra_forbidden":
        return f"unknown option {name!r}"
    return f"{name}: {error['msg']}"


def _brief(value: Any) -> Any:
    if isinstance(value, File):
        value = value.filename or "a file"
    elif isinstance(value, dict):
        value = ", ".join(f"{key}={each}" for key, each in value.items())
    elif isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    return printable(" ".join(value.split()), _LONGEST_VALUE) if isinstance(value, str) else value


def _decoded(text: str, name: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise InputError(f"{name}: this is not base64") from None
