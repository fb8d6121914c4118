"""The settings and limits of one server."""

import ipaddress
import math
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from milp.core.errors import InputError

MIB = 2**20
TOKEN_VARIABLE = "HCMILP_TOKEN"
MIN_TOKEN_LENGTH = 16
# What reading, checking, exporting or drawing may take, unless the time limit is longer.
MIN_TASK_SECONDS = 600


def default_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "hcmilp")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Limits:
    """Each is named after the option that sets it. Sizes are in MiB, and times in seconds."""

    max_upload: float = 256
    max_time_limit: float = 3600
    max_queue: int = 1000
    max_memory: float = field(default_factory=lambda: psutil.virtual_memory().total // MIB // 3)
    workers: int = 2

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < math.inf:
                raise InputError(f"--{name.replace('_', '-')} must be positive, not {value:g}")

    def check_time(self, time_limit: float) -> None:
        if time_limit > self.max_time_limit:
            raise InputError(
                f"the time limit of {time_limit:g} s is past this server's limit of "
                f"{self.max_time_limit:g} s (--max-time-limit)"
            )

    @property
    def task_seconds(self) -> float:
        return max(MIN_TASK_SECONDS, self.max_time_limit)


@dataclass(frozen=True)
class Settings:
    """`names` are further host names by which clients reach the server."""

    data: Path = field(default_factory=default_folder)
    host: str = "127.0.0.1"
    port: int = 8000
    names: tuple[str, ...] = ()
    token: str | None = field(default=None, repr=False)
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        if not 0 <= self.port < 2**16:
            raise InputError(f"the port must be from 0 to 65535, not {self.port}")
        if self.token is None and (outside := self.outside_names):
            raise InputError(
                f"serving on {outside[0]!r} needs a token: set {TOKEN_VARIABLE} to a secret of "
                f"{MIN_TOKEN_LENGTH} or more characters"
            )
        if self.token and not re.fullmatch(f"[!-~]{{{MIN_TOKEN_LENGTH},}}", self.token):
            raise InputError(
                f"{TOKEN_VARIABLE} must be {MIN_TOKEN_LENGTH} or more ASCII characters, no spaces"
            )

    @property
    def outside_names(self) -> list[str]:
        return [name.lower() for name in (self.host, *self.names) if not is_loopback(name)]
