"""`hcmilp certify`."""

from argparse import ArgumentParser, Namespace

from milp.cli import shared
from milp.core.files import check_distinct


def configure(parser: ArgumentParser) -> None:
    shared.add_input_arguments(parser)
    parser.add_argument(
        "tree", nargs="?", metavar="TREE", help="a tree to judge, as Newick or a SciPy linkage"
    )
    parser.add_argument("--certificate", required=True, metavar="FILE", help="where the proof goes")
    shared.add_solve_options(parser)
    shared.add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    from milp.api.certifying import certify

    instance = shared.read_instance(arguments)
    shared.check_outputs(arguments, instance, arguments.tree, arguments.certificate)
    check_distinct(arguments.certificate, arguments.input)
    with shared.live_progress() as progress:
        result = certify(
            instance,
            arguments.tree,
            certificate=arguments.certificate,
            progress=progress,
            **shared.solve_keywords(arguments),
        )
    given = {key: value for key, value in result.details.items() if key.startswith("given_")}
    shared.report_result(result, arguments, **given)
    return 0
