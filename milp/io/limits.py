"""How large an input may be. Claims in headers are checked before anything is allocated."""

from milp.core.errors import InputError

MAX_BYTES = 2**30
MAX_LINES = 30_000_000
MAX_VERTICES = 10_000_000
MAX_EDGES = 100_000_000
MAX_DENSE_VERTICES = 10_000
MAX_FEATURE_ROWS = 100_000
# Real graph files pack by a factor of 3 to 10, and a matrix that is mostly zeros by a few hundred.
MAX_EXPANSION = 400


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"it is past the limit of {MAX_BYTES // 2**30} GiB")


def check_lines(text: str) -> None:
    if text.count("\n") > MAX_LINES:
        raise InputError(f"it is past the limit of {MAX_LINES:,} lines")


def check_expansion(packed: int, size: int, allowance: int) -> None:
    """Up to `allowance` bytes, a packed file may grow by any factor."""
    check_bytes(size)
    if size > max(allowance, MAX_EXPANSION * packed):
        raise InputError(
            f"it unpacks to over {MAX_EXPANSION} times its size, past the limit: unpack it first"
        )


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
