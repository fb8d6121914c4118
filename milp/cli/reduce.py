"""`hcmilp reduce`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np

from milp.api.paper import binary_tree, reduce_formula
from milp.api.solving import solve
from milp.cli import shared
from milp.core.errors import InputError
from milp.core.files import check_distinct, check_writable, write_whole
from milp.core.instance import Instance
from milp.core.tree import Tree
from milp.generators.operations import complement
from milp.io.outputs import NEWICK
from milp.io.source import blaming, label_of, read_text
from milp.results.result import FORMAT_VERSION
from milp.theory.formula import parse_assignment
from milp.theory.reduction import Reduction

SEPARATORS = {".txt": " ", ".edges": " ", ".tsv": "\t", ".csv": ","}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("formula", metavar="FORMULA", help="DIMACS CNF with three literals a clause, or -")
    add(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help=f"write the graph's edges ({', '.join(SEPARATORS)}) or the tree (.nwk); repeatable",
    )
    add("--json", action="store_true", help="print one JSON object, with the NAESAT* clauses")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--assignment", metavar="FILE", help="true literals, as in 1 -2 3: build a witness tree")
    add("--tree", metavar="TREE", help="a tree that reaches the threshold: decode an assignment")
    add("--solve", action="store_true", help="decide the formula by solving the graph")
    shared.add_solve_options(parser)


def run(arguments: Namespace) -> int:
    _check_outputs(arguments)
    reduction = reduce_formula(arguments.formula)
    minimize = arguments.maximize is False
    fields: dict[str, Any] = {
        "variables": reduction.variables,
        "sense": "minimize" if minimize else "maximize",
        "threshold": reduction.complement_threshold if minimize else reduction.threshold,
    }
    if reduction.variables:
        graph = complement(reduction.graph) if minimize else reduction.graph
        tree, answer = _answer(reduction, graph, arguments)
        fields |= {"n": graph.n, "m": graph.m} | answer
        for path in arguments.output:
            write_whole(
                path, tree.newick + "\n" if tree and _is_tree(path) else _edges(graph, path)
            )
    else:
        print("no clause is left without some x and ¬x, so there is no graph", file=sys.stderr)
        fields |= {"n": 0, "m": 0, "satisfiable": True}
    if arguments.json:
        clauses = {"clauses": reduction.triples + reduction.pairs, "originals": reduction.originals}
        fields = {"format_version": FORMAT_VERSION} | fields | clauses
    else:
        if "satisfiable" in fields:
            fields["satisfiable"] = {True: "yes", False: "no", None: "unknown"}[
                fields["satisfiable"]
            ]
        if "assignment" in fields:
            fields["assignment"] = " ".join(map(str, fields["assignment"]))
    shared.print_fields(fields, arguments.json)
    return 0


def _answer(
    reduction: Reduction, graph: Instance, arguments: Namespace
) -> tuple[Tree | None, dict[str, Any]]:
    """The tree that was asked for, if any, and what it says about the formula."""
    found: dict[str, Any] = {}
    if arguments.assignment:
        text = read_text(arguments.assignment)
        with blaming(label_of(arguments.assignment)):
            tree = reduction.witness(parse_assignment(text))
        return tree, {"satisfiable": True, "newick": tree.newick}
    if arguments.tree:
        tree = binary_tree(arguments.tree, graph)
    elif arguments.solve:
        keywords = shared.solve_keywords(arguments)
        keywords["maximize"] = graph is reduction.graph
        with shared.live_progress() as progress:
            result = solve(graph, progress=progress, **keywords)
        tree, found = result.tree, {"cost": result.cost, "bound": result.bound}
        if not (satisfiable := reduction.decided_by(result)):
            return tree, found | {"satisfiable": satisfiable}
    else:
        return None, {}
    return tree, found | {"satisfiable": True, "assignment": reduction.assignment(tree)}


def _is_tree(path: str) -> bool:
    return Path(path).suffix.lower() in NEWICK


def _check_outputs(arguments: Namespace) -> None:
    for path in arguments.output:
        if not _is_tree(path) and Path(path).suffix.lower() not in SEPARATORS:
            raise InputError(f"cannot write {path}: use {', '.join(SEPARATORS)} or .nwk")
        if _is_tree(path) and not (arguments.assignment or arguments.tree or arguments.solve):
            raise InputError(f"cannot write {path}: a tree needs --assignment or --solve")
        check_writable(path)
        check_distinct(path, arguments.formula, arguments.assignment, arguments.tree)


def _edges(graph: Instance, path: str) -> str:
    """A loop stands for a vertex without edges."""
    separator = SEPARATORS[Path(path).suffix.lower()]
    lone = np.setdiff1d(np.arange(graph.n), np.append(graph.tails, graph.heads))
    ends = zip(
        np.append(graph.tails, lone).tolist(), np.append(graph.heads, lone).tolist(), strict=True
    )
    return "".join(f"{tail}{separator}{head}\n" for tail, head in ends)
