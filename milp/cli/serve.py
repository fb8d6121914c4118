"""`hcmilp serve`."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from milp.core.extras import require
from milp.service.settings import TOKEN_VARIABLE, Limits, Settings

_LIMITS = {
    "workers": (int, "N", "how many jobs run at once"),
    "max_queue": (int, "N", "how many jobs may wait"),
    "max_time_limit": (float, "SECONDS", "the longest time limit that a job may ask for"),
    "max_upload": (float, "MIB", "the largest request"),
    "max_memory": (float, "MIB", "the most memory for one job"),
}


def configure(parser: ArgumentParser) -> None:
    usual, add = Settings(), parser.add_argument
    add("--port", type=int, default=usual.port, metavar="P", help="default: %(default)s")
    add("--data", type=Path, default=usual.data, metavar="DIR", help="default: %(default)s")
    add(
        "--host",
        default=usual.host,
        metavar="ADDRESS",
        help=f"default: %(default)s; any but loopback needs a token in {TOKEN_VARIABLE}",
    )
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="another name by which clients reach the server; repeatable, and needs the token",
    )
    limits = parser.add_argument_group("limits")
    for name, (kind, unit, meaning) in _LIMITS.items():
        limits.add_argument(
            f"--{name.replace('_', '-')}",
            type=kind,
            default=getattr(usual.limits, name),
            metavar=unit,
            help=f"{meaning} (default: %(default)s)",
        )


def run(arguments: Namespace) -> int:
    settings = Settings(
        data=arguments.data,
        host=arguments.host,
        port=arguments.port,
        names=tuple(arguments.allow_host),
        # Not an option, which every user of the machine could see. Workers do not inherit it.
        token=os.environ.pop(TOKEN_VARIABLE, None) or None,
        limits=Limits(**{name: getattr(arguments, name) for name in _LIMITS}),
    )
    for module in ("fastapi", "fastapi_offline", "uvicorn"):
        require(module, extra="serve")
    from milp.service.server import serve

    serve(settings)
    return 0
