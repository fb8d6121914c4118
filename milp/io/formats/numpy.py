"""`.npy`, and `.npz` with one array or a scipy.sparse matrix. Nothing is ever unpickled."""

import io
import zipfile
from typing import Any

import numpy as np

from milp.core.errors import InputError
from milp.io.formats.binary import ZIP_ALLOWANCE, chosen_part, damage_named
from milp.io.limits import check_expansion, check_size
from milp.io.listing import Listing
from milp.io.objects import listing_of
from milp.io.reading import Reading


def read(content: bytes, reading: Reading) -> Listing:
    return listing_of(stored_array(content, reading), reading)


def stored_array(content: bytes, reading: Reading | None = None) -> Any:
    with damage_named("numpy file"):
        if content.startswith(b"PK"):
            return _archived(content, reading or Reading())
        return np.load(io.BytesIO(content), allow_pickle=False)


def _archived(content: bytes, reading: Reading) -> Any:
    members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    if not all(member.filename.endswith(".npy") for member in members):
        raise InputError("this is a zip archive: unpack it")
    check_expansion(len(content), sum(member.file_size for member in members), ZIP_ALLOWANCE)
    arrays = np.load(io.BytesIO(content), allow_pickle=False)
    if "format" in arrays and "shape" in arrays:
        from scipy.sparse import load_npz

        check_size(int(arrays["shape"].max()))
        matrix = load_npz(io.BytesIO(content))
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        return matrix
    return arrays[chosen_part(arrays.files, "array", reading)]
