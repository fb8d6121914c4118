"""Writing a certificate. `milp.check` reads it, and docs/certificates.md specifies it."""

import json
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from milp.check.container import SIGNATURE, VERSION
from milp.check.verdict import Question
from milp.core.arrays import Ints
from milp.core.instance import Instance
from milp.core.problem import Units
from milp.results.result import Result


def question_of(instance: Instance) -> Question:
    graph = instance.names, instance.tails, instance.heads, instance.weights
    return Question(*graph, instance.vertex_weights, instance.required)


def certificate_bytes(
    result: Result, units: Units, bound: int, rule: str, proof: dict[str, Ints]
) -> bytes:
    """The result's tree, and a proof by `rule` of the bound in integer units."""
    instance = result.instance
    by_name = sorted(range(instance.n), key=instance.names.__getitem__)
    header = {
        **question_of(instance).fingerprints(),
        "sense": result.sense,
        "unit": units.steps[0],
        "vertex_unit": units.steps[1],
        "bound": bound,
        "rule": rule,
    }
    return packed(header, {"name_rank": np.argsort(by_name), "tree": result.tree.children, **proof})


def packed(header: dict[str, object], arrays: dict[str, Ints]) -> bytes:
    narrow = {name: _narrowest(np.ravel(values)) for name, values in arrays.items()}
    with ThreadPoolExecutor() as pool:
        streams = list(pool.map(lambda values: zlib.compress(values.data, 1), narrow.values()))
    described = [
        [name, values.itemsize, len(values), len(stream)]
        for (name, values), stream in zip(narrow.items(), streams, strict=True)
    ]
    line = json.dumps(header | {"arrays": described}).encode()
    return b"".join([SIGNATURE, b"%d\n" % VERSION, line, b"\n", *streams])


def _narrowest(values: Ints) -> Ints:
    largest = max(int(values.max(initial=0)), -int(values.min(initial=0)) - 1)
    width = next(width for width in (1, 2, 4, 8) if largest < 1 << 8 * width - 1)
    return np.ascontiguousarray(values, f"<i{width}")
