"""`hcmilp cut`."""

from argparse import ArgumentParser, Namespace

from milp.api.cutting import hierarchy
from milp.cli import shared
from milp.core.errors import InputError


def configure(parser: ArgumentParser) -> None:
    shared.add_input_arguments(parser)
    parser.add_argument("tree", metavar="TREE", help="Newick, a linkage, or the JSON from solve")
    shared.add_sense_arguments(parser)
    shared.add_output_arguments(parser)
    parser.epilog = "With neither --clusters nor --max-size, it is --clusters auto."


def run(arguments: Namespace) -> int:
    if arguments.input == arguments.tree == "-":
        raise InputError("only one of INPUT and TREE can be standard input")
    if arguments.clusters is None and arguments.max_size is None:
        arguments.clusters = "auto"
    instance = shared.read_instance(arguments)
    shared.check_outputs(arguments, instance, arguments.tree)
    saved = hierarchy(instance, arguments.tree, maximize=arguments.maximize)
    shared.report_result(saved, arguments)
    return 0
