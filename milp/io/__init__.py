"""Files and Python objects in; trees, tables and pictures out."""

from milp.io.loading import load, load_text, summary
from milp.io.trees import load_tree, tree_from_text

__all__ = ["load", "load_text", "load_tree", "summary", "tree_from_text"]
