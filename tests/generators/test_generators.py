"""The built-in inputs, against networkx."""

import networkx as nx
import numpy as np
import pytest
from oracles import all_trees, optimum, plain_cost, random_matrix

import milp
from milp.generators import builtin
from milp.subsets.recurrence import optimal_tree

PRISM = nx.circular_ladder_graph(3)


def edges_of(instance):
    names = instance.names
    triples = zip(instance.tails, instance.heads, instance.weights, strict=True)
    return {(frozenset((names[u], names[v])), w) for u, v, w in triples}


def disjoint(graph, count):
    return nx.disjoint_union_all([graph] * count)


@pytest.mark.parametrize(
    ("name", "graph"),
    [
        ("karate-weighted", nx.karate_club_graph()),
        ("karate", nx.Graph(list(nx.karate_club_graph().edges))),
        ("lesmis-weighted", nx.les_miserables_graph()),
        ("florentine", nx.florentine_families_graph()),
        ("davis", nx.davis_southern_women_graph()),
        ("prisms:3", disjoint(PRISM, 3)),
        ("gnp:40:0.3:7", nx.gnp_random_graph(40, 0.3, 7)),
        ("gnp:9:.5:0", nx.gnp_random_graph(9, 0.5, 0)),
        (f"gnp:9:0.5:{2**40}", nx.gnp_random_graph(9, 0.5, 2**40)),
        ("gnp:5:1:1", nx.complete_graph(5)),
        ("gnp:5:0:1", nx.empty_graph(5)),
        ("path:5", nx.path_graph(5)),
        ("cycle:6", nx.cycle_graph(6)),
        ("cycle:2", nx.path_graph(2)),
        ("star:6", nx.star_graph(5)),
        ("wheel:7", nx.wheel_graph(7)),
        ("wheel:1", nx.empty_graph(1)),
        ("binary-tree:15", nx.balanced_tree(2, 3)),
        ("binary-tree:10", nx.full_rary_tree(2, 10)),
        ("hsbm:9:3:1:1:0", nx.complete_graph(9)),
        ("hsbm:8:2:1:0:0", nx.Graph([(v, v + 4) for v in range(4)])),
        ("complete:1", nx.empty_graph(1)),
        ("grid:3:4", nx.convert_node_labels_to_integers(nx.grid_2d_graph(3, 4))),
        ("split:2:3", nx.complete_multipartite_graph(1, 1, 3)),
        ("bipartite:2:3", nx.complete_bipartite_graph(2, 3)),
        ("cobipartite:3:3", disjoint(nx.complete_graph(3), 2)),
        ("copies:2:cycle:4", disjoint(nx.cycle_graph(4), 2)),
        ("join:3:complement:prisms:1", nx.complement(disjoint(PRISM, 3))),
    ],
)
def test_builtin_is_the_graph_it_names(name, graph):
    instance = builtin(name)
    assert set(instance.names) == set(map(str, graph))
    weighted = graph.edges(data="weight", default=1)
    assert edges_of(instance) == {(frozenset((str(u), str(v))), w) for u, v, w in weighted}
    assert np.all(instance.tails < instance.heads)
    assert np.all(np.diff(instance.tails * instance.n + instance.heads) > 0)
    assert instance.sense == ("maximize" if name.startswith("prisms") else "minimize")


def test_planted_has_communities_at_scale():
    large = builtin("planted:100000:100:1")
    assert large.n == 100_000 and 490_000 < large.m <= 500_000
    small = builtin("planted:400:8:1")
    graph = nx.Graph(list(zip(small.tails, small.heads, strict=True)))
    found = nx.community.louvain_communities(graph, seed=0)
    assert len(found) == 8 and nx.community.modularity(graph, found) > 0.6


def test_each_level_of_a_block_model_has_its_density():
    graph, pairs = builtin("hsbm:1001:3:0.4:0.05:1"), np.triu_indices(1001, 1)

    def count_by_depth(tails, heads):
        return np.bincount(sum(tails % 2**d == heads % 2**d for d in (1, 2, 3)))

    densities = count_by_depth(graph.tails, graph.heads) / count_by_depth(*pairs)
    assert densities == pytest.approx([0.05, 0.1, 0.2, 0.4], rel=0.03)
    assert builtin("hsbm:100000:8:0.01:1e-6:1").m < 10**6


@pytest.mark.parametrize(
    "form", ["hsbm:40:2:0.5:0.1", "planted:50:5", "similarity:20", "cobipartite:5:6:0.5"]
)
def test_the_seed_decides(form):
    first, again, other = (edges_of(builtin(f"{form}:{seed}")) for seed in (1, 1, 2))
    assert first == again != other


def test_similarities_are_dense_short_decimals():
    instance = builtin("similarity:30:1")
    assert instance.m == 435 and instance.decimals is not None


@pytest.mark.parametrize("name", ["graph.csv", "prisms", "C:\\graph.csv", "other:3", ""])
def test_other_names_are_not_built_in(name):
    assert builtin(name) is None


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("prisms:0", "K must be"),
        ("prisms:x", "K must be"),
        ("prisms:1:2", "prisms:K"),
        ("gnp:5:1.5:1", "probability"),
        ("gnp:5:nan:1", "probability"),
        ("gnp:100000:0.5:1", "pairs"),
        ("prisms:99999999999", "vertices"),
        ("join:100000:cycle:6", "pairs"),
        ("planted:5:9:1", "communities"),
        ("hsbm:7:3:1:1:1", "at most 2 levels"),
        ("hsbm:100000:3:0.5:0.1:1", "pairs"),
        ("copies:2:graph.csv", "built-in name"),
        ("complement:karate-weighted", "unweighted"),
        ("complement:" * 2000 + "karate", "parts"),
    ],
    ids=range(14),
)
def test_a_wrong_name_is_explained(name, cause):
    with pytest.raises(milp.InputError, match=cause):
        builtin(name)


def test_a_graph_and_its_complement_cost_a_constant_together():
    for seed in range(3):
        graph, other = builtin(f"gnp:5:0.5:{seed}"), builtin(f"complement:gnp:5:0.5:{seed}")
        for parent in all_trees(5):
            tree = milp.Tree(graph.names, parent)
            assert milp.score(graph, tree) + milp.score(other, tree) == (5**3 - 5) // 3


@pytest.mark.parametrize("n", range(1, 10))
def test_the_plain_recurrence_is_optimal(n):
    matrix = random_matrix(n, n, "negative").astype(np.int64)
    cost, parent = optimal_tree(matrix)
    assert cost == plain_cost(matrix, parent) == optimum(matrix)
