"""Which release this is. Saved and sent records are only read by the one that wrote them."""

from functools import cache


@cache
def release() -> str:
    from importlib import metadata

    return metadata.version("hcmilp")
