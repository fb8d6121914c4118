"""Keeping only the heavy edges: `--threshold` and `--neighbors`."""

from dataclasses import replace

import numpy as np

from milp.core.arrays import Flags
from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.io.listing import counted
from milp.io.reading import Reading


def sparsified(instance: Instance, reading: Reading) -> Instance:
    if instance.sense is None and (reading.threshold is not None or reading.neighbors):
        raise InputError(
            "this looks like distances, but --neighbors and --threshold keep the largest values: "
            "if they are similarities, fill the matrix's diagonal or call the column weight"
        )
    if reading.threshold is not None:
        kept = instance.weights >= reading.threshold
        instance = _only(instance, kept, f"below {reading.threshold:g}")
    if reading.neighbors:
        kept = _among_nearest(instance, reading.neighbors)
        instance = _only(instance, kept, f"beyond the {reading.neighbors} nearest")
    return instance


def _among_nearest(instance: Instance, neighbors: int) -> Flags:
    """Edges that are among the heaviest at either end. Ties go to the earlier vertex."""
    ends = np.concatenate([instance.heads, instance.tails])
    order = np.lexsort((-np.tile(instance.weights, 2), ends))
    ends = ends[order]
    rank = np.arange(len(ends)) - np.searchsorted(ends, ends)
    kept = np.zeros(instance.m, bool)
    kept[order[rank < neighbors] % max(instance.m, 1)] = True
    return kept


def _only(instance: Instance, kept: Flags, reason: str) -> Instance:
    if kept.all():
        return instance
    return replace(
        instance,
        tails=instance.tails[kept],
        heads=instance.heads[kept],
        weights=instance.weights[kept],
        notes=(*instance.notes, f"{counted(int((~kept).sum()), 'edge')} {reason} dropped"),
    )
