"""What the formats that a library reads have in common."""

from collections.abc import Iterator
from contextlib import contextmanager

from milp.core.errors import InputError
from milp.io.listing import listed, shown
from milp.io.questions import AmbiguousInput
from milp.io.reading import Reading

ZIP_ALLOWANCE = 2**27


@contextmanager
def damage_named(kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # Damage shows as any of a dozen errors from the library, zipfile and zlib.
        raise InputError(f"not a readable {kind}: {shown(error)}") from None


def chosen_part(names: list[str], kind: str, reading: Reading) -> str:
    """The sheet, variable or array to read, where a file can hold several."""
    if not names:
        raise InputError(f"the file holds no {kind} with data")
    if reading.sheet is not None and reading.sheet not in names:
        raise InputError(f"there is no {kind} {shown(reading.sheet)}: choose from {listed(names)}")
    if reading.sheet is None and len(names) > 1:
        answers = [(f"read {shown(name)}", {"sheet": name}) for name in names[:20]]
        raise AmbiguousInput(f"the file holds more than one {kind}", answers)
    return reading.sheet or names[0]
