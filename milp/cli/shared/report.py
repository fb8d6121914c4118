"""Printing a result, and writing the files that were asked for."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from typing import Any, TextIO

import numpy as np

from milp.cli.shared.tables import print_text
from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.core.files import check_distinct
from milp.core.instance import Instance
from milp.io.outputs import NEWICK, check_output, clusters_csv, height_fields, result_fields, save
from milp.results.drawing import SKETCH_LEAVES, printable, sketch
from milp.results.hierarchy import Hierarchy
from milp.results.linkage import HEIGHTS, check_cut
from milp.results.result import figure

_SIZES_SHOWN = 20


def add_output_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help="write .nwk, .json, .csv (linkage or clusters), .html, .svg, .png or .pdf; repeatable",
    )
    group.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    group.add_argument(
        "--heights",
        choices=HEIGHTS,
        default="size",
        help="a merge's cluster size (default), or the mean weight between its two sides",
    )
    add = group.add_mutually_exclusive_group().add_argument
    add("--clusters", type=_count, metavar="K|auto", help="cut into flat clusters, as CSV")
    add("--max-size", type=int, metavar="S", help="cut into subtrees of at most S vertices, as CSV")


def check_outputs(arguments: Namespace, instance: Instance, *also_read: str | None) -> None:
    """Refuse before the solve whatever could not be written after it."""
    if _cuts(arguments):
        check_cut(instance.n, arguments.clusters, arguments.max_size)
    for path in arguments.output:
        check_output(path)
        check_distinct(path, arguments.input, *also_read)


def report_result(result: Hierarchy, arguments: Namespace, **extra: Any) -> None:
    """Files come first, so that a closed pipe cannot lose them. One that fails stops nothing."""
    clusters, written, failures = None, [], []
    try:
        if _cuts(arguments):
            clusters = result.cut(arguments.clusters, max_size=arguments.max_size)
        for path in arguments.output:
            try:
                save(result, path, clusters, arguments.heights)
                written.append(path.lower())
            except InputError as failure:
                failures.append(str(failure))
    finally:
        if arguments.json:
            print_fields(result_fields(result, clusters, arguments.heights) | extra, as_json=True)
        else:
            _print_in_words(result, clusters, arguments, written, extra)
    if failures:
        raise InputError("; ".join(failures))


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
        print_text(f"{key.replace('_', ' '):{width}}  {text}", stream)


def _count(text: str) -> int | str:
    try:
        return text if text == "auto" else int(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is neither a whole number nor auto") from None


def _cuts(arguments: Namespace) -> bool:
    return arguments.clusters is not None or arguments.max_size is not None


def _print_in_words(
    result: Hierarchy,
    clusters: Ints | None,
    arguments: Namespace,
    written: list[str],
    extra: dict[str, Any],
) -> None:
    fields = result.overview() | height_fields(result, arguments.heights) | extra
    if clusters is not None:
        fields["clusters"] = _sizes(clusters)
    saved = any(path.endswith((*NEWICK, ".json")) for path in written)
    if len(written) < len(arguments.output) and not saved:
        # The file that failed may have been the tree's only copy.
        fields["newick"] = printable(result.newick, sys.maxsize)
    if clusters is not None and not any(path.endswith(".csv") for path in written):
        print_fields(fields, stream=sys.stderr)
        print_text(clusters_csv(result, clusters).removesuffix("\n"))
        return
    if result.n <= SKETCH_LEAVES:
        print_text(sketch(result.tree) + "\n")
    elif not arguments.output:
        print("the tree is too long to show: -o tree.nwk or -o tree.svg saves it", file=sys.stderr)
    print_fields(fields)


def _sizes(clusters: Ints) -> str:
    sizes = np.bincount(clusters).tolist()
    shown = ", ".join(map(str, sizes[:_SIZES_SHOWN]))
    return f"{len(sizes)}, of size {shown}{', ...' if len(sizes) > _SIZES_SHOWN else ''}"
