"""`milp.check_certificate`: the checker, on anything that `milp.load` reads."""

import io
from pathlib import Path
from typing import Any, BinaryIO

from milp.check import Verdict, check
from milp.core.errors import InputError
from milp.core.files import PathLike
from milp.io import load


def check_certificate(data: Any, certificate: PathLike | bytes, **reading: Any) -> Verdict:
    """What a certificate, given as a path or as its bytes, proves about the graph."""
    instance = load(data, **reading)
    graph = instance.names, instance.tails, instance.heads, instance.weights
    try:
        with _opened(certificate) as file:
            return check(*graph, file, instance.vertex_weights, instance.required)
    except OSError as error:
        raise InputError(f"cannot read {certificate!s}: {error.strerror or error}") from None


def _opened(certificate: PathLike | bytes) -> BinaryIO:
    if isinstance(certificate, bytes):
        return io.BytesIO(certificate)
    return Path(certificate).open("rb")
