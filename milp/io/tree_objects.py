"""Trees held as arrays or as networkx graphs, brought to one form: `Tree`'s parent array."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.errors import InputError
from milp.core.tree import Tree, parents_of
from milp.io.listing import numbered, shown


def array_tree(source: Any, names: tuple[str, ...] | None) -> Tree:
    """From a linkage or a parent array. Leaf i is `names[i]`, or else is called i."""
    try:
        array = np.array(source, float)
    except (ValueError, TypeError, OverflowError):
        array = np.empty(())
    if array.size and array.shape in ((array.size,), (array.size, 1)):
        leaves, parent = _children_first(_checked_parents(array.ravel()))
        names = _names("parent array", len(leaves), names)
        if leaves[-1] >= len(leaves):
            raise InputError(
                f"in a parent array the leaves come first, but node {leaves[-1]} has no child"
            )
        return Tree(names, parent)
    if array.ndim != 2 or not 2 <= array.shape[1] <= 4:
        raise InputError(
            "a tree is Newick text, a path, a linkage with 2 to 4 columns, a parent array, "
            "or a tree of higra or networkx"
        )
    # Heights and sizes do not change the shape.
    names = _names("linkage", len(array) + 1, names)
    return Tree(names, parents_of(_children(array[:, :2], names)))


def networkx_tree(graph: Any) -> tuple[list[str], Ints]:
    """The leaves' names and the parent array. Arcs may all point down, or all up."""
    import networkx

    if not len(graph) or not networkx.is_tree(graph):
        raise InputError("this networkx graph is no tree: it has a cycle, or several components")
    nodes = list(graph)
    number = {node: at for at, node in enumerate(nodes)}
    above = np.full(len(nodes), -1)
    for upper, lower in networkx.bfs_edges(graph.to_undirected(as_view=True), _root(graph)):
        above[number[lower]] = number[upper]
    leaves, parent = _children_first(above)
    return [str(nodes[leaf]) for leaf in leaves.tolist()], parent


def _root(graph: Any) -> Any:
    if graph.graph.get("root") in graph:
        return graph.graph["root"]
    if graph.is_directed():
        sources = [node for node, arcs in graph.in_degree if not arcs]
        sinks = [node for node, arcs in graph.out_degree if not arcs]
        roots = min(sources, sinks, key=len)
    else:
        # Only a star, or a binary tree, shows its root without arcs.
        inner = [node for node, degree in graph.degree if degree != 1]
        roots = inner if len(inner) == 1 else [v for v in inner if graph.degree[v] != 3]
        if len(inner) > 1 and any(graph.degree[root] != 2 for root in roots):
            roots = []
    if len(roots) != 1:
        raise InputError('this networkx tree does not show its root: set tree.graph["root"]')
    return roots[0]


def _names(kind: str, n: int, names: tuple[str, ...] | None) -> tuple[str, ...]:
    if names is not None and n != len(names):
        lacking = f": no leaf is {shown(names[n])}" if n < len(names) else ""
        raise InputError(f"the {kind} has {n} leaves, but the graph {len(names)}{lacking}")
    return names or tuple(numbered(n))


def _checked_parents(entries: Floats) -> Ints:
    """With -1 at the root, where higra has the root itself."""
    wrong = ~((entries >= -1) & (entries < len(entries)) & (entries == np.floor(entries)))
    if wrong.any():
        raise InputError(
            f"entry {wrong.argmax()} of the parent array is {entries[wrong.argmax()]:g}, "
            "which is neither a node (counted from 0) nor -1"
        )
    above = np.where(entries == np.arange(len(entries)), -1, entries).astype(np.int64)
    if (roots := np.count_nonzero(above < 0)) != 1:
        raise InputError(f"a parent array has one root, with -1 or itself as parent, not {roots}")
    return above


def _children_first(above: Ints) -> tuple[Ints, Ints]:
    """The leaves, and the parent array with those first and every parent after its children."""
    from scipy.sparse import csgraph, csr_array

    nodes, below = len(above), np.flatnonzero(above >= 0)
    arcs = csr_array((np.ones(nodes - 1), (above[below], below)), (nodes, nodes))
    top_down = csgraph.breadth_first_order(arcs, above.argmin(), return_predecessors=False)
    if len(top_down) < nodes:
        raise InputError("the parent array has a cycle")
    is_inner = np.diff(arcs.indptr) > 0
    leaves = np.flatnonzero(~is_inner)
    order = np.append(leaves, top_down[is_inner[top_down]][::-1])
    return leaves, np.append(np.argsort(order)[above[order[:-1]]], -1)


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
