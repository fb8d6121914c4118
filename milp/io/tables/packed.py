"""Long columns of short cells as arrays of bytes, which spares millions of Python strings."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CELL_BYTES = 32
_MIN_ROWS = 10_000
_MAX_COLUMNS = 10


class PackedColumn(Sequence[str]):
    def __init__(self, spelled: NDArray[np.bytes_]) -> None:
        self.spelled = spelled

    def __len__(self) -> int:
        return len(self.spelled)

    def __getitem__(self, at: Any) -> Any:
        return self.spelled[at].astype(str).tolist()

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), _MIN_ROWS):
            yield from map(bytes.decode, self.spelled[start : start + _MIN_ROWS].tolist())

    def __contains__(self, cell: object) -> bool:
        return bool((self.spelled == str(cell).encode()).any())


def packed_columns(
    lines: list[str], delimiter: str | None, width: int
) -> list[PackedColumn] | None:
    """None unless the rows are many, even and plain ASCII."""
    if len(lines) < _MIN_ROWS or width > _MAX_COLUMNS or not all(map(str.isascii, lines)):
        return None
    try:
        grid = np.loadtxt(lines, f"S{_CELL_BYTES}", None, delimiter, quotechar='"', ndmin=2)
    except ValueError:
        return None
    longest = np.strings.str_len(grid).max(axis=0)
    if grid.shape != (len(lines), width) or longest.max() == _CELL_BYTES:
        return None
    columns = [np.strings.strip(grid[:, at].astype(f"S{longest[at] or 1}")) for at in range(width)]
    # numpy does not see a quote that opens after a blank.
    if any(np.strings.startswith(column, b'"').any() for column in columns):
        return None
    return list(map(PackedColumn, columns))
