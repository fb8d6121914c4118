"""The options of a solve."""

from argparse import ArgumentParser, Namespace
from typing import Any

from milp.core.files import check_distinct
from milp.core.options import LONG_RUNS, OPTIONS, OUTSIDE, SOLVING, flag_of


def add_sense_arguments(parser: ArgumentParser) -> None:
    """`maximize` stays None unless the user chooses."""
    add = parser.add_mutually_exclusive_group().add_argument
    shared: dict[str, Any] = {"dest": "maximize", "action": "store_const"}
    add("--minimize", const=False, help="least cost: the weights are similarities", **shared)
    add("--maximize", const=True, help="greatest cost: the weights are distances", **shared)


def add_require_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--require", metavar="TREE", help="keep these clusters: Newick on some or all vertices"
    )


def add_solve_options(
    parser: ArgumentParser, groups: tuple[str, ...] = (SOLVING, LONG_RUNS, OUTSIDE)
) -> None:
    add_sense_arguments(parser)
    add_require_argument(parser)
    for title in groups:
        add = parser.add_argument_group(title).add_argument
        for name, option in OPTIONS.items():
            about = option.metadata
            if about["group"] == title:
                add(flag_of(name), default=None, help=about["summary"], **about["kind"].flag)


def solve_keywords(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name, None) for name in ("maximize", *OPTIONS)}


def check_own_files(arguments: Namespace, *written: str | None) -> None:
    """Refuse to write over a file that the command reads, or to write one twice."""
    taken = [getattr(arguments, name, None) for name in ("input", "vertex_weights", "require")]
    for path in filter(None, written):
        check_distinct(path, *taken)
        taken.append(path)
