"""The prism's pieces and splits, and Table 1."""

from collections import Counter
from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest
from oracles import all_trees, clusters_of, instance_of, plain_cost

from milp.generators.families import PRISM_EDGES
from milp.theory import prism
from milp.theory.normal_form import (
    SPLIT_TYPES,
    balancing_gain,
    balancing_table,
    edges_cut,
    normal_form_cost,
)

PRISM = nx.Graph(PRISM_EDGES)
MATRIX = nx.to_numpy_array(PRISM, range(6))
F = [0, 1, 2, 2, 2, 3, 3]
TABLE_1 = """
a  24 13  3 16 6 9 3  3
b  13  6  0  9 3 4 1  1
c  16  8  2 10 4 6 2  2
d   8  3  0  5 2 3 1  1
a′  0  5 10  0 5 0 8  0
b′     2  5  2 3 1 4 -1
c′        0  6 1 2 1 -1
d′           0 4 0 5  0
e′             1 1 2  0
f′               0 3  0
g′                 1  1
h′                    0
u   8  4  1  6 3 3 1  1
v   0 -2 -2  0 0 0 0  0
w   0 -1 -1  0 0 0 0  0
"""
ORDERED_TYPES = [(left, right) for left in range(7) for right in range(7 - left) if left + right]


def mask(digits):
    return sum(1 << int(digit) for digit in digits)


def splits_of(piece):
    return [(part, piece ^ part) for part in range(64) if part & piece == part]


def test_the_prism_has_18_optimal_trees_in_three_classes():
    best = [parent for parent in all_trees(6) if plain_cost(MATRIX, parent) == 48]
    automorphisms = [p for p in permutations(range(6)) if np.all(MATRIX[np.ix_(p, p)] == MATRIX)]

    def image(tree, moved):
        return tuple(sorted(mask(moved[v] for v in cluster) for cluster in clusters_of(tree, 6)))

    classes = Counter(min(image(tree, moved) for moved in automorphisms) for tree in best)
    assert list(classes.values()) == [6, 6, 6]
    assert len({tuple(sorted(map(len, clusters_of(tree, 6)))) for tree in best}) == 2


def test_sparse_pieces_are_arcs_of_the_complementary_cycle():
    arcs = {mask(("042315" * 2)[first : first + size]) for first in range(6) for size in range(7)}
    assert set(np.flatnonzero(prism.SPARSE)) == arcs
    listed = "04 05 13 15 23 24 015 024 045 123 135 234 0135 0145 0234 0245 1234 1235"
    assert {arc for arc in arcs if 2 <= prism.SIZE[arc] <= 4} == set(map(mask, listed.split()))
    assert prism.FEWEST.tolist() == [0, 0, 0, 1, 3, 6, 9]


def test_a_split_is_optimal_exactly_when_both_parts_are_sparse():
    for piece in np.flatnonzero(prism.SPARSE):
        for left, right in splits_of(piece):
            cut = prism.EDGES_IN[piece] - prism.EDGES_IN[left] - prism.EDGES_IN[right]
            most = edges_cut(prism.SIZE[left], prism.SIZE[right])
            assert cut <= most and (cut == most) == (prism.SPARSE[left] and prism.SPARSE[right])
            assert cut == most or prism.optimizing_exchanges(left, right)


@pytest.mark.parametrize(
    "row",
    "a/015/234/7 b/024/13/5 c/05/13/3 d/05/1/1 a′/012345//0 b′/01234/5/3 c′/0135/24/6 d′/01234//0 "  # noqa: SIM905
    "e′/0234/1/3 f′/0135//0 g′/015/3/2 h′/015//0 u/0/4/0 v/04//0 w/0//0".split(),
)
def test_the_example_of_each_split_type(row):
    name, left, right, cut = row.split("/")
    assert SPLIT_TYPES[name] == (len(left), len(right))
    assert prism.SPARSE[[mask(left), mask(right), mask(left + right)]].all()
    assert edges_cut(*SPLIT_TYPES[name]) == int(cut)


def test_eight_types_cut_an_edge_and_six_have_a_mirror_image():
    cutting = [split for split in SPLIT_TYPES.values() if edges_cut(*split)]
    assert len(cutting) == 8 and sum(left != right for left, right in cutting) == 6


