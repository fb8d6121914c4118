"""Taking certificates apart and putting them together again."""

import io
import tempfile
from pathlib import Path

import milp
from milp.check import container
from milp.io.certificate import packed


def certificate_of(graph, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proof")
        return milp.certify(graph, certificate=path, **options), path.read_bytes()


def opened(content):
    header, arrays = container.read(io.BytesIO(content))
    return header, {name: arrays.read(name, arrays.length(name)).copy() for name in arrays.sources}


def verdict_on(graph, header, arrays):
    return milp.check_certificate(graph, packed(header, arrays))
