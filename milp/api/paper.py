"""The paper's procedures: normalization, well-behavedness and its census, and the reduction."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.core.tree import Tree
from milp.generators.families import prisms
from milp.io import load, load_text, load_tree
from milp.io.listing import shown
from milp.io.source import blaming, label_of, read_text
from milp.results.result import Result
from milp.theory import normalization
from milp.theory.formula import checked_clauses, parse_dimacs
from milp.theory.reduction import Reduction, reduction_of
from milp.theory.small_graphs import connected_graphs

# These load numba, which the other procedures do without.
if TYPE_CHECKING:
    from milp.theory.behaviour import Behaviour
    from milp.theory.census import Census, MapFunction


def normalize(tree: Any, graph: Any = None, **reading: Any) -> normalization.Normalization:
    """Turn a binary tree over k disjoint prisms into one of cost 48k², step by step.

    Without `graph`, the tree is a result, or its leaves are the vertices of `prisms:K`.
    """
    if graph is not None:
        instance = load(graph, **reading)
    elif isinstance(tree, Result):
        instance = tree.instance
    else:
        tree = load_tree(tree)
        instance = _prisms_under(tree)
    return normalization.normalize(instance, binary_tree(tree, instance))


def _prisms_under(tree: Tree) -> Instance:
    if tree.n % 6:
        raise InputError(f"the tree is not over prisms: it has {tree.n} leaves, and a prism has 6")
    instance = prisms(tree.n // 6)
    if strangers := set(tree.names) - set(instance.names):
        raise InputError(
            f"the tree is not over prisms:{tree.n // 6}, whose vertices are 0 to {tree.n - 1}: "
            f"it has the leaf {shown(min(strangers))} (for other names, give --graph)"
        )
    return instance


def binary_tree(source: Any, instance: Instance) -> Tree:
    tree = load_tree(source, instance)
    if np.any(np.bincount(tree.parent[:-1])[tree.n :] != 2):
        raise InputError("the tree is not binary: every inner node needs exactly two children")
    return tree


def well_behaved(data: Any, *, maximize: bool = True, **reading: Any) -> "Behaviour":
    """Whether factorizing is optimal on any number of disjoint copies, or joined if minimizing."""
    from milp.theory.behaviour import behaviour

    return behaviour(load(data, **reading), "maximize" if maximize else "minimize")


def census(graphs: Any, *, maximize: bool = True, map_function: "MapFunction" = map) -> "Census":
    """`well_behaved` on many graphs: a graph6 file, or a list of graphs.

    A number, alone or in the list, stands for all connected graphs of that order.
    """
    from milp.theory.census import take_census

    if isinstance(graphs, str | os.PathLike):
        instances = [
            load_text(line, f"{label_of(graphs)}: line {number}", format="graph6")
            for number, line in enumerate(read_text(graphs).splitlines(), 1)
            if line.strip()
        ]
    else:
        instances = []
        for item in [graphs] if isinstance(graphs, int) else graphs:
            instances += connected_graphs(item) if isinstance(item, int) else [load(item)]
    return take_census(instances, "maximize" if maximize else "minimize", map_function)


def reduce_formula(formula: str | os.PathLike[str] | Iterable[Iterable[int]]) -> Reduction:
    """The graph and threshold for a NAE3SAT formula: a DIMACS CNF file, or a list of clauses."""
    if not isinstance(formula, str | os.PathLike):
        return reduction_of(checked_clauses(formula))
    text = read_text(formula)
    with blaming(label_of(formula)):
        return reduction_of(parse_dimacs(text))
