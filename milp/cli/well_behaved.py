"""`hcmilp well-behaved`."""

import re
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from milp.api.paper import census, well_behaved
from milp.cli import shared
from milp.cli.shared.tables import print_table
from milp.core.errors import InputError

if TYPE_CHECKING:
    from milp.theory.census import Census


def configure(parser: ArgumentParser) -> None:
    shared.add_input_arguments(parser)
    shared.add_sense_arguments(parser)
    add = parser.add_argument
    add(
        "--census",
        action="store_true",
        help="INPUT is a graph6 file, or orders such as 7 or 3-7 for all connected graphs",
    )
    add("--scheduler", metavar="ADDRESS", help="run the census on this Dask cluster")
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> int:
    maximize = arguments.maximize is not False
    if arguments.census:
        _report_census(_census(arguments, maximize), arguments.json)
        return 0
    if arguments.scheduler:
        raise InputError("--scheduler goes with --census")
    fields = well_behaved(shared.read_instance(arguments), maximize=maximize).to_dict()
    if not arguments.json:
        del fields["format_version"]
    shared.print_fields(fields, arguments.json)
    return 0


def _census(arguments: Namespace, maximize: bool) -> "Census":
    graphs = arguments.input
    if orders := re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", graphs):
        first, last = sorted((int(orders[1]), int(orders[2] or orders[1])))
        graphs = range(last, first - 1, -1)  # an order that is too large is met first
    if not arguments.scheduler:
        return census(graphs, maximize=maximize)
    from milp.runtime.cluster import cluster_map

    with cluster_map(arguments.scheduler) as map_function:
        return census(graphs, maximize=maximize, map_function=map_function)


def _report_census(result: "Census", as_json: bool) -> None:
    if as_json:
        shared.print_fields(result.to_dict(), as_json=True)
        return
    rows = result.table()
    print_table(list(rows[0]), (list(row.values()) for row in rows))
    if unknown := [entry.graph6 for entry in result.entries if entry.verdict == "unknown"]:
        print("unknown, in graph6:", *unknown)
