"""A user's own tree, matched with a graph's vertices."""

import json
import os
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from milp.core import newick
from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.core.instance import Instance, Sense
from milp.core.tree import Tree
from milp.io.formats import FORMATS
from milp.io.formats.numpy import stored_array
from milp.io.listing import repeated, shown
from milp.io.source import blaming, decoded, label_of, read_bytes, unpacked
from milp.io.tables.linkage import read_linkage
from milp.io.tree_objects import array_tree, networkx_tree
from milp.results.hierarchy import FORMAT_VERSION, Hierarchy

# One number a line, perhaps under a title, or all on one line, or as a JSON list.
_COLUMN = re.compile(r"(?:[A-Za-z#].*+\n)?((?:[ \t]*+[-+.\de]++[ \t]*+(?:\n++|\Z))+)")
_ROW = re.compile(r"\[([-+.\de,\s]++)\]|([-+.\de, \t]++)")


def load_tree(source: Any, instance: Instance | None = None) -> Tree:
    """From a path, Newick text, a linkage, scikit-learn's `children_`, a parent array, a tree of
    higra or networkx, or our own tree or result.

    Without a graph, the tree keeps its own leaves, and an array's are called 0 to n - 1.
    """
    if isinstance(source, Hierarchy):
        source = source.tree
    if isinstance(source, Tree):
        return _matched(source.names, source.parent, instance)
    if isinstance(source, str) and _is_newick_text(source):
        return tree_from_text(source, instance)
    if isinstance(source, str | os.PathLike):
        with blaming(label_of(source)):
            return tree_from_text(read_bytes(source), instance)
    if hasattr(source, "is_directed"):
        return _matched(*networkx_tree(source), instance)
    # Higra's functions return a tree together with its altitudes.
    first = source[0] if isinstance(source, tuple) and source else source
    return _from_array(first.parents() if hasattr(first, "num_leaves") else source, instance)


def load_saved(source: Any, instance: Instance) -> tuple[Tree, Sense | None]:
    """As `load_tree`, with the sense of a result, or of its JSON, if it is of the same weights."""
    if isinstance(source, str | os.PathLike) and not _is_newick_text(source):
        with blaming(label_of(source)):
            content = read_bytes(source)
            tree = tree_from_text(content, instance)
            text = "" if content.startswith(FORMATS["npy"].magic) else decoded(unpacked(content))
            saved = _json(text) if text.lstrip().startswith("{") else {}
    else:
        tree = load_tree(source, instance)
        saved = {key: getattr(source, key, None) for key in ("sense", "m", "total_weight")}
    same = (saved.get("m"), saved.get("total_weight")) == (instance.m, instance.total_weight)
    return tree, saved["sense"] if same and saved.get("sense") in get_args(Sense) else None


def tree_from_text(text: str | bytes, instance: Instance | None = None) -> Tree:
    """From Newick, the JSON that `solve` writes, or a linkage or parent array as text or `.npy`."""
    if isinstance(text, bytes) and text.startswith(FORMATS["npy"].magic):
        return _from_array(stored_array(text), instance)
    text = decoded(unpacked(text) if isinstance(text, bytes) else text).strip()
    if text.startswith("{"):
        text = _newick_in(text)
    elif entries := _parent_entries(text):
        return _from_array(entries, instance)
    elif not re.search(r"^[ \t]*[(\[]|\A.*;\Z", text, re.M) or text.startswith("[["):
        return _from_array(_json(text) if text[:1] == "[" else read_linkage(text), instance)
    return _matched(*newick.parse(re.sub(r"\A(#.*\n\s*)+", "", text)), instance)


def _from_array(source: Any, instance: Instance | None) -> Tree:
    return array_tree(source, instance.names if instance else None)


def _parent_entries(text: str) -> list[str]:
    found = _COLUMN.fullmatch(text) or _ROW.fullmatch(text)
    entries = found[found.lastindex or 0].replace(",", " ").split() if found else []
    # The linkage of two leaves is one row too. It starts with a leaf, and no leaf is a parent.
    is_linkage = 2 <= len(entries) <= 4 and re.fullmatch(r"[01](\.0*(e\+00)?)?", entries[0])
    return [] if is_linkage else entries


def _is_newick_text(source: str | os.PathLike[str]) -> bool:
    text = source.strip() if isinstance(source, str) else ""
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
    vertices = leaf_vertices(leaves, instance)
    uses = np.bincount(vertices, minlength=n)
    if uses.min() == 0:
        raise InputError(f"the tree has no leaf {shown(instance.names[uses.argmin()])}")
    reordered = parent.copy()
    reordered[vertices] = parent[:n]
    return Tree(instance.names, reordered)


def leaf_vertices(leaves: Sequence[str], instance: Instance) -> Ints:
    """The vertex that each leaf names. No two are the same."""
    index = dict(zip(instance.names, range(instance.n), strict=True))
    vertices = np.array([index.get(leaf, -1) for leaf in leaves])
    if (strangers := np.flatnonzero(vertices < 0)).size:
        index = {_loosely(name): vertex for name, vertex in index.items()}
        for at in strangers.tolist():
            vertices[at] = index.get(_loosely(leaves[at]), -1)
            if vertices[at] < 0:
                raise InputError(f"the tree's leaf {shown(leaves[at])} is not in the graph")
    uses = np.bincount(vertices)
    if uses.max() > 1:
        raise _repeated_leaf(instance.names[uses.argmax()])
    return vertices


def _loosely(name: str) -> str:
    """Newick writes a space as an underscore, though not every program does."""
    return unicodedata.normalize("NFC", name).replace(" ", "_")


def _repeated_leaf(name: str) -> InputError:
    return InputError(f"the leaf {shown(name)} is in the tree more than once")
