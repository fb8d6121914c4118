"""A result or a hierarchy as a file, by the file's extension."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.core.files import PathLike, check_writable, write_whole
from milp.io.numbers import is_number
from milp.io.viewer import tree_page
from milp.results.drawing import printable
from milp.results.heights import cophenetic_correlations
from milp.results.hierarchy import Hierarchy
from milp.results.linkage import check_heights

NEWICK = (".nwk", ".newick")
PICTURES = (".svg", ".png", ".pdf")
_MAX_LISTED_NAME = 1000
_FORMULA_STARTS = tuple("=+-@\t\r")


def save(
    result: Hierarchy, path: PathLike, clusters: Ints | None = None, heights: str = "size"
) -> None:
    """Write Newick, JSON, a linkage or a picture. With `clusters`, a `.csv` holds those."""
    extension, clusters = _extension(path), checked_labels(result, clusters, heights)
    if extension in PICTURES:
        from milp.io.pictures import picture

        write_whole(path, picture(result, extension[1:], clusters, heights))
    else:
        write_whole(path, _TEXTS[extension](result, clusters, heights))


def check_output(path: PathLike) -> None:
    _extension(path)
    check_writable(path)


def checked_labels(result: Hierarchy, clusters: Any, heights: str) -> Ints | None:
    """Refuse the arguments of `save` or `plot`, or return the clusters as an array."""
    if not isinstance(result, Hierarchy):
        raise InputError(
            "this needs a result, which has the graph too: "
            "for a linkage or another tree, pass milp.hierarchy(data, tree)"
        )
    check_heights(heights)
    if clusters is not None and np.shape(clusters) != (result.n,):
        raise InputError(f"clusters must be one label for each of {result.n} names, as from cut()")
    return None if clusters is None else np.asarray(clusters)


def clusters_csv(result: Hierarchy, clusters: Ints) -> str:
    rows = zip(map(inert, result.names), clusters.tolist(), strict=True)
    return _csv_text([("vertex", "cluster"), *rows])


def result_fields(
    result: Hierarchy, clusters: Ints | None, heights: str = "size"
) -> dict[str, Any]:
    fields = result.to_dict() | height_fields(result, heights)
    if heights != "size":
        fields["newick"] = result.to_newick(heights)
    if clusters is not None:
        fields["clusters"] = dict(zip(result.names, clusters.tolist(), strict=True))
    return fields


def height_fields(result: Hierarchy, heights: str) -> dict[str, Any]:
    """What is reported of heights other than the default."""
    if heights == "size":
        return {}
    fields: dict[str, Any] = {"heights": heights}
    if result.sense == "maximize":
        fields |= cophenetic_correlations(result.to_linkage(heights), result.instance)
    return fields


def inert(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.startswith(_FORMULA_STARTS) and not is_number(name) else name


def _newick(result: Hierarchy, clusters: Ints | None, heights: str) -> str:
    return result.to_newick(heights) + "\n"


def _json(result: Hierarchy, clusters: Ints | None, heights: str) -> str:
    tree = {"names": result.names, "linkage": result.to_linkage(heights).tolist()}
    return json.dumps(result_fields(result, clusters, heights) | tree) + "\n"


def _csv(result: Hierarchy, clusters: Ints | None, heights: str) -> str:
    if clusters is None:
        return _linkage_csv(result, heights)
    text = clusters_csv(result, clusters)
    # Excel takes a file for UTF-8 only by its byte-order mark.
    return text if text.isascii() else "\N{BYTE ORDER MARK}" + text


def _linkage_csv(result: Hierarchy, heights: str) -> str:
    """The leaves' names follow as comments, so that `numpy.loadtxt` reads the linkage alone."""
    linkage = result.to_linkage(heights).tolist()
    merges = ((int(a), int(b), height, int(size)) for a, b, height, size in linkage)
    names = (inert(printable(name, _MAX_LISTED_NAME)) for name in result.names)
    leaves = [("# leaf", "name"), *((f"# {leaf}", name) for leaf, name in enumerate(names))]
    return _csv_text([("# left", "right", "height", "size"), *merges, *(leaves if linkage else ())])


def _csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


_TEXTS: dict[str, Callable[[Hierarchy, Ints | None, str], str]] = {
    **dict.fromkeys(NEWICK, _newick),
    ".json": _json,
    ".csv": _csv,
    ".html": tree_page,
}


def _extension(path: PathLike) -> str:
    extension = Path(path).suffix.lower()
    if extension not in (*_TEXTS, *PICTURES):
        raise InputError(f"cannot write {path}: end its name in {', '.join([*_TEXTS, *PICTURES])}")
    return extension
