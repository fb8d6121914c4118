"""`hcmilp certify`."""

import logging
from argparse import ArgumentParser, Namespace

from milp.cli import shared
from milp.core.errors import WriteError
from milp.core.options import LONG_RUNS, SOLVING
from milp.runtime import interrupts


def configure(parser: ArgumentParser) -> None:
    shared.add_input_arguments(parser)
    parser.add_argument(
        "tree", nargs="?", metavar="TREE", help="a tree to judge, as Newick or a SciPy linkage"
    )
    parser.add_argument("--certificate", required=True, metavar="FILE", help="where the proof goes")
    shared.add_solve_options(parser, (SOLVING, LONG_RUNS))
    shared.add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    from milp.api.certifying import certify

    instance = shared.read_instance(arguments)
    shared.check_outputs(arguments, instance, arguments.tree)
    written = arguments.certificate, arguments.checkpoint, *set(arguments.output)
    shared.check_own_files(arguments, *written)
    keywords = shared.solve_keywords(arguments) | {"certificate": arguments.certificate}
    with interrupts.deferred():
        try:
            with shared.live_progress() as progress:
                result = certify(instance, arguments.tree, progress=progress, **keywords)
        except WriteError as error:
            if error.result:
                shared.report_result(error.result, arguments)
            raise
        if result.evidence != "checked certificate":
            logging.getLogger("milp").warning("the check was stopped, so there is no certificate")
        given = {key: value for key, value in result.details.items() if key.startswith("given_")}
        shared.report_result(result, arguments, **given)
    return 0
