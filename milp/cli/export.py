"""`hcmilp export`."""

import sys
from argparse import ArgumentParser, Namespace

from milp.cli import shared
from milp.mip.formulations import MODELS


def configure(parser: ArgumentParser) -> None:
    shared.add_input_arguments(parser)
    shared.add_sense_arguments(parser)
    shared.add_require_argument(parser)
    parser.add_argument("--model", required=True, choices=MODELS, help="the formulation to write")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=".lp or .mps")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> int:
    from milp.api.exchange import RELAXATION_NOTE, export

    instance = shared.read_instance(arguments)
    shared.check_own_files(arguments, arguments.output)
    exported = export(
        instance, arguments.output, model=arguments.model, maximize=arguments.maximize
    )
    if exported.relaxation:
        print(RELAXATION_NOTE, file=sys.stderr)
    if arguments.json:
        shared.print_fields(exported._asdict(), as_json=True)
    else:
        sizes = {"model": exported.model, "variables": exported.variables, "rows": exported.rows}
        shared.print_fields(sizes | {"cost": f"{exported.factor:g} * objective"})
    return 0
