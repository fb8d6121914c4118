"""Files and Python objects in; trees, tables and pictures out."""

from milp.io.loading import load, load_text, summary
from milp.io.questions import AmbiguousInput
from milp.io.trees import load_tree, tree_from_text
from milp.io.values import vertex_numbers, vertex_values

__all__ = [
    "AmbiguousInput",
    "load",
    "load_text",
    "load_tree",
    "summary",
    "tree_from_text",
    "vertex_numbers",
    "vertex_values",
]
