"""How large an input may be. Claims in headers are checked before anything is allocated."""

from milp.core.errors import InputError

MAX_BYTES = 2**30
MAX_VERTICES = 10_000_000
MAX_EDGES = 100_000_000
MAX_DENSE_VERTICES = 10_000
MAX_FEATURE_ROWS = 100_000


def check_size(vertices: int, edges: int = 0) -> None:
    if vertices > MAX_VERTICES:
        raise InputError(f"{vertices:,} vertices are past the limit of {MAX_VERTICES:,}")
    if edges > MAX_EDGES:
        raise InputError(f"{edges:,} edges are past the limit of {MAX_EDGES:,}")


def check_dense_size(vertices: int) -> None:
    if vertices > MAX_DENSE_VERTICES:
        raise InputError(
            f"a dense matrix of {vertices:,} rows is past the limit of {MAX_DENSE_VERTICES:,}"
        )
