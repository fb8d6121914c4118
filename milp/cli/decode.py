"""`hcmilp decode`."""

import sys
from argparse import ArgumentParser, Namespace

from milp.cli import shared
from milp.core.errors import InputError
from milp.mip.formulations import MODELS


def configure(parser: ArgumentParser) -> None:
    shared.add_input_arguments(parser)
    parser.add_argument("solution", metavar="SOLUTION", help="the solver's solution file")
    shared.add_sense_arguments(parser)
    shared.add_require_argument(parser)
    parser.add_argument("--model", required=True, choices=MODELS, help="the one that was exported")
    shared.add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    from milp.api.exchange import decode

    if arguments.input == arguments.solution == "-":
        raise InputError("only one of INPUT and SOLUTION can be standard input")
    instance = shared.read_instance(arguments)
    shared.check_outputs(arguments, instance, arguments.solution)
    shared.check_own_files(arguments, *set(arguments.output))
    result = decode(
        instance, arguments.solution, model=arguments.model, maximize=arguments.maximize
    )
    if result.status != "optimal":
        print("a solution holds no proof, so the bound is only the trivial one", file=sys.stderr)
    shared.report_result(result, arguments)
    return 0
