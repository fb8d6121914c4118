"""Printing a result, and writing the files that were asked for."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any, TextIO

from milp.core.files import check_distinct
from milp.core.instance import Instance
from milp.io.outputs import check_output, clusters_csv, result_fields, save
from milp.results.drawing import SKETCH_LEAVES, sketch
from milp.results.linkage import check_cut
from milp.results.result import Result, figure


def add_output_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help="write .nwk, .json, .csv (a linkage, or the clusters), .svg, .png or .pdf; repeatable",
    )
    group.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    add = group.add_mutually_exclusive_group().add_argument
    add("--clusters", type=int, metavar="K", help="cut into exactly K clusters, as CSV")
    add("--max-size", type=int, metavar="S", help="cut into clusters of at most S vertices, as CSV")


def check_outputs(arguments: Namespace, instance: Instance, *also_read: str | None) -> None:
    """Refuse before the solve whatever could not be written after it."""
    if _cuts(arguments):
        check_cut(instance.n, arguments.clusters, arguments.max_size)
    for path in arguments.output:
        check_output(path)
        check_distinct(path, arguments.input, *also_read)


def report_result(result: Result, arguments: Namespace, **extra: Any) -> None:
    """The files come first, so that a closed pipe cannot lose them."""
    cut = result.cut(arguments.clusters, max_size=arguments.max_size) if _cuts(arguments) else None
    try:
        for path in arguments.output:
            save(result, path, cut)
    finally:
        if arguments.json:
            print_fields(result_fields(result, cut) | extra, as_json=True)
        elif cut is not None and not any(p.lower().endswith(".csv") for p in arguments.output):
            print_fields(result.overview() | extra, stream=sys.stderr)
            _print(clusters_csv(result, cut).removesuffix("\n"))
        else:
            _print_tree(result, arguments)
            print_fields(result.overview() | extra)


def print_fields(
    fields: Mapping[str, Any], as_json: bool = False, stream: TextIO | None = None
) -> None:
    if as_json:
        print(json.dumps(fields), file=stream)
        return
    width = max(map(len, fields))
    for key, value in fields.items():
        value = "undefined" if value is None else value
        text = figure(value) if isinstance(value, float) else str(value)
        _print(f"{key.replace('_', ' '):{width}}  {text}", stream)


def _cuts(arguments: Namespace) -> bool:
    return arguments.clusters is not None or arguments.max_size is not None


def _print_tree(result: Result, arguments: Namespace) -> None:
    if result.n <= SKETCH_LEAVES:
        _print(sketch(result.tree) + "\n")
    elif not arguments.output:
        print("the tree is too long to show: -o tree.nwk or -o tree.svg saves it", file=sys.stderr)


def _print(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.translate(str.maketrans("┬─│└", "+-|`"))
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)
