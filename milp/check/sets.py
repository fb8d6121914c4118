"""The rule `sets`: lemmas that each bound the optimum of one vertex set (docs/certificates.md)."""

from collections import defaultdict

import numpy as np

from milp.check import tables
from milp.check.common import Arrays, Graph, Ints, require, within
from milp.check.duals import validated_dual
from milp.check.splits import open_splits

MAX_SET = 512


def lower_bound(graph: Graph, proof: Arrays) -> int:
    lemmas = _Lemmas(graph, proof)
    _check_tables(lemmas, proof)
    _check_duals(lemmas, proof)
    parts = lemmas.used_by(len(lemmas.bounds), np.arange(graph.n))
    covered = [v for vertices in parts for v in vertices]
    require(len(covered) == len(set(covered)), "the final sets overlap")
    return sum(parts.values()) + lemmas.shift * (graph.n**3 - graph.n) // 3


class _Lemmas:
    """Lemma i says that every tree on `vertices[i]` costs at least `bounds[i]`, after the shift."""

    def __init__(self, graph: Graph, proof: Arrays) -> None:
        self.n, complete = graph.n, len(graph.weights) == graph.n * (graph.n - 1) // 2 > 0
        self.shift = int(graph.weights.min(initial=2**62 if complete else 0))
        self.keys = np.append(graph.tails * graph.n + graph.heads, graph.n**2)
        self.weights = np.append(graph.weights, 0)
        sizes, uses = within(proof["size"], 2, MAX_SET + 1, "a set's size"), proof["uses"]
        for name in ("bound", "exact_size", "subsets", "scale", "rows"):
            require(len(proof[name]) == len(sizes) == len(uses) - 1, f"{name} has the wrong length")
        self.bounds = within(proof["bound"], 1, 2**58, "a bound").tolist()
        self.vertices = proof.pieces("vertices", sizes)
        cited = within(proof["use_lemma"], 0, len(sizes), "a lemma's number")
        self.cited, self.positions = cited.tolist(), proof.pieces("use_positions", sizes[cited])
        proof.pieces("use_lemma", uses)
        self.first_use = [0, *np.cumsum(uses).tolist()]

    def matrix(self, vertices: Ints) -> Ints:
        v = within(vertices.astype(np.int64), 0, self.n, "a vertex")
        require(len(set(v.tolist())) == len(v), "a set repeats a vertex")
        pairs = np.minimum.outer(v, v) * self.n + np.maximum.outer(v, v)
        at = np.searchsorted(self.keys, pairs)
        matrix = np.where(self.keys[at] == pairs, self.weights[at], 0) - self.shift
        np.fill_diagonal(matrix, 0)
        require(len(v) * matrix.sum(dtype=float) <= 2**58, "a set is too heavy")
        return matrix

    def used_by(self, user: int, vertices: Ints) -> dict[frozenset[int], int]:
        """Bounds on parts of a set. Each part has the matrix of a lemma that came earlier."""
        parts = {}
        for use in range(self.first_use[user], self.first_use[user + 1]):
            lemma, positions = self.cited[use], self.positions[use].astype(np.int64)
            require(lemma < user, "a lemma is used before it is proved")
            part = vertices[within(positions, 0, len(vertices), "a position")]
            same = self.matrix(part) == self.matrix(self.vertices[lemma])
            require(same, "a lemma is used for a set that it does not fit")
            parts[frozenset(positions.tolist())] = self.bounds[lemma]
        return parts


def _check_tables(lemmas: _Lemmas, proof: Arrays) -> None:
    masks, claims = (
        proof.pieces(name, proof["subsets"]) for name in ("subset_mask", "subset_bound")
    )
    alike = defaultdict(list)
    for lemma, exact_size in enumerate(proof["exact_size"].tolist()):
        if exact_size:
            alike[len(lemmas.vertices[lemma]), exact_size].append(lemma)
    for (size, exact_size), group in alike.items():
        require(
            size <= tables.MAX_SIZE and 3 <= exact_size <= tables.MAX_EXACT_SIZE,
            "a table is too large",
        )
        step = max(1, tables.CHUNK >> size)
        for batch in (group[first : first + step] for first in range(0, len(group), step)):
            proven = tables.table_bounds(
                np.stack([lemmas.matrix(lemmas.vertices[lemma]) for lemma in batch]),
                exact_size,
                np.repeat(np.arange(len(batch)), [len(masks[lemma]) for lemma in batch]),
                *(np.concatenate([of[i] for i in batch], dtype=np.int64) for of in (masks, claims)),
            )
            require(proven >= [lemmas.bounds[lemma] for lemma in batch], "a table falls short")


def _check_duals(lemmas: _Lemmas, proof: Arrays) -> None:
    rows = [proof.pieces(f"row_{name}", proof["rows"]) for name in ("kind", "terms", "multiplier")]
    counts = np.array([lengths.sum() for lengths in rows[1]], np.int64)
    terms = [proof.pieces(f"term_{name}", counts) for name in ("from", "to", "witness", "mark")]
    scales = proof["scale"].tolist()
    for lemma in np.flatnonzero(proof["exact_size"] == 0).tolist():
        vertices, bound = lemmas.vertices[lemma], lemmas.bounds[lemma]
        matrix = lemmas.matrix(vertices)
        dual = validated_dual(matrix, scales[lemma], *(array[lemma] for array in rows + terms))
        if dual.value > (bound - 1) * dual.scale:
            continue
        parts = lemmas.used_by(lemma, vertices)
        for side, cut in open_splits(matrix, dual, bound):
            known = (parts.get(frozenset(np.flatnonzero(own).tolist()), 0) for own in (side, ~side))
            require(len(matrix) * cut + sum(known) >= bound, "a split is not ruled out")
