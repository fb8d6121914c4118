"""Built-in inputs: graphs that networkx ships, families, and operations on either."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.generators import families, operations

# The networkx function behind each name, and whether its weights are used.
SHIPPED = {
    "karate": ("karate_club_graph", False),
    "karate-weighted": ("karate_club_graph", True),
    "lesmis": ("les_miserables_graph", False),
    "lesmis-weighted": ("les_miserables_graph", True),
    "florentine": ("florentine_families_graph", False),
    "davis": ("davis_southern_women_graph", False),
}
# P and Q are probabilities, GRAPH is another built-in name, and the rest are whole numbers.
FORMS: dict[str, Callable[..., Instance]] = {
    "prisms:K": families.prisms,
    "path:N": families.path,
    "cycle:N": families.cycle,
    "star:N": families.star,
    "wheel:N": families.wheel,
    "binary-tree:N": families.binary_tree,
    "complete:N": families.complete,
    "grid:ROWS:COLUMNS": families.grid,
    "split:CLIQUE:STABLE": families.complete_split,
    "bipartite:A:B": families.bipartite,
    "bipartite:A:B:P:SEED": families.bipartite,
    "cobipartite:A:B": families.cobipartite,
    "cobipartite:A:B:P:SEED": families.cobipartite,
    "gnp:N:P:SEED": families.gnp,
    "planted:N:COMMUNITIES:SEED": families.planted,
    "hsbm:N:LEVELS:P:Q:SEED": families.hierarchical_blocks,
    "similarity:N:SEED": families.similarity,
    "copies:K:GRAPH": operations.copies,
    "join:K:GRAPH": operations.join,
    "complement:GRAPH": operations.complement,
}
MAX_PARTS = 16


def builtin(name: str) -> Instance | None:
    """The graph that `name` stands for, or None if it does not start like a built-in name."""
    if name in SHIPPED:
        return _shipped(*SHIPPED[name])
    family, colon, rest = name.partition(":")
    forms = [form for form in FORMS if colon and form.startswith(f"{family}:")]
    if not forms:
        return None
    if name.count(":") >= MAX_PARTS:
        raise InputError(f"a built-in name has at most {MAX_PARTS} parts")
    for form in forms:
        fields = form.split(":")[1:]
        words = rest.split(":", len(fields) - 1 if fields[-1] == "GRAPH" else -1)
        if len(words) == len(fields):
            return FORMS[form](
                *(_argument(form, *pair) for pair in zip(fields, words, strict=True))
            )
    raise InputError(f"{name!r} should be written {' or '.join(forms)}")


def _argument(form: str, field: str, word: str) -> Instance | float:
    if field == "GRAPH":
        if graph := builtin(word):
            return graph
        wanted = "a built-in name"
    elif field in ("P", "Q"):
        if re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE]-?\d+)?", word) and float(word) <= 1:
            return float(word)
        wanted = "a probability from 0 to 1"
    else:
        least = 0 if field == "SEED" else 1
        if re.fullmatch(r"\d{1,20}", word) and int(word) >= least:
            return int(word)
        wanted = f"a whole number from {least}"
    raise InputError(f"in {form}, {field} must be {wanted}, not {word!r}")


def _shipped(function: str, weighted: bool) -> Instance:
    import networkx

    graph = getattr(networkx, function)()
    matrix = networkx.to_numpy_array(graph, weight="weight" if weighted else None)
    tails, heads = np.nonzero(matrix)
    numbered = operations.from_edges(len(graph), tails, heads, matrix[tails, heads])
    return replace(numbered, names=tuple(map(str, graph)))
