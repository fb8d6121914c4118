"""`hcmilp decode`."""

import math
import sys
from argparse import ArgumentParser, Namespace

from milp.cli import shared
from milp.core.errors import InputError
from milp.core.progress import REAL_GAP
from milp.mip.formulations import MODELS
from milp.results.result import figure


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
    result = decode(
        instance, arguments.solution, model=arguments.model, maximize=arguments.maximize
    )
    objective = result.details["objective"]
    if not math.isclose(objective, result.cost, rel_tol=REAL_GAP):
        print(
            f"the solution's objective is {figure(objective)}, but it is no binary tree as it "
            f"stands; the tree made from it costs {figure(result.cost)}",
            file=sys.stderr,
        )
    if result.status != "optimal":
        print("a solution holds no proof, so the bound is only the trivial one", file=sys.stderr)
    shared.report_result(result, arguments)
    return 0
