"""A binary tree drawn in characters, one line a leaf."""

from milp.core.tree import Tree

# Larger trees are not worth drawing this way.
SKETCH_LEAVES = 80
_MAX_NAME = 40


def printable(text: str, limit: int = _MAX_NAME) -> str:
    """A name that cannot steer a terminal or spoil a picture."""
    if len(text) <= limit and text.isprintable():
        return text
    plain = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[: limit + 1])
    return plain if len(plain) <= limit else plain[: limit - 1] + "…"


def sketch(tree: Tree) -> str:
    n = tree.n
    children = tree.children.tolist()
    lines = []
    # What to draw before a node's first leaf, and before its other leaves.
    pending = [(len(tree.parent) - 1, "", "")]
    while pending:
        node, first, rest = pending.pop()
        if node < n:
            lines.append(f"{first} {printable(tree.names[node])}")
        else:
            upper, lower = children[node - n]
            pending.append((lower, rest + "└─", rest + "  "))
            pending.append((upper, first + "┬─", rest + "│ "))
    return "\n".join(lines)
