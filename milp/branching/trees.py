"""A set's tree from the best trees of its parts."""

from collections.abc import Iterable

from milp.branching.records import Part
from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder
from milp.core.tree import children_of


def joined_tree(n: int, parts: Iterable[Part]) -> Ints:
    """The parent array of a tree on n vertices in which each part has its own best tree."""
    builder, roots = TreeBuilder(n), []
    for record, positions in parts:
        assert record.bounds.tree is not None
        nodes = positions.tolist()
        for pair in children_of(record.bounds.tree).tolist():
            nodes.append(builder.join(nodes[child] for child in pair))
        roots.append(nodes[-1])
    builder.join(roots)
    return builder.parents()
