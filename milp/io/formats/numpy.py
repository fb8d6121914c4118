"""`.npy`, and `.npz` with one array or a scipy.sparse matrix. Nothing is ever unpickled."""

import io
import zipfile
from typing import Any

import numpy as np

from milp.core.errors import InputError
from milp.io.limits import check_expansion, check_size
from milp.io.listing import Listing, shown
from milp.io.objects import listing_of
from milp.io.reading import Reading

_ZIP_ALLOWANCE = 2**27


def read(content: bytes, reading: Reading) -> Listing:
    return listing_of(stored_array(content), reading)


def stored_array(content: bytes) -> Any:
    try:
        if content.startswith(b"PK"):
            return _archived(content)
        return np.load(io.BytesIO(content), allow_pickle=False)
    except InputError:
        raise
    except Exception as error:
        # Damage shows as any of a dozen errors from numpy, zipfile, zlib and SciPy.
        raise InputError(f"not a readable numpy file: {shown(error)}") from None


def _archived(content: bytes) -> Any:
    members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    if not all(member.filename.endswith(".npy") for member in members):
        raise InputError("this is a workbook or a zip archive: save the table as CSV, or unpack it")
    check_expansion(len(content), sum(member.file_size for member in members), _ZIP_ALLOWANCE)
    arrays = np.load(io.BytesIO(content), allow_pickle=False)
    if "format" in arrays and "shape" in arrays:
        from scipy.sparse import load_npz

        check_size(int(arrays["shape"].max()))
        matrix = load_npz(io.BytesIO(content))
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        return matrix
    if len(arrays.files) != 1:
        raise InputError(f"expected one array, found {shown(', '.join(arrays.files))}")
    return arrays[arrays.files[0]]
