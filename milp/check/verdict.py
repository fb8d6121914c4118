"""From a graph and a certificate to the cost of its tree and the bound that it proves."""

import hashlib
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from milp.check import blocks, container, flows, sets, triples
from milp.check.common import Arrays, Graph, Ints, Refusal, require, within

Weights = NDArray[np.floating[Any]]
RULES: dict[str, Callable[[Graph, Arrays], int]] = {
    "edges": lambda graph, _: int(np.minimum(2 * graph.weights, graph.n * graph.weights).sum()),
    "sets": sets.lower_bound,
    "blocks": blocks.lower_bound,
    "flows": flows.lower_bound,
    "triples": triples.lower_bound,
}


@dataclass(frozen=True)
class Verdict:
    """A valid certificate has a sense, a cost and a bound. Any other has a reason."""

    valid: bool
    status: str
    sense: str | None = None
    cost: float | None = None
    bound: float | None = None
    reason: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def check(
    names: Sequence[str], tails: Any, heads: Any, weights: Weights, file: BinaryIO
) -> Verdict:
    """Check a certificate against a graph, given as distinct edges of non-zero weight."""
    try:
        header, arrays = container.read(file)
        rank = arrays["name_rank"]
        require(len(rank) == len(names), "it is for another graph, of another size")
        require(np.sort(rank) == np.arange(len(names)), "the vertices are not numbered once each")
        by_name = np.array(sorted(range(len(names)), key=names.__getitem__))
        number = np.argsort(by_name[rank])
        low, high = (
            np.minimum(number[tails], number[heads]),
            np.maximum(number[tails], number[heads]),
        )
        order = np.argsort(low * len(names) + high, kind="stable")
        edges = low[order], high[order], weights[order]
        require(fingerprint(names, *edges) == header["fingerprint"], "it is for another graph")
        return _verdict(len(names), *edges, header, arrays)
    except Refusal as refusal:
        return Verdict(valid=False, status="invalid", reason=str(refusal))


def fingerprint(names: Sequence[str], tails: Any, heads: Any, weights: Weights) -> str:
    digest = hashlib.sha256(json.dumps(sorted(names)).encode())
    for values, kind in ((tails, "<i8"), (heads, "<i8"), (weights, "<f8")):
        digest.update(values.astype(kind).tobytes())
    return digest.hexdigest()


def _verdict(
    n: int, tails: Ints, heads: Ints, weights: Weights, header: dict[str, Any], arrays: Arrays
) -> Verdict:
    require(header["sense"] in ("minimize", "maximize"), "the sense is unknown")
    require(header["rule"] in RULES, "the rule is unknown")
    sign, claimed = 1 if header["sense"] == "minimize" else -1, header["bound"]
    decimals = _as_decimals(weights)
    exactly = None if header["unit"] else decimals
    integers, unit, error = exactly or _rounded(weights, header["unit"], n)
    require(n * np.abs(integers).sum(dtype=float) <= 2**56, "the weights are too large")
    kept = integers != 0
    proven = RULES[header["rule"]](
        Graph(n, tails[kept], heads[kept], sign * integers[kept]), arrays
    )
    require(-(2**57) <= claimed <= proven, "the proof does not reach the bound that it claims")
    sizes = _cluster_sizes(arrays["tree"], n, tails, heads)
    exact = sign * unit * (claimed - Fraction(error))
    if error:
        cost, bound = math.fsum(weights * sizes), math.nextafter(float(exact), -sign * math.inf)
        near = decimals is None and abs(cost - bound) <= 1e-9 * abs(cost)
        optimal = near and near_enough(weights, unit, claimed == sign * int(integers @ sizes))
    else:
        total = unit * int(integers @ sizes)
        cost, bound = (int(x) if x.denominator == 1 else float(x) for x in (total, exact))
        optimal = total == exact
    return Verdict(True, "optimal" if optimal else "feasible", header["sense"], cost, bound)


def near_enough(weights: Weights, unit: Fraction, closed: bool) -> bool:
    """Whether a gap of 1e-9 counts as optimal, given whether the rounded problem's gap is 0.

    It does not for weights that are each an integer or a short decimal, if rounding changed any.
    """
    for weight in map(float, weights):
        short = float(f"{weight:.15g}") == weight == round(weight, 6)
        if not short and not (weight.is_integer() and abs(weight) <= 2**53):
            return True
    return closed and not any(Fraction(weight) % unit for weight in np.unique(weights).tolist())


def _as_decimals(weights: Weights) -> tuple[Ints, Fraction, float] | None:
    for scale in (10**places for places in range(7)):
        if np.abs(weights).max(initial=0) < 1e15 / scale:
            numerators = np.rint(weights * scale).astype(np.int64)
            if np.array_equal(numerators / scale, weights):
                divisor = int(np.gcd.reduce(numerators)) or 1
                return numerators // divisor, Fraction(divisor, scale), 0
    return None


def _rounded(weights: Weights, unit: float, n: int) -> tuple[Ints, Fraction, float]:
    """Whole units, and how many units at most that moves the cost of any tree."""
    largest = float(np.abs(weights).max(initial=0))
    require(0 < unit <= 2 * largest and largest / unit < 2**53, "the unit is out of range")
    steps = weights / unit
    slips = float(np.abs(steps - np.rint(steps)).sum() + np.abs(steps).sum() * 2.0**-49)
    return np.rint(steps).astype(np.int64), Fraction(unit), n * slips


def _cluster_sizes(tree: Ints, n: int, u: Ints, v: Ints) -> Ints:
    """The leaves under each edge's ancestor, by replaying the merges in a shallow union-find."""
    require(len(tree) == 2 * n - 2, "the tree has the wrong size")
    within(tree, 0, n + np.arange(2 * n - 2) // 2, "a child in the tree")
    require(np.bincount(tree) == 1, "a node of the tree is not a child exactly once")
    leader, size, link, moment = list(range(n)), [1] * n, np.arange(n), np.full(n, 2 * n)
    for small, large in (
        sorted(pair, key=size.__getitem__) for pair in tree.reshape(-1, 2).tolist()
    ):
        link[leader[small]], moment[leader[small]] = leader[large], len(size)
        leader.append(leader[large])
        size.append(size[small] + size[large])
    joined, edges = np.zeros(len(u), np.int64), np.arange(len(u))
    while len(edges):
        earlier = moment[u] < moment[v]
        joined[edges] = np.minimum(moment[u], moment[v])
        u, v = np.where(earlier, link[u], u), np.where(earlier, v, link[v])
        u, v, edges = u[u != v], v[u != v], edges[u != v]
    return np.array(size)[joined]
