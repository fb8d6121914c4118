"""From a graph and a certificate to the cost of its tree and the bound that it proves."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from milp.check import container, rules, trees
from milp.check.common import Arrays, Floats, Graph, Ints, Refusal, require, within
from milp.check.units import counts_as_optimal, in_units, plain_number, rounding_error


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


class Question(NamedTuple):
    """What a certificate is bound to, in the user's units."""

    names: Sequence[str]
    tails: Any
    heads: Any
    weights: Floats
    vertex_weights: Floats
    required: Any

    def fingerprints(self) -> dict[str, str]:
        """The header's fields. One is empty if it asks for nothing."""
        names = json.dumps(sorted(self.names)).encode()
        edges = self.tails.astype("<i8"), self.heads.astype("<i8"), self.weights.astype("<f8")
        weighted = (self.vertex_weights != 1).any()
        return {
            "fingerprint": _digest(names, *edges),
            "vertex_weights": _digest(self.vertex_weights.astype("<f8")) if weighted else "",
            "required": "" if self.required is None else _digest(self.required.astype("<i8")),
        }


def check(
    names: Sequence[str],
    tails: Any,
    heads: Any,
    weights: Floats,
    file: BinaryIO,
    vertex_weights: Floats | None = None,
    required: Any = None,
) -> Verdict:
    """Check a certificate against a graph, given as distinct edges of non-zero weight.

    Vertex weights are not negative. `required` is a parent array with no node of one child.
    """
    vertex_weights = np.ones(len(names)) if vertex_weights is None else vertex_weights
    try:
        header, proof = container.read(file)
        question = Question(names, tails, heads, weights, vertex_weights, required)
        question = _renumbered(question, proof)
        _match(question, header)
        return _verdict(question, header, proof)
    except Refusal as refusal:
        return Verdict(valid=False, status="invalid", reason=str(refusal))


def _digest(*pieces: Any) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()


def _renumbered(question: Question, proof: Arrays) -> Question:
    """The same question with the certificate's numbers for the vertices."""
    names, tails, heads, weights, vertex_weights, required = question
    n = len(names)
    require(proof.length("name_rank") == n, "it is for another graph, of another size")
    rank = proof.read("name_rank", n)
    require(np.sort(rank) == np.arange(n), "the vertices are not numbered once each")
    former = np.array(sorted(range(n), key=names.__getitem__))[rank]
    number = np.argsort(former)
    low, high = np.minimum(number[tails], number[heads]), np.maximum(number[tails], number[heads])
    order = np.argsort(low * n + high, kind="stable")
    if required is not None:
        required = trees.renumbered(required, number)
    names = [names[vertex] for vertex in former.tolist()]
    return Question(
        names, low[order], high[order], weights[order], vertex_weights[former], required
    )


def _match(question: Question, header: dict[str, Any]) -> None:
    own = question.fingerprints()
    require(own["fingerprint"] == header["fingerprint"], "it is for another graph")
    for field, what in (("vertex_weights", "vertex weights"), ("required", "required clusters")):
        if header[field]:
            require(own[field] != "", f"it is for {what}, and none were given")
            require(own[field] == header[field], f"it is for other {what}")
        else:
            require(own[field] == "", f"it is for the graph without {what}")


def _verdict(question: Question, header: dict[str, Any], proof: Arrays) -> Verdict:
    names, tails, heads, weights, vertex_weights, required = question
    require(header["sense"] in ("minimize", "maximize"), "the sense is unknown")
    sign = 1 if header["sense"] == "minimize" else -1
    parent = _tree(proof, len(names))
    if required is not None:
        require(trees.parted_pair(parent, required) is None, "the tree lacks a required cluster")

    steps = header["unit"], header["vertex_unit"]
    edges = in_units(weights, steps[0])
    vertices = in_units(vertex_weights, steps[1], keep_positive=True)
    counts, kept = sign * edges.counts, edges.counts != 0
    graph = Graph(len(names), tails[kept], heads[kept], counts[kept], vertices.counts, required)
    claimed, proven = header["bound"], rules.lower_bound(header["rule"], graph, proof)
    require(-(2**57) <= claimed <= proven, "the proof does not reach the bound that it claims")

    ancestor = trees.ancestors(parent, tails, heads)
    cost = trees.cost(parent, ancestor, weights, vertex_weights)
    error = rounding_error(edges, vertices)
    exact = sign * edges.unit * vertices.unit * (claimed - Fraction(error))
    bound = math.nextafter(float(exact), -sign * math.inf) if error else plain_number(exact)
    paid = np.array(trees.sums_below(parent, vertices.counts.tolist()))[ancestor]
    gap = 0.0 if cost == bound else abs(cost - bound) / abs(cost) if cost else None
    optimal = counts_as_optimal(weights, vertex_weights, steps, gap, claimed == int(counts @ paid))
    return Verdict(True, "optimal" if optimal else "feasible", header["sense"], cost, bound)


def _tree(proof: Arrays, n: int) -> Ints:
    """The certificate's binary tree, as a parent array."""
    children, nodes = proof.read("tree", 2 * n - 2), n + np.arange(2 * n - 2) // 2
    within(children, 0, nodes, "a child in the tree")
    require(np.bincount(children) == 1, "a node of the tree is not a child exactly once")
    parent = np.full(2 * n - 1, -1)
    parent[children] = nodes
    return parent
