"""Names for the array types in annotations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
# Inside a kernel, Python's and numpy's integers are the same thing.
Integer = Any
