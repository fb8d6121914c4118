"""Tables and other text on a terminal."""

import sys
from collections.abc import Container, Iterable, Sequence
from typing import TextIO


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], left: Container[str] = ()
) -> None:
    """Cells are plain text. The columns named in `left` are flush left, the others flush right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(Text(column), justify="left" if column in left else "right")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    # A figure is never cut short or folded, however narrow the terminal.
    console = Console(width=sys.maxsize)
    with console.capture() as capture:
        console.print(table)
    print_text("\n".join(line.rstrip() for line in capture.get().splitlines()))


def print_text(text: str, stream: TextIO | None = None) -> None:
    """What the stream cannot encode is escaped."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.translate(str.maketrans("┬─│└", "+-|`"))
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)
