"""Whether weights are similarities, to be minimized over, or distances."""

from milp.core.errors import InputError
from milp.core.instance import Instance, Sense


def chosen_sense(instance: Instance, maximize: bool | None) -> Sense:
    if maximize is not None:
        return "maximize" if maximize else "minimize"
    if instance.sense is None:
        raise InputError(
            "this input looks like distances: "
            "say --maximize if it holds distances, or --minimize if it holds similarities"
        )
    return instance.sense
