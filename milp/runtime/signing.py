"""The user's signing key, by which hcmilp knows a file for its own work.

Checking a saved bound would take as long as finding it did. So a saved bound is trusted, and only
if this key signed it, as Jupyter does with a notebook's outputs.
"""

import hashlib
import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from milp.core.errors import WriteError


def key_path() -> Path:
    folder = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(folder, "hcmilp", "checkpoint.key")


class Signer:
    """`name` tells one key from another, and gives neither away."""

    def __init__(self) -> None:
        path = key_path()
        try:
            if not path.exists():
                _create(path)
            self._secret = path.read_bytes()
        except OSError as error:
            raise WriteError(
                f"cannot use {path}, the key that signs checkpoints: {error.strerror}; "
                "set XDG_STATE_HOME to a folder of your own"
            ) from None
        self.name = self.sign(b"name", b"").hex()

    def sign(self, label: bytes, content: bytes) -> bytes:
        signature = hmac.new(self._secret, hashlib.sha256(label).digest(), "sha256")
        signature.update(content)
        return signature.digest()


def _create(path: Path) -> None:
    """A link makes the key appear whole, for its owner only, and never replaces another run's."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_hex(32).encode())
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)
