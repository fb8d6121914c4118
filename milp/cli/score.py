"""`hcmilp score`."""

from argparse import ArgumentParser, Namespace

from milp.api.scoring import score
from milp.cli import shared
from milp.core.errors import InputError


def configure(parser: ArgumentParser) -> None:
    shared.add_input_arguments(parser)
    parser.add_argument(
        "tree", metavar="TREE", help="Newick, a linkage as .csv or .npy, or the JSON from solve"
    )
    # A cost does not depend on the sense, but a command line copied from solve should work.
    shared.add_sense_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> int:
    if arguments.input == arguments.tree == "-":
        raise InputError("only one of INPUT and TREE can be standard input")
    instance = shared.read_instance(arguments)
    sizes = {"n": instance.n, "m": instance.m, "total_weight": instance.total_weight}
    cost = {"cost": score(instance, arguments.tree)}
    shared.print_fields(sizes | cost if arguments.json else cost, arguments.json)
    return 0
