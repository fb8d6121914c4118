"""MATLAB's `.mat` up to version 7, with a dense or sparse matrix in a variable or a struct."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat

from milp.core.errors import InputError
from milp.io.formats.binary import chosen_part, damage_named
from milp.io.limits import check_bytes, check_size
from milp.io.listing import Listing, shown
from milp.io.objects import listing_of
from milp.io.reading import Reading


def read(content: bytes, reading: Reading) -> Listing:
    if content.startswith(b"MATLAB 7.3"):
        raise InputError("a MATLAB file of version 7.3 is not read: save it with the flag -v7")
    with damage_named("MATLAB file"):
        sizes = [shape for _, shape, kind in whosmat(io.BytesIO(content)) if kind != "sparse"]
        check_bytes(8 * sum(int(np.prod(shape, dtype=float)) for shape in sizes))
        arrays = dict(_arrays(loadmat(io.BytesIO(content), simplify_cells=True)))
        for array in arrays.values():
            if hasattr(array, "check_format"):
                check_size(max(array.shape))
                array.check_format(full_check=True)
    fitting = [name for name, array in arrays.items() if _fits(array, reading)]
    name = chosen_part(
        list(arrays) if reading.sheet else fitting or list(arrays), "matrix", reading
    )
    listing = listing_of(arrays[name], reading)
    listing.notes.insert(0, f"variable {shown(name)}")
    return listing


def _arrays(variables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _arrays(value, f"{prefix}{name}.")
        elif getattr(value, "ndim", 0) and value.dtype.kind in "biuf":
            yield prefix + name, value


def _fits(array: Any, reading: Reading) -> bool:
    square = array.shape == (array.shape[0],) * 2
    return array.ndim == 2 and square != bool(reading.features or reading.format == "edges")