def test_the_prism_has_11_subgraphs_and_83_splits():
    def shape(left, right):
        return min(
            (len(a), len(b), MATRIX[np.ix_(a + b, a + b)].tobytes())
            for a in permutations(prism.MEMBERS[left])
            for b in permutations(prism.MEMBERS[right])
        )

    assert len({shape(piece, 0) for piece in range(1, 64)}) == 11
    pieces = [piece for piece in range(64) if prism.SIZE[piece] >= 2]
    assert len({shape(*split) for piece in pieces for split in splits_of(piece)}) == 83


def test_the_normal_forms_cost_in_closed_form():
    for counts in np.random.default_rng(0).integers(0, 9, (200, 7)):
        expected = (counts @ range(7)) * (counts @ [0, 0, 0, 1, 3, 5, 8]) + counts[5] * (counts @ F)
        assert normal_form_cost(counts) == expected


def test_table_1():
    expected = {frozenset(("b", "u")): 1}
    columns = [name for name in SPLIT_TYPES if "′" in name]
    for name, *entries in map(str.split, TABLE_1.strip().splitlines()):
        for column, entry in zip(columns[-len(entries) :], entries, strict=True):
            expected[frozenset((name, column))] = int(entry)
    derived = {frozenset(pair): gain for pair, gain in balancing_table().items() if gain}
    assert derived == {pair: gain for pair, gain in expected.items() if gain}


def test_balancing_gains_the_sum_of_figure_7_and_loses_little():
    left, right = np.array(list(SPLIT_TYPES.values())).T
    table = balancing_table()
    for counts in np.random.default_rng(1).integers(0, 4, (300, 15)) ** 2:
        n = dict(zip(SPLIT_TYPES, counts, strict=True))
        a, b, c = counts @ left, counts @ right, counts @ np.take(F, left)
        moved = counts @ np.take(F, left + right) - a
        per_piece = {"b": moved, "a′": 8 * b, "b′": 5 * b - c, "c′": 2 * b - a}
        per_piece |= {
            "d′": 5 * b + a + moved - c,
            "e′": 2 * b + moved,
            "f′": 3 * b,
            "g′": b,
            "h′": b,
        }
        gain = sum(n[x] * n[y] * entry for (x, y), entry in table.items())
        assert gain == sum(n[name] * value for name, value in per_piece.items())
        assert gain >= -(n["b′"] + n["c′"]) * (n["h′"] + 2 * n["v"] + n["w"])


def test_the_potential_makes_the_bottom_up_pass_safe_for_every_k():
    def potential(s, t):
        return (s == 6) * {1: 1, 2: 2, 3: 1}.get(t, 0)

    def term(x, y):
        sides = potential(x[0], y[0]) + potential(x[1], y[1])
        return balancing_gain(x, y) + potential(sum(x), sum(y)) - sides

    assert len(ORDERED_TYPES) == 27
    assert all(term(x, y) + term(y, x) >= 0 for x, y in product(ORDERED_TYPES, repeat=2))


def test_only_prisms_are_taken_for_prisms():
    def found(graph):
        order = np.random.default_rng(0).permutation(len(graph)).tolist()
        matrix = nx.to_numpy_array(nx.convert_node_labels_to_integers(graph), order)
        return prism.find_prisms(instance_of(matrix)), matrix

    rows, matrix = found(nx.disjoint_union_all([PRISM] * 4))
    assert sorted(rows.ravel()) == list(range(24))
    assert all(np.array_equal(matrix[np.ix_(row, row)], MATRIX) for row in rows)
    cubic = [
        nx.complete_bipartite_graph(3, 3),
        nx.truncated_tetrahedron_graph(),
        nx.complete_graph(4),
    ]
    ring = nx.disjoint_union_all([nx.complete_graph(3)] * 4)
    ring.add_edges_from([(0, 3), (1, 4), (2, 6), (5, 9), (7, 10), (8, 11)])
    for other in [*cubic, ring, nx.cycle_graph(6)]:
        assert found(other)[0] is None and found(nx.disjoint_union(PRISM, other))[0] is None
    assert prism.find_prisms(instance_of(2 * MATRIX)) is None
    assert all(found(nx.restricted_view(PRISM, [], [edge]))[0] is None for edge in PRISM_EDGES)
