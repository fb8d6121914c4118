"""The entry point: pick the command, and turn errors into one line and an exit status."""

import argparse
import gc
import logging
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from milp.core.errors import InputError, VerificationError

# Each is a module here with `configure(parser)` and `run(arguments) -> exit status`.
# Only the chosen one is imported, which keeps `--help` instant.
COMMANDS = {
    "solve": "find the best tree, with a proven bound",
    "score": "verify a given tree and print its cost",
    "certify": "solve, write the proof to a file and check it",
    "check": "check a certificate, with no solver",
    "export": "write an integer program as .lp or .mps",
    "decode": "turn another solver's solution into a verified tree",
    "normalize": "normalize a tree over disjoint prisms",
    "well-behaved": "prove or refute that a graph is well-behaved",
    "reduce": "turn a NAE3SAT formula into a graph and its threshold",
    "bench": "compare methods and solvers",
    "serve": "run the HTTP service and its page",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def launch() -> NoReturn:
    status = main()
    if threading.active_count() > 1:
        # A kernel or the compiler is still running, and would crash an orderly shutdown.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    # Collecting the compiler's many objects one last time would take a tenth of a short run.
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("milp").setLevel(logging.INFO)
    # Undecodable text gets our own message.
    logging.getLogger("bs4").setLevel(logging.ERROR)
    try:
        arguments = _parser(words[:1]).parse_args(words)
        return int(arguments.run(arguments))
    except (InputError, VerificationError) as error:
        print(f"hcmilp: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141


def _parser(chosen: list[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="hcmilp", description="Hierarchical clustering of provably best Dasgupta cost."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in chosen:
            module = import_module(f"milp.cli.{name.replace('-', '_')}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser
