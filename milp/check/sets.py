"""The rule `sets`: lemmas that each bound the optimum of one vertex set (docs/certificates.md).

They are checked from the conclusion down, so one that no step needs is never looked at.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from milp.check import semidefinite, tables, twins
from milp.check.common import Array, Arrays, Flags, Graph, Ints, require, within
from milp.check.duals import Rows, validated_dual
from milp.check.facts import VertexSet, complete_cost
from milp.check.inequalities import MAX_SIZE
from milp.check.prices import EdgePricing, TripletPricing
from milp.check.rows import MAX_TERMS
from milp.check.splits import Pricing, open_splits

MAX_SET, MAX_LEMMAS, MAX_USES = 1024, 2**20, 2**20
# Arrays are added up this many entries at a time.
CHUNK = 2**20


def lower_bound(graph: Graph, proof: Arrays) -> int:
    lemmas = _Lemmas(graph, proof)
    total, covered = 0, np.zeros(graph.n, bool)
    for use in lemmas.uses(lemmas.count, graph.n):
        require(~covered[use.positions], "the final sets overlap")
        covered[use.positions] = True
        total += lemmas.apply(use.lemma, use.positions)
    for lemma in reversed(range(lemmas.count)):
        if lemma in lemmas.needed and not lemmas.exact_size[lemma]:
            _check_lemma(lemmas, lemma)
    _check_tables(lemmas, [lemma for lemma in sorted(lemmas.needed) if lemmas.exact_size[lemma]])
    return total + lemmas.shift * complete_cost(graph.vertex_weights)


class Use(NamedTuple):
    lemma: int
    positions: Ints


class _Pieces:
    """An array cut into one piece for each lemma, still packed."""

    def __init__(self, proof: Arrays, name: str, lengths: Ints) -> None:
        self.starts = np.append(0, lengths.cumsum())
        self.array = proof.array(name, int(self.starts[-1]))

    def __getitem__(self, lemma: int) -> Array:
        start, end = self.starts[lemma : lemma + 2].tolist()
        return Array(self.array.source, start, end - start)

    def sums(self, value: Callable[[Ints], Ints]) -> Ints:
        """For each piece, the sum of its entries' values."""
        before = np.zeros(len(self.starts), np.int64)
        for first in range(0, len(self.array), CHUNK):
            running = np.append(0, value(self.array[first : first + CHUNK]).cumsum())
            before += running[(self.starts - first).clip(0, len(running) - 1)]
        return np.diff(before)


class _Lemmas:
    """Lemma i says that every tree on its vertices costs at least `bound[i]`, after the shift.

    `needed` has the lemmas that a step has relied on, each with the digest of the set it must fit.
    """

    def __init__(self, graph: Graph, proof: Arrays) -> None:
        self.graph, self.shift = graph, _shift(graph)
        self.keys = np.append(graph.tails * graph.n + graph.heads, graph.n**2)
        self.weights = np.append(graph.weights, 0)
        self.needed: dict[int, bytes] = {}

        self.size = proof.read("size", at_most=MAX_LEMMAS)
        within(self.size, 2, min(MAX_SET, graph.n) + 1, "a set's size")
        self.count = count = len(self.size)
        self.vertices = _Pieces(proof, "vertices", self.size)
        self.bound = within(proof.read("bound", count), 1, 2**58, "a bound")

        self.exact_size = proof.read("exact_size", count)
        most_claims = 1 << self.size.clip(max=tables.MAX_SIZE)
        claims = within(proof.read("subsets", count), 0, most_claims + 1, "a number of claims")
        self.masks, self.claims = (
            _Pieces(proof, name, claims) for name in ("subset_mask", "subset_bound")
        )

        self.scale = proof.read("scale", count)
        rows = within(proof.read("rows", count), 0, 2**25, "a number of rows")
        self.rows = [
            _Pieces(proof, f"row_{name}", rows) for name in ("kind", "terms", "multiplier")
        ]
        terms = self.rows[1].sums(lambda some: within(some, 1, MAX_TERMS + 1, "a row's length"))
        self.terms = [
            _Pieces(proof, f"term_{name}", terms) for name in ("from", "to", "witness", "mark")
        ]

        # Proofs with no twin or semidefinite lemma may lack these arrays.
        self.by_twins, self.rank, triplet_rows = (
            proof.read(name, count) if proof.length(name) else np.zeros(count, np.int64)
            for name in ("by_twins", "rank", "triplet_rows")
        )
        small = self.size * (self.size <= semidefinite.MAX_VERTICES)
        within(self.rank, 0, small + 1, "a rank")
        within(triplet_rows, 0, 2 * small**3 + 1, "a number of rows")
        self.semidefinite = [
            _Pieces(proof, "factor", self.size**2 * self.rank),
            _Pieces(proof, "triplet_kind", triplet_rows),
            _Pieces(proof, "triplet_vertices", MAX_SIZE * triplet_rows),
            _Pieces(proof, "triplet_root", triplet_rows),
        ]

        uses = within(proof.read("uses", count + 1), 0, MAX_USES + 1, "a number of uses")
        self.cited = _Pieces(proof, "use_lemma", uses)
        positions = self.cited.sums(lambda some: self.size[within(some, 0, count, "a lemma")])
        self.positions = _Pieces(proof, "use_positions", positions)

    def induced(self, vertices: Ints) -> VertexSet:
        n, v = self.graph.n, within(vertices, 0, self.graph.n, "a vertex")
        require(len(set(v.tolist())) == len(v), "a set repeats a vertex")
        pairs = np.minimum.outer(v, v) * n + np.maximum.outer(v, v)
        at = np.searchsorted(self.keys, pairs)
        matrix = np.where(self.keys[at] == pairs, self.weights[at], 0)
        pi = self.graph.vertex_weights[v]
        total = int(pi.sum())
        all_pairs = total**2 - sum(weight**2 for weight in pi.tolist())
        require(total * (int(matrix.sum()) - self.shift * all_pairs) <= 2**58, "a set is too heavy")
        if self.shift:
            matrix -= self.shift * np.outer(pi, pi)
            np.fill_diagonal(matrix, 0)
        return VertexSet(matrix, pi)

    def uses(self, user: int, size: int) -> Iterator[Use]:
        """The earlier lemmas that a set of that size, or the conclusion, may apply to its parts."""
        positions, done = self.positions[user], 0
        for lemma in self.cited[user][:].tolist():
            require(lemma < user, "a lemma is used before it is proved")
            own = positions[done : done + int(self.size[lemma])]
            yield Use(lemma, within(own, 0, size, "a position"))
            done += len(own)

    def apply(self, lemma: int, vertices: Ints) -> int:
        """The lemma's bound for these vertices. From now on it has to be checked, and to fit."""
        self._fit(lemma, self.induced(vertices))
        return int(self.bound[lemma])

    def own_set(self, lemma: int) -> VertexSet:
        return self._fit(lemma, self.induced(self.vertices[lemma][:]))

    def _fit(self, lemma: int, subset: VertexSet) -> VertexSet:
        digest = hashlib.sha256(subset.matrix.tobytes() + subset.vertex_weights.tobytes()).digest()
        fits = self.needed.setdefault(lemma, digest) == digest
        require(fits, "a lemma is used for a set that it does not fit")
        return subset


