"""Newick text to a parent array and back, without recursion."""

import re
from collections.abc import Sequence
from typing import NoReturn

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.errors import InputError

# Underscores are quoted too, since readers turn bare ones into spaces.
_PLAIN_NAME = re.compile(r"[^\s()\[\]':;,_\"#{]+")
# No repeat is possessive: Python 3.11.0 to 3.11.4 get such groups wrong.
_TOKEN = re.compile(
    r"""\s*(
        [(),;]
      | [^\s()\[\]':;,]+(?:[ ']+[^\s()\[\]':;,]+)*  # a bare name, as people type it
      | :\s*(?:\[[^\[\]]*\]\s*)*[^\s()\[\]':;,]*    # a branch length; BEAST puts comments first
      | '[^']*(?:''[^']*)*'
      | \[[^\[\]]*\]                                # a comment
      | \S
    )""",
    re.VERBOSE,
)


def write(names: Sequence[str], parent: Ints, lengths: Floats | None = None) -> str:
    """`lengths` are those of the branch above each node."""
    n, root = len(names), len(parent) - 1
    parents = parent.tolist()
    first_child, next_sibling = [-1] * len(parents), [-1] * len(parents)
    for node in range(root - 1, -1, -1):
        next_sibling[node] = first_child[parents[node]]
        first_child[parents[node]] = node
    branches = [""] * len(parents)
    if lengths is not None:
        branches[:root] = (f":{length!r}" for length in lengths[:root].tolist())
    pieces = []
    node = root
    while True:
        while node >= n:
            pieces.append("(")
            node = first_child[node]
        pieces.append(_quoted(names[node]) + branches[node])
        while node != root and next_sibling[node] < 0:
            node = parents[node]
            pieces.append(")" + branches[node])
        if node == root:
            return "".join(pieces) + ";"
        pieces.append(",")
        node = next_sibling[node]


def _quoted(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def parse(text: str) -> tuple[list[str], Ints]:
    """The leaves' names from left to right, and the parent array with the leaves in that order.

    Branch lengths, comments and the labels of inner nodes are passed over.
    """
    names: list[str] = []
    # Finished nodes that wait for a parent: leaf i as i, inner node j as ~j.
    waiting: list[int] = []
    opened: list[int] = []
    children: list[int] = []
    child_counts: list[int] = []
    after_node = may_label = ended = False
    for token in _TOKEN.findall(text.rstrip()):
        kind = token[0]
        if token in ("[", "]", "'"):
            _refuse(f"{token} is unmatched", names)
        elif kind == "[" or (kind == ":" and after_node):
            continue
        elif ended:
            _refuse("there is more than one tree", names)
        elif kind in ",);:" and not after_node:
            _refuse("a leaf has no name", names)
        elif kind in ",)" and not opened:
            _refuse("an opening bracket is missing", names)
        elif kind == ",":
            after_node = False
        elif kind == ")":
            first = opened.pop()
            children += waiting[first:]
            child_counts.append(len(waiting) - first)
            waiting[first:] = [-len(child_counts)]
            may_label = True
        elif kind == ";":
            ended = True
        elif after_node:
            if kind == "(" or not may_label:
                _refuse("a comma is missing", names)
            may_label = False
        elif kind == "(":
            opened.append(len(waiting))
        else:
            waiting.append(len(names))
            names.append(token[1:-1].replace("''", "'") if kind == "'" else token)
            after_node, may_label = True, False
    if opened or not names:
        _refuse("a closing bracket is missing" if opened else "there is no leaf", names)
    return names, _parents(len(names), np.array(children, np.int64), child_counts)


def _parents(n: int, children: Ints, child_counts: list[int]) -> Ints:
    inner = np.arange(n, n + len(child_counts))
    parent = np.full(n + len(inner), -1, np.int64)
    parent[np.where(children < 0, n + ~children, children)] = np.repeat(inner, child_counts)
    return parent


def _refuse(cause: str, names: list[str]) -> NoReturn:
    place = f" after leaf {names[-1][:60]!r}" if names else ""
    raise InputError(f"not a Newick tree: {cause}{place}")
