"""Whether weights are similarities, to be minimized over, or distances."""

from milp.core.instance import Instance, Sense
from milp.io.questions import AmbiguousInput


def chosen_sense(instance: Instance, maximize: bool | None) -> Sense:
    if maximize is not None:
        return "maximize" if maximize else "minimize"
    if instance.sense is None:
        raise AmbiguousInput(
            "this input looks like distances",
            [
                ("they are distances", {"maximize": True}),
                ("they are similarities", {"maximize": False}),
            ],
        )
    return instance.sense
