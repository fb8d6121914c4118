"""A graph's vertex weights: the user's own numbers, or the weighted degrees."""

from dataclasses import replace
from typing import Any

import numpy as np

from milp.core.arrays import Floats
from milp.core.errors import InputError
from milp.core.instance import Instance
from milp.io.listing import shown
from milp.io.values import vertex_numbers

# Within these, no product of an edge's weight and the vertices' leaves the range of floats.
LIGHTEST, HEAVIEST = 1e-100, 1e100


def with_vertex_weights(instance: Instance, source: Any, decimal: str | None = None) -> Instance:
    """`source` is "degree", or whatever `vertex_numbers` reads."""
    if isinstance(source, str) and source == "degree":
        what, weights = "weighted degree", _degrees(instance)
        # A vertex without edges weighs nothing, and so it changes no cost wherever it goes.
        exempt = np.bincount(np.append(instance.tails, instance.heads), minlength=instance.n) == 0
    else:
        what, exempt = "vertex weight", np.zeros(instance.n, bool)
        weights = vertex_numbers(source, instance.names, what, decimal)
    for vertex in np.flatnonzero(((weights < LIGHTEST) | (weights > HEAVIEST)) & ~exempt)[:1]:
        name, weight = shown(instance.names[vertex]), weights[vertex]
        rule = "positive" if weight <= 0 else f"from {LIGHTEST:g} to {HEAVIEST:g}"
        raise InputError(f"the {what} of {name} is {weight:g}, but a vertex weight must be {rule}")
    notes = (*instance.notes, f"{what}s of {weights.sum():,.12g} in all")
    return replace(instance, vertex_weights=weights.astype(float), notes=notes)


def _degrees(instance: Instance) -> Floats:
    """The same floats in any order of the edges, and exact for short decimals."""
    weights, scale = instance.decimals or (instance.weights, 1)
    order = np.argsort(weights) if instance.decimals is None else slice(None)
    ends = np.stack([instance.tails[order], instance.heads[order]], 1).ravel()
    return np.bincount(ends, weights[order].repeat(2), minlength=instance.n) / scale
