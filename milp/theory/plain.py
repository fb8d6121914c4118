"""The paper's results are about plain graphs."""

from milp.core.errors import InputError
from milp.core.instance import Instance


def is_plain(instance: Instance) -> bool:
    return not instance.has_vertex_weights and instance.required is None


def require_plain(instance: Instance) -> None:
    if not is_plain(instance):
        raise InputError("the paper's procedures take no vertex weights and no required clusters")
