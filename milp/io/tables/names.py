"""Numbering the names in an edge list, in an order that the order of its lines does not change."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from milp.core.arrays import Ints
from milp.io.tables.packed import PackedColumn

# Among many names a dictionary misses the cache at every step, and sorting bytes is faster.
_MANY = 20_000
_LONGEST_SORTED = 40


def indexed(*columns: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct names, whole numbers first and by value, and each cell's index among them."""
    packed = [column.spelled for column in columns if isinstance(column, PackedColumn)]
    if len(packed) == len(columns):
        return _by_sorting(np.concatenate(packed))
    cells = list(chain(*columns))
    if len(cells) >= _MANY and max(map(len, cells)) <= _LONGEST_SORTED:
        return _by_sorting(np.array(list(map(str.encode, cells))))
    names = sorted(set(cells))
    names.sort(key=lambda name: len(name) if name.isascii() and name.isdigit() else np.inf)
    index = {name: at for at, name in enumerate(names)}
    return names, np.array([index[cell] for cell in cells], np.int64)


def _by_sorting(spelled: NDArray[np.bytes_]) -> tuple[list[str], Ints]:
    """Append byte after byte to an integer key, and shrink the keys to ranks whenever they fill."""
    keys = np.where(np.strings.isdigit(spelled), np.strings.str_len(spelled), _LONGEST_SORTED + 1)
    span = _LONGEST_SORTED + 2
    for column in spelled.view(np.uint8).reshape(len(spelled), -1).T.copy():
        least = int(column.min())
        radix = int(column.max()) - least + 1
        if span * radix >= 2**63:
            keys, span = np.unique(keys, return_inverse=True)[1], len(spelled)
        keys *= radix
        keys += column - least
        span *= radix
    distinct, indices = np.unique(keys, return_inverse=True)
    example = np.empty(len(distinct), np.int64)
    example[indices] = np.arange(len(spelled))
    return list(map(bytes.decode, spelled[example].tolist())), indices
