"""numba's cache of compiled kernels, made to survive damaged files and full disks."""

import logging
import pickle
import zlib
from contextlib import suppress
from functools import cache
from typing import Any

from numba.core import caching, serialize

UNWRITABLE = "compiled kernels cannot be saved; set NUMBA_CACHE_DIR to a folder that can keep them"


@cache
def say_once(message: str) -> None:
    logging.getLogger("milp").info(message)


class _Checksummed(caching.CompileResultCacheImpl):
    """Damaged machine code would load without complaint, and then crash or miscount."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        content = serialize.dumps(super().reduce(compiled))
        return zlib.crc32(content), content

    def rebuild(self, target_context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, content = stored
        if zlib.crc32(content) != checksum:
            raise ValueError("the cached kernel is damaged")
        return super().rebuild(target_context, pickle.loads(content))


class KernelCache(caching.FunctionCache):
    """A kernel that cannot be loaded is compiled again. Damage can raise nearly any error."""

    _impl_class = _Checksummed

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(signature, target_context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            say_once(UNWRITABLE)
