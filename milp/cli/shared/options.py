"""The options of a solve."""

from argparse import ArgumentParser, Namespace
from typing import Any

from milp.core.options import DEFAULT_TIME_LIMIT, METHODS, available_cores

_KEYWORDS = ("maximize", "time_limit", "gap", "threads", "seed", "method", "solver", "model")


def add_sense_arguments(parser: ArgumentParser) -> None:
    """`maximize` stays None unless the user chooses."""
    add = parser.add_mutually_exclusive_group().add_argument
    shared: dict[str, Any] = {"dest": "maximize", "action": "store_const"}
    add("--minimize", const=False, help="least cost: the weights are similarities", **shared)
    add("--maximize", const=True, help="greatest cost: the weights are distances", **shared)


def add_solve_options(parser: ArgumentParser) -> None:
    add_sense_arguments(parser)
    add = parser.add_argument_group("solving").add_argument
    add(
        "--time-limit",
        type=float,
        default=DEFAULT_TIME_LIMIT,
        metavar="SECONDS",
        help="then return the best tree so far (default: %(default)g)",
    )
    add("--gap", type=float, default=0.0, metavar="FRACTION", help="stop at this relative gap")
    add("--threads", type=int, default=available_cores(), metavar="N", help="default: all cores")
    add("--seed", type=int, default=0, metavar="N", help="for the heuristics (default: 0)")
    add("--method", choices=METHODS, default="auto", help="default: auto")
    add("--solver", metavar="NAME", help="cbc, cpsat or highs; implies --method milp")
    add("--model", metavar="NAME", help="triplet, ultrametric or sparse; implies --method milp")


def solve_keywords(arguments: Namespace) -> dict[str, Any]:
    return {keyword: getattr(arguments, keyword) for keyword in _KEYWORDS}
