"""Copies, the tests of well-behavedness, and the census."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import product

import networkx as nx
import numpy as np
import pytest
from oracles import instance_of, optimum, plain_cost, random_matrix
from scipy.linalg import block_diag

import milp
from milp.blocks.pairs import best_alone, pair_table
from milp.blocks.pieces import block_of
from milp.io import load_tree
from milp.theory import copies, square_test
from milp.theory.copies import CopiesSearch, factorize
from milp.theory.small_graphs import connected_graphs
from milp.theory.square_test import passes_square_test

Q23 = nx.to_numpy_array(nx.complete_multipartite_graph(1, 1, 3), dtype=np.int64)
PRISM = nx.to_numpy_array(nx.circular_ladder_graph(3), dtype=np.int64)


@pytest.fixture(scope="module")
def census():
    return milp.census(range(3, 8))


def block_from(graph6):
    return block_of(nx.to_numpy_array(nx.from_graph6_bytes(graph6.encode()), dtype=np.int64))


@pytest.mark.parametrize(
    ("graph", "tree", "cost"),
    [
        ("split:2:3", "((0,1),((2,3),4));", 32),
        ("copies:2:split:2:3", "(((0,5),(1,6)),(((2,7),(3,8)),(4,9)));", 128),
        ("copies:2:split:2:3", "(((0,((7,8),9)),1),((5,((2,3),4)),6));", 130),
        ("prisms:1", "(((0,4),2),((1,3),5));", 48),
        ("prisms:1", "(((0,4),2),((1,5),3));", 48),
        ("prisms:1", "(((0,4),(1,5)),(2,3));", 48),
    ],
)
def test_the_trees_of_figures_1_and_2(graph, tree, cost):
    assert milp.score(graph, tree) == cost


@pytest.mark.parametrize(
    ("graph", "maxima"), [("split:2:3", [32, 130, 292]), ("prisms:1", [48, 192, 432])]
)
def test_the_optima_of_one_two_and_three_copies(graph, maxima):
    results = [milp.solve(f"copies:{k}:{graph}", maximize=True) for k in (1, 2, 3)]
    assert [(result.cost, result.status) for result in results] == [(m, "optimal") for m in maxima]


@pytest.mark.parametrize("k", [1, 2, 5])
def test_factorizing_multiplies_the_cost_by_k_squared(k):
    tree = load_tree("((0,1),((2,3),4));", milp.load("split:2:3"))
    assert milp.score(f"copies:{k}:split:2:3", factorize(tree, k)) == 32 * k * k


@pytest.mark.parametrize(("matrix", "alone", "cross"), [(PRISM, 48, 96), (Q23, 32, 66)])
def test_the_greatest_cross_term(matrix, alone, cross):
    pieces = block_of(matrix).pieces
    assert (best_alone(pieces)[-1], pair_table(pieces, pieces, 0, 1)[-1, -1]) == (alone, cross)


@pytest.mark.parametrize(("n", "k"), [(6, 2), (4, 3), (5, 3), (3, 4)])
def test_the_search_on_copies_agrees_with_the_recurrence(n, k):
    for seed in range(12):
        matrix = random_matrix(seed, n, ("integer", "negative")[seed % 2], 0.8).astype(np.int64)
        many = block_diag(*[matrix] * k)
        best, search = int(optimum(many, maximize=True)), CopiesSearch(block_of(matrix), 1, k - 1)
        assert search.best_above(k, (k - 1) * best) is None
        assert search.best_above(k, (k - 1) * (best - 9)) == (k - 1) * best
        assert plain_cost(many, search.best_tree(k)) == best


def test_connected_graphs_are_those_of_the_atlas():
    def sorted_out(graphs):
        return sorted(
            (sorted(d for _, d in g.degree), sorted(nx.triangles(g).values())) for g in graphs
        )

    atlas = [graph for graph in nx.graph_atlas_g() if len(graph) == 6 and nx.is_connected(graph)]
    ours = [nx.Graph(list(zip(g.tails, g.heads, strict=True))) for g in connected_graphs(6)]
    assert sorted_out(ours) == sorted_out(atlas)
    assert len(connected_graphs(8)) == 11_117


def test_the_census_up_to_7_vertices(census):
    assert [list(row.values()) for row in census.table()] == [
        [3, 2, 1, 1, 0, 0, 0, 0, 0],
        [4, 6, 3, 3, 0, 0, 0, 0, 0],
        [5, 21, 5, 15, 0, 0, 1, 0, 0],
        [6, 112, 17, 91, 0, 2, 2, 0, 0],
        [7, 853, 44, 747, 3, 4, 53, 2, 0],
    ]
    assert list(census.table()[0])[2:] == [
        *("bipartite", "pair", "triple", "square", "refuted at 2", "refuted at 3", "unknown")
    ]


def test_what_squares_prove_holds_on_up_to_8_copies_and_needs_them(census):
    for entry in (entry for entry in census.entries if entry.test == "square"):
        block = block_from(entry.graph6)
        best = int(best_alone(block.pieces)[-1])
        for k in range(2, 9):
            assert CopiesSearch(block, 1, k - 1).best_above(k, (k - 1) * k * k * best) is None
            assert CopiesSearch(block, 0, 1).best_above(k, k * (k - 1) * best) is not None


def test_the_square_test_never_passes_a_refuted_graph(census):
    refuted = [block_from(entry.graph6) for entry in census.entries if entry.verdict == "refuted"]
    assert len(refuted) == 58 and not any(passes_square_test(block.pieces) for block in refuted)


def test_a_graph_that_first_fails_at_ten_copies_does_not_pass_the_square_test():
    found = milp.well_behaved(nx.from_graph6_bytes(b"G??N~{"))
    assert (found.copies, found.factorized_cost, found.better_cost) == (10, 10_400, 10_401)
    assert not passes_square_test(block_from("G??N~{").pieces)


def test_the_tilts_prove_their_graph_on_plain_subsets_too(monkeypatch):
    """The manual's inequality word for word, with no pieces, levels or mirror images."""
    edges, block, tilts = nx.from_graph6_bytes(b"E?]w").edges, block_from("E?]w"), {}
    choose = square_test._tilts

    def noted(pieces, alone, table, piece):
        chosen, splits = choose(pieces, alone, table, piece), pieces.splits(piece)
        sides = zip(pieces.left[splits], pieces.right[splits], strict=True)
        tilts.update({(piece, *side): int(x) for side, x in zip(sides, chosen, strict=True)})
        return chosen

    monkeypatch.setattr(square_test, "_tilts", noted)
    assert passes_square_test(block.pieces)

    @cache
    def splits(whole):
        found = []
        for left in (part for part in range(whole + 1) if part & whole == part):
            right = whole ^ left
            cut = sum((left >> u & right >> v | left >> v & right >> u) & 1 for u, v in edges)
            tilt = tilts[tuple(block.piece_of[[whole, left, right]])] if left and right else 0
            found.append((left, right, cut, tilt))
        return found

    @cache
    def twice_own(s):
        return max(
            (
                2 * s.bit_count() * cut + abs(x) + twice_own(a) + twice_own(b)
                for a, b, cut, x in splits(s)[1:-1]
            ),
            default=0,
        )

    @cache
    def cross(s, t):
        values, s_size, t_size = [0], s.bit_count(), t.bit_count()
        for (a, b, s_cut, x), (c, d, t_cut, y) in product(splits(s), splits(t)):
            if (a or c) and (b or d):
                square = min(abs(x), abs(y)) * (1 if x * y > 0 else -1) * (s_size == t_size)
                values.append(t_size * s_cut + s_size * t_cut + square + cross(a, c) + cross(b, d))
        return max(values)

    assert twice_own(63) == cross(63, 63) == 2 * best_alone(block.pieces)[-1]


