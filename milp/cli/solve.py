"""`hcmilp solve`."""

from argparse import ArgumentParser, Namespace

from milp.cli import shared
from milp.runtime import interrupts


def configure(parser: ArgumentParser) -> None:
    shared.add_input_arguments(parser)
    shared.add_solve_options(parser)
    shared.add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    from milp.api.solving import solve

    instance = shared.read_instance(arguments)
    shared.check_outputs(arguments, instance)
    shared.check_own_files(arguments, arguments.checkpoint, arguments.log, *set(arguments.output))
    with interrupts.deferred():
        with shared.live_progress() as progress:
            result = solve(instance, progress=progress, **shared.solve_keywords(arguments))
        shared.report_result(result, arguments)
    return 0