def _shift(graph: Graph) -> int:
    """The greatest whole c with w(i,j) ≥ c·π(i)π(j) for every pair, edge or not."""
    pi, complete = graph.vertex_weights, len(graph.weights) == graph.n * (graph.n - 1) // 2 > 0
    densities = graph.weights // pi[graph.tails] // pi[graph.heads]
    return int(densities.min() if complete else densities.min(initial=0))


def _pricing(lemmas: _Lemmas, lemma: int, subset: VertexSet, bound: int) -> Pricing | None:
    """The prices of root splits by the lemma's dual, or None if its value proves the bound."""
    scale = int(lemmas.scale[lemma])
    if lemmas.rank[lemma]:
        arrays = (pieces[lemma] for pieces in lemmas.semidefinite)
        on_triplets = semidefinite.validated_dual(subset, scale, *arrays)
        short = on_triplets.value <= (bound - 1) * scale
        return TripletPricing(on_triplets) if short else None
    kind, length, multiplier = (pieces[lemma] for pieces in lemmas.rows)
    variables = subset.n * len(subset.edges[0])
    require(len(kind) <= 2**16 + 16 * variables, "a set has too many rows")
    rows = Rows(kind[:], length[:], multiplier[:], tuple(pieces[lemma] for pieces in lemmas.terms))
    dual = validated_dual(subset, scale, rows)
    return EdgePricing(subset, dual) if dual.value <= (bound - 1) * scale else None


def _check_lemma(lemmas: _Lemmas, lemma: int) -> None:
    subset, bound = lemmas.own_set(lemma), int(lemmas.bound[lemma])
    if lemmas.by_twins[lemma]:
        require(twins.optimum(subset) >= bound, "a table of twins falls short")
        return
    pricing = _pricing(lemmas, lemma, subset, bound)
    if pricing is None:
        return
    sides = _Sides(lemmas, lemma)
    for side, cut in open_splits(subset, pricing, bound):
        least = subset.total * cut
        for own in (side, ~side):
            least += sides.bound(own) if least < bound else 0
        require(least >= bound, "a split is not ruled out")


class _Sides:
    """The bounds that a lemma's uses give to the sides of its splits."""

    def __init__(self, lemmas: _Lemmas, user: int) -> None:
        self._lemmas, self._vertices = lemmas, lemmas.vertices[user][:]
        self._uses: dict[bytes, Use] = {}
        for lemma, positions in lemmas.uses(user, len(self._vertices)):
            side = np.zeros(len(self._vertices), bool)
            side[positions] = True
            self._uses[np.packbits(side).tobytes()] = Use(lemma, positions.astype(np.int16))

    def bound(self, side: Flags) -> int:
        use = self._uses.get(np.packbits(side).tobytes())
        return self._lemmas.apply(use.lemma, self._vertices[use.positions]) if use else 0


def _check_tables(lemmas: _Lemmas, needed: list[int]) -> None:
    alike = defaultdict(list)
    for lemma in needed:
        alike[int(lemmas.size[lemma]), int(lemmas.exact_size[lemma])].append(lemma)
    for (size, exact_size), group in alike.items():
        small = size <= tables.MAX_SIZE and 3 <= exact_size <= tables.MAX_EXACT_SIZE
        require(small, "a table is too large")
        step = max(1, tables.CHUNK >> size)
        for batch in (group[first : first + step] for first in range(0, len(group), step)):
            sets = [lemmas.own_set(lemma) for lemma in batch]
            owner = np.repeat(np.arange(len(batch)), [len(lemmas.masks[lemma]) for lemma in batch])
            masks = np.concatenate([lemmas.masks[lemma][:] for lemma in batch])
            claims = np.concatenate([lemmas.claims[lemma][:] for lemma in batch])
            proven = tables.table_bounds(sets, exact_size, owner, masks, claims)
            require(proven >= lemmas.bound[batch], "a table falls short")