def test_verdicts_on_weighted_graphs_agree_with_the_recurrence():
    verdicts = set()
    for seed in range(60):
        matrix = random_matrix(
            seed, 4 + seed % 2, ("integer", "decimal", "negative")[seed % 3], 0.9
        )
        found = milp.well_behaved(instance_of(matrix))
        assert found.cost == pytest.approx(optimum(matrix, maximize=True))
        twice = optimum(block_diag(matrix, matrix), maximize=True)
        assert twice == pytest.approx(found.better_cost if found.copies == 2 else 4 * found.cost)
        verdicts.add(found.verdict)
    assert verdicts >= {"proved", "refuted"}


def test_a_refutation_carries_its_tree():
    found = milp.well_behaved("split:2:3")
    assert (found.verdict, found.cost, found.copies, found.factorized_cost) == (
        "refuted",
        32,
        2,
        128,
    )
    assert milp.score("copies:2:split:2:3", found.newick) == found.better_cost == 130


def test_minimizing_goes_through_the_complement():
    assert milp.well_behaved("cycle:6", maximize=False).to_dict() == {
        **{
            "format_version": 1,
            "verdict": "proved",
            "sense": "minimize",
            "cost": 22,
            "test": "pair",
        }
    }
    found = milp.well_behaved("complement:split:2:3", maximize=False)
    assert (found.verdict, found.cost, found.factorized_cost) == ("refuted", 8, 202)
    assert milp.score("join:2:complement:split:2:3", found.newick) == found.better_cost == 200


def test_bipartite_graphs_of_any_size():
    assert milp.well_behaved("grid:50:50").cost == 2500 * 4900
    assert milp.well_behaved("cobipartite:20:30:0.5:1", maximize=False).test == "co-bipartite"


def test_a_search_that_runs_out_says_unknown(monkeypatch):
    monkeypatch.setattr(copies, "MAX_WORK", 0)
    assert milp.well_behaved("split:2:3").verdict == "unknown"


@pytest.mark.parametrize(
    ("data", "maximize", "cause"),
    [
        ("karate", True, "too large"),
        ("gnp:12:0.5:1", True, "too large"),
        ("similarity:4:1", False, "unweighted"),
        (instance_of(random_matrix(0, 4, "real", 1)), True, "exact weights"),
    ],
)
def test_what_the_test_cannot_take(data, maximize, cause):
    with pytest.raises(milp.InputError, match=cause):
        milp.well_behaved(data, maximize=maximize)


def test_a_census_of_a_file_through_another_map(census, tmp_path):
    entries = census.entries[:141]
    path = tmp_path / "graphs.g6"
    path.write_text(">>graph6<<" + "\r\n".join(entry.graph6 for entry in entries) + "\n\n")
    with ThreadPoolExecutor(2) as pool:
        assert milp.census(path, map_function=pool.map).entries == entries
    path.write_text("Bw\nB\n")
    with pytest.raises(milp.InputError, match="line 2"):
        milp.census(path)
    with pytest.raises(milp.InputError, match="graph 2 is too large"):
        milp.census(["cycle:5", "karate"])
