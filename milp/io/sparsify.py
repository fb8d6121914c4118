"""Keeping only the close pairs: `--threshold` and `--neighbors`."""

from dataclasses import replace

import numpy as np

from milp.core.arrays import Flags, Floats
from milp.core.instance import Instance
from milp.io.listing import counted
from milp.io.reading import Reading


def sparsified(instance: Instance, reading: Reading, distances: bool) -> Instance:
    sign = -1 if distances else 1
    if reading.threshold is not None:
        kept = sign * instance.weights >= sign * reading.threshold
        side = "above" if distances else "below"
        instance = _only(instance, kept, f"{side} {reading.threshold:g}")
    if reading.neighbors:
        kept = _among_nearest(instance, sign * instance.weights, reading.neighbors)
        instance = _only(instance, kept, f"beyond the {reading.neighbors} nearest")
    return instance


def _among_nearest(instance: Instance, closeness: Floats, neighbors: int) -> Flags:
    """Edges that are among the closest at either end. Ties go to the earlier vertex."""
    ends = np.concatenate([instance.heads, instance.tails])
    order = np.lexsort((-np.tile(closeness, 2), ends))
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


def without_zeros(instance: Instance) -> Instance:
    return _only(instance, instance.weights != 0, "of weight 0")
