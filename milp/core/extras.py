"""Importing what only an extra installs."""

from importlib import import_module
from types import ModuleType

from milp.core.errors import InputError


class MissingExtra(InputError, ImportError):
    """An optional dependency is not installed."""


def require(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise MissingExtra(
            f'this needs {module}: in the project\'s folder, run pip install ".[{extra}]"'
        ) from None
