"""`hcmilp score`."""

from argparse import ArgumentParser, Namespace

from milp.api.scoring import evaluate, score
from milp.cli import shared
from milp.core.errors import InputError


def configure(parser: ArgumentParser) -> None:
    shared.add_input_arguments(parser)
    add = parser.add_argument
    add("tree", metavar="TREE", help="Newick, a linkage, a parent array, or the JSON from solve")
    # A cost does not depend on the sense, but a command line copied from solve should work.
    shared.add_sense_arguments(parser)
    add("--labels", metavar="FILE", help="a name and a class a row: print every figure, and purity")
    add(
        "--json",
        action="store_true",
        help="print one JSON object, with normalized cost, revenue and tree sampling divergence",
    )


def run(arguments: Namespace) -> int:
    if [arguments.input, arguments.tree, arguments.labels].count("-") > 1:
        raise InputError("only one of INPUT, TREE and the labels can be standard input")
    instance = shared.read_instance(arguments)
    if arguments.json or arguments.labels is not None:
        figures = evaluate(instance, arguments.tree, labels=arguments.labels)
    else:
        figures = {"cost": score(instance, arguments.tree)}
    shared.print_fields(figures, arguments.json)
    return 0
