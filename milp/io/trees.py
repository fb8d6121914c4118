"""A user's own tree, matched with a graph's vertices."""

import json
import os
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from milp.core import newick
from milp.core.arrays import Floats, Ints
from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.core.tree import Tree, parents_of
from milp.io.formats import FORMATS
from milp.io.formats.numpy import stored_array
from milp.io.listing import numbered, repeated, shown
from milp.io.source import blaming, decoded, label_of, read_bytes, unpacked
from milp.io.tables.linkage import read_linkage
from milp.results.result import FORMAT_VERSION, Result


def load_tree(source: Any, instance: Instance | None = None) -> Tree:
    """From a path, Newick text, a linkage, scikit-learn's `children_`, a tree or a result.

    Without a graph, the tree keeps its own leaves, and a linkage's are called 0 to n - 1.
    """
    if isinstance(source, Result):
        source = source.tree
    if isinstance(source, Tree):
        return _matched(source.names, source.parent, instance)
    if isinstance(source, str) and _is_newick_text(source):
        return tree_from_text(source, instance)
    if isinstance(source, str | os.PathLike):
        with blaming(label_of(source)):
            return tree_from_text(read_bytes(source), instance)
    return _from_linkage(source, instance)


def tree_from_text(text: str | bytes, instance: Instance | None = None) -> Tree:
    """From Newick, the JSON that `solve` writes, or a linkage as a table or as `.npy`."""
    if isinstance(text, bytes) and text.startswith(FORMATS["npy"].magic):
        return _from_linkage(stored_array(text), instance)
    text = decoded(unpacked(text) if isinstance(text, bytes) else text).strip()
    if text.startswith("{"):
        text = _newick_in(text)
    elif not re.search(r"^[ \t]*[(\[]|\A.*;\Z", text, re.M) or text.startswith("[["):
        return _from_linkage(_json(text) if text[:1] == "[" else read_linkage(text), instance)
    return _matched(*newick.parse(re.sub(r"\A(#.*\n\s*)+", "", text)), instance)


def _is_newick_text(source: str) -> bool:
    text = source.strip()
    looks = text.endswith(";") or text.startswith(("(", "["))
    return looks and not os.path.exists(source)  # noqa: PTH110 (Path raises on long text)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None


def _newick_in(text: str) -> str:
    saved = _json(text)
    if saved.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError(f"format version {shown(saved['format_version'])} needs a newer hcmilp")
    if not isinstance(saved.get("newick"), str):
        raise InputError('this JSON has no tree under "newick"')
    return str(saved["newick"])


def _matched(leaves: Sequence[str], parent: Ints, instance: Instance | None) -> Tree:
    """The same tree with its leaves in the order of the graph's vertices."""
    if instance is None:
        if (name := repeated(leaves)) is not None:
            raise _repeated_leaf(name)
        return Tree(tuple(leaves), parent)
    n = instance.n
    if leaves is instance.names:
        return Tree(instance.names, parent)
    index = dict(zip(instance.names, range(n), strict=True))
    vertices = np.array([index.get(leaf, -1) for leaf in leaves])
    if (strangers := np.flatnonzero(vertices < 0)).size:
        index = {_loosely(name): vertex for name, vertex in index.items()}
        for at in strangers.tolist():
            vertices[at] = index.get(_loosely(leaves[at]), -1)
            if vertices[at] < 0:
                raise InputError(f"the tree's leaf {shown(leaves[at])} is not in the graph")
    uses = np.bincount(vertices, minlength=n)
    if uses.max() > 1:
        raise _repeated_leaf(instance.names[uses.argmax()])
    if uses.min() == 0:
        raise InputError(f"the tree has no leaf {shown(instance.names[uses.argmin()])}")
    reordered = parent.copy()
    reordered[vertices] = parent[:n]
    return Tree(instance.names, reordered)


def _loosely(name: str) -> str:
    """Newick writes a space as an underscore, though not every program does."""
    return unicodedata.normalize("NFC", name).replace(" ", "_")


def _repeated_leaf(name: str) -> InputError:
    return InputError(f"the leaf {shown(name)} is in the tree more than once")


def _from_linkage(source: Any, instance: Instance | None) -> Tree:
    """Only the first two columns count. Heights and sizes do not change the shape."""
    try:
        rows = np.array(source, float)
    except (ValueError, TypeError, OverflowError):
        rows = np.empty(())
    if rows.ndim != 2 or not 2 <= rows.shape[1] <= 4:
        raise InputError("a tree is Newick text, a path, or a linkage with 2 to 4 columns")
    n = len(rows) + 1
    names = instance.names if instance else tuple(numbered(n))
    if n != len(names):
        lacking = f": no leaf is {shown(names[n])}" if n < len(names) else ""
        raise InputError(f"the linkage has {n} leaves, but the graph {len(names)}{lacking}")
    return Tree(names, parents_of(_children(rows[:, :2], names)))


def _children(merges: Floats, names: Sequence[str]) -> Ints:
    n = len(names)
    formed = np.arange(n, 2 * n - 1)[:, None]
    wrong = ~((merges >= 0) & (merges < formed) & (merges == np.floor(merges)))
    if wrong.any():
        row, side = np.argwhere(wrong)[0]
        raise InputError(
            f"row {row + 1} of the linkage merges {merges[row, side]:g}, which is neither a leaf "
            "(counted from 0) nor an earlier cluster"
        )
    children = merges.astype(np.int64)
    uses = np.bincount(children.ravel(), minlength=1)
    if uses.max() > 1:
        node = int(uses.argmax())
        what = f"leaf {shown(names[node])}" if node < n else f"cluster {node}"
        raise InputError(f"the linkage merges {what} more than once")
    return children
