"""Normalization, against the procedure carried out literally on nested tuples."""

import ast
import dataclasses
import random
from itertools import combinations, product

import networkx as nx
import pytest

import milp
from milp.generators.families import PRISM_EDGES
from milp.theory.cross_check import cross_check

FEWEST, F = [0, 0, 0, 1, 3, 6, 9], [0, 1, 2, 2, 2, 3, 3]


def leaves(tree):
    return {tree} if isinstance(tree, int) else leaves(tree[0]) | leaves(tree[1])


def adjacent(u, v):
    return u // 6 == v // 6 and tuple(sorted((u % 6, v % 6))) in PRISM_EDGES


def edges(vertices):
    return [
        pair for piece in pieces(vertices) for pair in combinations(piece, 2) if adjacent(*pair)
    ]


def pieces(vertices):
    return [
        {v for v in vertices if v // 6 == prism} for prism in sorted({v // 6 for v in vertices})
    ]


def sparse(piece):
    return len(edges(piece)) == FEWEST[len(piece)]


def cost(tree):
    if isinstance(tree, int):
        return 0
    left, right = map(leaves, tree)
    cut = sum(adjacent(u, v) for u in left for v in right)
    return len(left | right) * cut + cost(tree[0]) + cost(tree[1])


def exchanged(tree, x, y):
    if isinstance(tree, int):
        return {x: y, y: x}.get(tree, tree)
    return tuple(exchanged(side, x, y) for side in tree)


def broken(left, right, x, y):
    return sum(not adjacent(*exchanged(edge, x, y)) for edge in edges(left) + edges(right))


def fewest_broken(left, right, options):
    return min(options, key=lambda pair: (broken(left, right, *pair), pair))


def top_down(tree, steps, choose=fewest_broken):
    if isinstance(tree, int):
        return tree
    for piece in pieces(leaves(tree)):
        left, right = piece & leaves(tree[0]), piece & leaves(tree[1])
        if not (sparse(left) and sparse(right)):
            pairs = sorted(product(left, right))
            options = [p for p in pairs if sparse(left ^ set(p)) and sparse(right ^ set(p))]
            before, tree = cost(tree), exchanged(tree, *choose(left, right, options))
            steps.append(("cut optimization", len(leaves(tree)), cost(tree) - before))
    return tuple(top_down(side, steps, choose) for side in tree)


def normal_left(cluster, old_left):
    left = set()
    for piece in pieces(cluster):
        parts = combinations(sorted(piece & old_left), F[len(piece)])
        valid = (set(part) for part in parts if sparse(part) and sparse(piece - set(part)))
        left |= next(valid) if len(piece) > 2 else piece
    return left


def normal_form(cluster):
    if len(cluster) == 1:
        return min(cluster)
    halved = set(sorted(cluster)[: (len(cluster) + 1) // 2])
    left = normal_left(cluster, cluster) if edges(cluster) else halved
    return normal_form(left), normal_form(cluster - left)


def rebuilt(left, cluster):
    return (
        normal_form(left) if left == cluster else (normal_form(left), normal_form(cluster - left))
    )


def left_heavy_then_balanced(tree):
    cluster, left = leaves(tree), leaves(tree[0])
    heavy = set().union(*(max(piece & left, piece - left, key=len) for piece in pieces(cluster)))
    return rebuilt(heavy, cluster), rebuilt(normal_left(cluster, heavy), cluster)


def potential(tree):
    sizes = [len(piece) for piece in pieces(leaves(tree))]
    return sizes.count(6) * (sizes.count(1) + 2 * sizes.count(2) + sizes.count(3))


def bottom_up(tree, steps):
    if not edges(leaves(tree)):
        return tree
    tree = tuple(bottom_up(side, steps) for side in tree)
    heavy, balanced = left_heavy_then_balanced(tree)
    size, gains = len(leaves(tree)), (cost(heavy) - cost(tree), cost(balanced) - cost(heavy))
    steps += [("left-heavy", size, gains[0]), ("balancing", size, gains[1])]
    assert gains[0] >= 0
    assert sum(gains) + potential(tree) - potential(tree[0]) - potential(tree[1]) >= 0
    return balanced


def random_tree(rng, k):
    """From well mixed to nearly prism by prism, and from bushy to deep."""
    spread, deep = rng.choice([2, 6, 100]), rng.choice([0, 0.5, 0.9])
    forest, at = sorted(range(6 * k), key=lambda v: v + spread * rng.random()), 0
    while len(forest) > 1:
        at = min(at, len(forest) - 2) if rng.random() < deep else rng.randrange(len(forest) - 1)
        forest[at : at + 2] = [tuple(forest[at : at + 2])]
    return forest[0]


def parsed(newick):
    return ast.literal_eval(newick.rstrip(";"))


def caterpillar(k):
    return "(" * (6 * k - 1) + "0" + "".join(f",{v})" for v in range(1, 6 * k)) + ";"


def gains_of(result):
    costs = [result.initial_cost] + [step.cost for step in result.steps]
    return [
        (s.step, s.size, s.cost - before) for s, before in zip(result.steps, costs, strict=False)
    ]


@pytest.mark.parametrize("k", range(1, 9))
def test_seeded_trees_normalize_to_48_k_squared(k):
    rng, graph = random.Random(k), milp.load(f"prisms:{k}")
    for _ in range(250):
        assert milp.normalize(f"{random_tree(rng, k)};", graph).cost == 48 * k * k


@pytest.mark.parametrize("k", range(1, 6))
def test_every_step_matches_the_literal_procedure(k):
    rng, graph = random.Random(100 + k), milp.load(f"prisms:{k}")
    for _ in range(30):
        tree = milp.io.load_tree(f"{random_tree(rng, k)};", graph)
        result, steps = milp.normalize(tree), []
        optimized = top_down(parsed(tree.newick), steps)
        assert all(gain >= 0 for _, _, gain in steps)
        final = bottom_up(optimized, steps)
        assert gains_of(result) == steps
        assert cost(parsed(result.newick)) == cost(final) == 48 * k * k
        assert [leaves(side) for side in parsed(result.newick)] == [leaves(side) for side in final]


def test_any_exchanges_end_the_top_down_pass_at_the_predicted_cost():
    def predicted(tree):
        if isinstance(tree, int):
            return 0
        cluster, left, right = (
            sum(FEWEST[len(p)] for p in pieces(leaves(t))) for t in (tree, *tree)
        )
        return len(leaves(tree)) * (cluster - left - right) + sum(map(predicted, tree))

    rng = random.Random(0)
    for _ in range(100):
        tree = random_tree(rng, rng.randint(1, 3))
        optimized = top_down(tree, [], lambda left, right, options: rng.choice(options))
        assert cost(optimized) == predicted(tree) >= cost(tree)


@pytest.mark.parametrize(("k", "costs"), [(1, (40, 44)), (2, (134, 142)), (3, (282, 294))])
def test_the_caterpillars(k, costs):
    result = milp.normalize(caterpillar(k))
    after_top_down = [step.cost for step in result.steps if step.exchanged][-1]
    assert (result.initial_cost, after_top_down, result.cost) == (*costs, 48 * k * k)


def test_a_caterpillar_over_1000_prisms():
    result = milp.normalize(caterpillar(1000))
    assert result.steps[-1].cost == milp.score("prisms:1000", result.newick) == 48_000_000


def test_a_careless_exchange_loses_and_the_chosen_one_gains():
    tree = ((((0, 2), (1, 3)), 4), 5)
    assert [cost(tree), cost(exchanged(tree, 1, 4)), cost(exchanged(tree, 0, 4))] == [42, 41, 45]
    first = milp.normalize(f"{tree};").steps[0]
    assert (first.size, set(first.exchanged), first.cost) == (5, {"0", "4"}, 45)


def test_figure_6_taken_literally_loses_and_rebuilding_does_not():
    before = "(((6,11),((((0,4),(7,9)),2),(1,3))),((8,10),5));"
    after = "((((((0,4),6),2),((1,3),11)),(7,9)),((8,10),5));"
    assert [milp.score("prisms:2", tree) for tree in (before, after)] == [175, 174]
    assert all(
        gain >= 0 for step, _, gain in gains_of(milp.normalize(before)) if step == "left-heavy"
    )


@pytest.mark.parametrize(
    ("before", "after", "costs"),
    [
        (
            "(((((0,5),6),(1,3)),(2,4)),(((7,9),11),(8,10)));",
            "(((((0,5),6),1),((2,3),4)),(((7,9),11),(8,10)));",
            [121, 120],
        ),
        (
            "(((((0,5),(6,10)),(1,3)),(2,4)),((7,11),(8,9)));",
            "(((((0,5),(6,10)),1),((2,3),4)),((7,11),(8,9)));",
            [150, 148],
        ),
        (
            "(((((0,5),(6,11)),((1,3),7)),(2,4)),((8,9),10));",
            "(((((0,5),(6,11)),1),(((2,3),7),4)),((8,9),10));",
            [169, 168],
        ),
    ],
)
def test_one_balancing_step_can_lose(before, after, costs):
    assert [milp.score("prisms:2", tree) for tree in (before, after)] == costs
    cluster = parsed(before)[0]
    assert left_heavy_then_balanced(cluster)[1] == parsed(after)[0]
    step = ("balancing", len(leaves(cluster)), costs[1] - costs[0])
    assert step in gains_of(milp.normalize(before))


def test_prisms_under_other_names():
    names = [f"v {v}" for v in random.Random(0).sample(range(99), 12)]
    graph = nx.relabel_nodes(nx.disjoint_union_all([nx.Graph(PRISM_EDGES)] * 2), names.__getitem__)
    result = milp.normalize(milp.solve(graph, maximize=False))
    assert result.initial_cost < milp.score(graph, result.newick) == 192


@pytest.mark.parametrize(
    ("tree", "graph", "cause"),
    [
        ("((0,1),2);", None, "3 leaves"),
        ("(((0,1),2),((3,4),x));", None, "leaf x"),
        ("(((0,1),2),((3,4),4));", None, "more than once"),
        ("((0,1,2),((3,4),5));", None, "not binary"),
        ("(((0,1),2),((3,4),5));", "bipartite:3:3", "not made of"),
    ],
)
def test_other_trees_are_refused(tree, graph, cause):
    with pytest.raises(milp.InputError, match=cause):
        milp.normalize(tree, graph)


@pytest.mark.parametrize("wrong", [{"bound": 431}, {"cost": 433, "bound": 433}])
def test_the_cross_check_catches_a_wrong_answer(wrong):
    result = milp.solve("prisms:3")
    assert result.cost == result.bound == 432
    with pytest.raises(milp.VerificationError, match="432"):
        cross_check(dataclasses.replace(result, **wrong))
