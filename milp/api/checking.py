"""`milp.check_certificate`: the checker, on anything that `milp.load` reads."""

import io
from pathlib import Path
from typing import Any

from milp.check import Verdict, check
from milp.core.errors import InputError
from milp.core.files import PathLike
from milp.io import load


def check_certificate(data: Any, certificate: PathLike | bytes, **reading: Any) -> Verdict:
    """What a certificate, given as a path or as its bytes, proves about the graph."""
    instance = load(data, **reading)
    graph = instance.names, instance.tails, instance.heads, instance.weights
    if isinstance(certificate, bytes):
        return check(*graph, io.BytesIO(certificate))
    try:
        with Path(certificate).open("rb") as file:
            return check(*graph, file)
    except OSError as error:
        raise InputError(f"cannot read {certificate}: {error.strerror or error}") from None
