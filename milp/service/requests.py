"""The bodies that clients send. Workers parse them, so that a large one cannot stall the server.

Only types are checked here. The Python interface judges the values, in the command line's words.
"""

import base64
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.core.options import METHODS
from milp.generators import builtin
from milp.io import load, load_text
from milp.io.reading import CHOICES, Reading
from milp.mip.backends import SOLVERS
from milp.mip.formulations import MODELS
from milp.results.drawing import printable
from milp.results.result import Result

REQUEST_FILE = "request.json"
OFFERED = CHOICES | {"method": METHODS, "solver": SOLVERS, "model": tuple(MODELS)}
_LONGEST_NAME = 255
_EXAMPLES = {"input": "a b 3\nb c 1\nc d 3\n", "tree": "((a,b),(c,d));", "model": "triplet"}
_Word = Annotated[str, Field(max_length=_LONGEST_NAME)]


def _document(schema: dict[str, Any]) -> None:
    for name, described in schema["properties"].items():
        if name in OFFERED:
            described["enum"] = [*OFFERED[name], *[None] * ("anyOf" in described)]
    schema["examples"] = [{name: _EXAMPLES.get(name, "") for name in schema["required"]}]


@dataclass(frozen=True, kw_only=True)
class GraphRequest(Reading):
    __pydantic_config__ = ConfigDict(
        extra="forbid", json_schema_extra=_document, use_attribute_docstrings=True
    )

    input: str
    """The file's text or, with no filename, a built-in name such as karate. Never a path."""
    filename: _Word | None = None
    """Hints at the format, and appears in messages."""
    encoding: Literal["text", "base64"] = "text"
    """With base64, `input` is the file's bytes: for gzip, NumPy and text that is not UTF-8."""
    maximize: bool | None = None
    minimize: bool | None = None

    @classmethod
    def stored_in(cls, folder: Path) -> Self:
        try:
            return TypeAdapter(cls).validate_json((folder / REQUEST_FILE).read_bytes())
        except ValidationError as error:
            raise InputError(complaint(error.errors()[0])) from None

    @classmethod
    def schema(cls) -> dict[str, Any]:
        return TypeAdapter(cls).json_schema()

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
        reading = {field.name: getattr(self, field.name) for field in fields(Reading)}
        if graph := builtin(self._builtin_name):
            return load(graph, **reading)
        content = self.input if self.encoding == "text" else _bytes_of(self.input, "input")
        try:
            return load_text(content, self.label, **reading)
        except InputError:
            if self._builtin_name and not self.format:
                raise InputError(
                    f"{self.label}: there is no such built-in graph, and a file is sent as its text"
                ) from None
            raise


@dataclass(frozen=True, kw_only=True)
class JobRequest(GraphRequest):
    time_limit: float | None = None
    """In seconds. The default is 60, or the server's limit if that is less."""
    gap: float = 0.0
    threads: int | None = None
    """The default, and the most that a job gets, is the server's number of cores."""
    seed: int = 0
    method: _Word = "auto"
    solver: _Word | None = None
    model: _Word | None = None
    clusters: int | None = None
    max_size: int | None = None
    certify: bool = False
    """Write a certificate and check it, as `hcmilp certify` does."""
    tree: str | None = None
    """With `certify`, the text of a tree to judge."""

    @property
    def cuts(self) -> bool:
        return self.clusters is not None or self.max_size is not None

    def cut(self, result: Result) -> Ints | None:
        return result.cut(self.clusters, max_size=self.max_size) if self.cuts else None


@dataclass(frozen=True, kw_only=True)
class ScoreRequest(GraphRequest):
    tree: str
    """The text of a tree file: Newick, a linkage, or the JSON from solve."""


@dataclass(frozen=True, kw_only=True)
class ExportRequest(GraphRequest):
    model: _Word


@dataclass(frozen=True, kw_only=True)
class CheckRequest(GraphRequest):
    certificate: str
    """The certificate's bytes in base64."""

    @property
    def content(self) -> bytes:
        return _bytes_of(self.certificate, "certificate")


def complaint(error: Any) -> str:
    """One line for one of pydantic's errors."""
    if isinstance(cause := error.get("ctx", {}).get("error"), InputError):
        return str(cause)
    name = printable(str(error["loc"][-1]), 60) if error["loc"] else "the body"
    if error["type"] == "unexpected_keyword_argument":
        return f"unknown option {name!r}"
    return f"{name}: {error['msg']}"


def _bytes_of(text: str, name: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise InputError(f"{name}: this is not base64") from None
