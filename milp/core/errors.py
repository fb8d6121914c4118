"""The errors that users see."""

from typing import Any


class InputError(ValueError):
    """The input or an option is wrong. The message is one line that names the cause."""


class WriteError(InputError):
    """A file cannot be written. If a run had finished by then, `result` holds its answer."""

    result: Any = None


class VerificationError(RuntimeError):
    """An answer failed an independent check, and must not be trusted."""


class SolverError(VerificationError):
    """An outside solver could not start, crashed or contradicted itself."""
