"""The INPUT argument and the options of reading."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from typing import Any

from milp.core.files import check_distinct
from milp.core.instance import Instance
from milp.io import load, summary
from milp.io.reading import CHOICES, Reading


def add_input_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input", metavar="INPUT", help="a file, - for standard input, or a built-in such as karate"
    )
    parser.add_argument(
        "--vertex-weights",
        metavar="FILE|degree",
        help="an edge pays the total vertex weight under its ancestor: "
        "a name and a positive number a row, or the weighted degree",
    )
    add_reading_arguments(parser)


def add_reading_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add(
        "--format",
        choices=CHOICES["format"],
        metavar="NAME",
        help="one of %(choices)s (default: by content and extension)",
    )
    add("--weight", metavar="NAME", help="the column or attribute that holds the weights")
    add("--unweighted", action="store_true", help="give every edge weight 1")
    add("--combine", choices=CHOICES["combine"], help="how to merge the entries of one pair")
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--decimal", choices=CHOICES["decimal"], help="the decimal mark, where 1,234 is unclear")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the variable of a .mat file")
    add("--drop-columns", metavar="LIST", help="leave out these columns of a table")
    add("--neighbors", type=int, metavar="K", help="keep each vertex's K nearest neighbours")
    add(
        "--threshold",
        type=float,
        metavar="W",
        help="keep similarities of W or more, or distances of W or less",
    )
    add = parser.add_argument_group("features").add_argument
    add("--features", choices=CHOICES["features"], help="compare the rows of a table of features")
    add("--columns", metavar="LIST", help="the features, by title or number: height,mass or 2-9")
    add("--name-column", metavar="NAME", help="the column that names the rows")
    add(
        "--kernel-width",
        type=float,
        metavar="SIGMA",
        help="the standard deviation of the rbf kernel",
    )
    add(
        "--standardize",
        action=BooleanOptionalAction,
        default=True,
        help="scale each column to mean 0 and variance 1 (the default; not for embeddings)",
    )


def reading_keywords(arguments: Namespace) -> dict[str, Any]:
    return {field.name: getattr(arguments, field.name) for field in fields(Reading)}


def read_instance(arguments: Namespace) -> Instance:
    """Load INPUT, and say on standard error what it held."""
    # Not every command has all of these.
    more = {key: getattr(arguments, key, None) for key in ("maximize", "vertex_weights", "require")}
    outputs = getattr(arguments, "output", None) or []
    written = [getattr(arguments, key, None) for key in ("certificate", "log", "checkpoint")]
    for path in filter(None, [*written, *([outputs] if isinstance(outputs, str) else outputs)]):
        check_distinct(path, more["vertex_weights"], more["require"])
    instance = load(arguments.input, **more, **reading_keywords(arguments))
    print(summary(instance), file=sys.stderr)
    return instance
