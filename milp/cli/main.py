"""The entry point: pick the command, and turn errors into one line and an exit status."""

import argparse
import gc
import io
import logging
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from milp.core.errors import InputError, VerificationError
from milp.runtime import interrupts

# Each is a module here with `configure(parser)` and `run(arguments) -> exit status`.
# Only the chosen one is imported, which keeps `--help` instant.
COMMANDS = {
    "solve": "find the best tree, with a proven bound",
    "cut": "flat clusters from a saved tree, with no new solve",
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
# These lock files and fork.
POSIX_ONLY = ("bench", "serve")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


class _ShortUsage(argparse.HelpFormatter):
    """The usage line names only what a command needs. Its other options follow in groups."""

    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: Any = None) -> None:
        needed = [action for action in actions if action.required or not action.option_strings]
        rest = argparse.Action([], "[options]")
        super().add_usage(usage, [*needed, rest], [], prefix)


def launch() -> NoReturn:
    interrupts.install()
    # A closed standard output is None.
    sys.stdout = sys.stdout or io.StringIO()
    status = main()
    # An orderly shutdown would crash in a kernel that still runs, or complain of unwritten output.
    if not _flushed() or threading.active_count() > 1:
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
        status = int(arguments.run(arguments))
        print(end="", flush=True)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except VerificationError as error:
        return _failed(str(error), 1)
    except InputError as error:
        return _failed(str(error), 2)
    except OSError as error:
        return _failed(
            f"{error.filename or 'input or output failed'}: {error.strerror or error}", 2
        )
    except MemoryError:
        return _failed("there is too little memory for this", 2)
    return status


def _failed(message: str, status: int) -> int:
    with suppress(OSError):
        print(f"hcmilp: {message}", file=sys.stderr)
    return status


def _flushed() -> bool:
    try:
        print(end="", flush=True)
    except OSError:
        return False
    return True


def _parser(chosen: list[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="hcmilp", description="Hierarchical clustering of provably best Dasgupta cost."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=summary, formatter_class=_ShortUsage
        )
        if name in chosen:
            if name in POSIX_ONLY and os.name != "posix":
                raise InputError(f"{name} needs Linux or macOS; on Windows, run it under WSL")
            module = import_module(f"milp.cli.{name.replace('-', '_')}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser
