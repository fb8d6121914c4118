"""A result as a file, by the file's extension."""

import csv
import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.core.extras import require
from milp.core.files import PathLike, check_writable, write_whole
from milp.io.numbers import is_number
from milp.results.result import Result

NEWICK = (".nwk", ".newick")
PICTURES = (".svg", ".png", ".pdf")


def save(result: Result, path: PathLike, clusters: Ints | None = None) -> None:
    """Write Newick, JSON, a linkage or a picture. With `clusters`, a `.csv` holds those."""
    extension = _extension(path)
    if extension in PICTURES:
        from milp.io.pictures import picture

        write_whole(path, picture(result, extension[1:], clusters))
    else:
        write_whole(path, _TEXTS[extension](result, clusters))


def check_output(path: PathLike) -> None:
    if _extension(path) in PICTURES:
        require("matplotlib", extra="plot")
    check_writable(path)


def clusters_csv(result: Result, clusters: Ints) -> str:
    text = io.StringIO()
    rows = zip(map(inert, result.names), clusters.tolist(), strict=True)
    csv.writer(text, lineterminator="\n").writerows([("vertex", "cluster"), *rows])
    return text.getvalue()


def result_fields(result: Result, clusters: Ints | None) -> dict[str, Any]:
    if clusters is None:
        return result.to_dict()
    return result.to_dict() | {"clusters": dict(zip(result.names, clusters.tolist(), strict=True))}


def inert(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.startswith(tuple("=+-@\t\r")) and not is_number(name) else name


def _newick(result: Result, clusters: Ints | None) -> str:
    return result.newick + "\n"


def _json(result: Result, clusters: Ints | None) -> str:
    tree = {"names": result.names, "linkage": result.linkage.tolist()}
    return json.dumps(result_fields(result, clusters) | tree) + "\n"


def _csv(result: Result, clusters: Ints | None) -> str:
    if clusters is not None:
        return clusters_csv(result, clusters)
    rows = (
        f"{a:.0f},{b:.0f},{height!r},{size:.0f}\n" for a, b, height, size in result.linkage.tolist()
    )
    return "# left,right,height,size\n" + "".join(rows)


_TEXTS: dict[str, Callable[[Result, Ints | None], str]] = {
    **dict.fromkeys(NEWICK, _newick),
    ".json": _json,
    ".csv": _csv,
}


def _extension(path: PathLike) -> str:
    extension = Path(path).suffix.lower()
    if extension not in (*_TEXTS, *PICTURES):
        raise InputError(f"cannot write {path}: end its name in {', '.join([*_TEXTS, *PICTURES])}")
    return extension
