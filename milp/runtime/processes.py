"""Child processes that leave nothing behind, however their parent ends."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

# The guardian reads the child's group, then waits for a second line or for the end of its pipe,
# which comes even when the parent is killed outright.
_GUARDIAN = """
import os, sys, time
group = sys.stdin.readline().strip()
if group:
    sys.stdin.readline()
    try:
        getattr(os, "killpg", os.kill)(int(group), 9)  # Windows has no groups to kill
    except OSError:
        pass
import shutil
for _ in range(100):  # a dying process may still add a file
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    if not os.path.exists(sys.argv[1]):
        break
    time.sleep(0.01)
"""

# Keeps the terminal's Ctrl-C from a child. POSIX reads the first, and Windows the second.
_APART: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


class Workspace:
    """A temporary folder, and at most one child that has it as TMPDIR. See `workspace`."""

    def __init__(self, folder: Path, guardian: "subprocess.Popen[bytes]") -> None:
        self.folder = folder
        self.process: subprocess.Popen[Any] | None = None
        self._guardian = guardian

    def start(self, command: Sequence[str], **popen: Any) -> "subprocess.Popen[Any]":
        """Keywords go to `Popen`. The child has a session of its own, so Ctrl-C spares it."""
        assert self.process is None and self._guardian.stdin
        environment = {**popen.pop("env", os.environ), "TMPDIR": str(self.folder)}
        popen.setdefault("stdin", subprocess.DEVNULL)
        self.process = subprocess.Popen(command, env=environment, **_APART, **popen)
        self._guardian.stdin.write(b"%d\n" % self.process.pid)
        return self.process

    def close(self) -> None:
        self._guardian.communicate(b"\n")
        if self.process:
            self.process.kill()
            # Leaving a Popen closes its pipes and reaps it. Unsent input has no reader any more.
            with suppress(OSError), self.process:
                pass


@contextmanager
def workspace() -> Iterator[Workspace]:
    """When the block or this process ends, the child's group is killed and the folder removed."""
    folder = Path(tempfile.gettempdir(), f"hcmilp-{secrets.token_hex(8)}").absolute()
    guardian = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _GUARDIAN, str(folder)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        **_APART,
    )
    space = Workspace(folder, guardian)
    try:
        folder.mkdir(mode=0o700)
        yield space
    finally:
        space.close()


def python_module(name: str, *arguments: str) -> list[str]:
    """As `python -m name`, with this very copy of the package whatever the current folder."""
    home = Path(__file__).parents[2]
    start = (
        "import runpy, sys; home = sys.argv.pop(1); "
        "home in sys.path or sys.path.insert(0, home); "
        "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
    )
    return [sys.executable, "-P", "-c", start, str(home), name, *arguments]
