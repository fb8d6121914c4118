"""`hcmilp normalize`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from milp.api.paper import normalize
from milp.cli import shared
from milp.cli.shared.tables import print_table
from milp.core.errors import InputError
from milp.core.files import check_distinct, write_whole
from milp.io.outputs import NEWICK
from milp.results.drawing import printable
from milp.theory.normalization import Normalization

# Longer traces and larger trees are left to --json and -o.
SHOWN_STEPS = 200
SHOWN_LEAVES = 120


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("tree", metavar="TREE", help="a tree over the vertices of prisms:K, as for score")
    add("--graph", metavar="INPUT", help="the prisms, if their vertices have other names")
    add("-o", "--output", metavar="FILE", help="write the normalized tree as Newick")
    add("--json", action="store_true", help="print one JSON object, with every step")


def run(arguments: Namespace) -> int:
    if arguments.output:
        check_distinct(arguments.output, arguments.tree, arguments.graph)
        if Path(arguments.output).suffix.lower() not in NEWICK:
            raise InputError(f"cannot write {arguments.output}: end its name in .nwk")
    result = normalize(arguments.tree, arguments.graph)
    if arguments.output:
        write_whole(arguments.output, result.newick + "\n")
    if arguments.json:
        shared.print_fields(result.to_dict(), as_json=True)
        return 0
    _print_steps(result)
    tree = {"newick": printable(result.newick)} if result.tree.n <= SHOWN_LEAVES else {}
    costs = {"initial_cost": result.initial_cost, "cost": result.cost}
    shared.print_fields({"prisms": result.tree.n // 6, "steps": len(result.steps)} | costs | tree)
    return 0


def _print_steps(result: Normalization) -> None:
    rows = (
        (step, size, cost, printable(" ".join(exchanged)))
        for step, size, cost, exchanged in result.steps[:SHOWN_STEPS]
    )
    print_table(("step", "cluster", "cost", "exchanged"), rows, left=("step", "exchanged"))
    hidden = len(result.steps) - SHOWN_STEPS
    print(f"and {hidden:,} more, which --json lists\n" if hidden > 0 else "")
