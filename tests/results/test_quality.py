"""The figures of `score`, against higra and scikit-network."""

import json
import math

import higra
import numpy as np
import pytest
from oracles import random_matrix
from scipy.cluster.hierarchy import linkage
from sknetwork import hierarchy

from milp.api.scoring import evaluate
from milp.cli.main import main
from milp.core.errors import InputError


def graph_of(matrix):
    return matrix + 100 * np.eye(len(matrix))  # the diagonal marks it as similarities


def random_parents(random, n):
    """Of a tree with up to four children a node, in higra's form."""
    parents, tops = list(range(n)), list(range(n))
    while len(tops) > 1:
        random.shuffle(tops)
        for _ in range(min(random.integers(2, 5), len(tops))):
            parents[tops.pop()] = len(parents)
        tops.append(len(parents))
        parents.append(len(parents))
    return np.array(parents)


@pytest.mark.parametrize("seed", range(30))
def test_figures_agree_with_higra_on_trees_of_any_shape(seed):
    random = np.random.default_rng(seed)
    n = int(random.integers(8, 40))
    matrix = random_matrix(seed, n, "real", 0.4)
    tree, labels = higra.Tree(random_parents(random, n)), random.integers(1 + seed % 7, size=n)
    graph, weights = higra.adjacency_matrix_2_undirected_graph(matrix)
    cost = higra.dasgupta_cost(tree, weights, graph, mode="similarity")
    assert evaluate(graph_of(matrix), tree, labels=labels) == pytest.approx(
        {
            "n": n,
            "m": len(weights),
            "total_weight": weights.sum(),
            "cost": cost,
            "normalized_cost": cost / weights.sum(),
            "revenue": n * weights.sum() - cost,
            "tree_sampling_divergence": higra.tree_sampling_divergence(tree, weights, graph),
            "purity": higra.dendrogram_purity(tree, labels),
        }
    )


@pytest.mark.parametrize("seed", range(5))
def test_figures_agree_with_scikit_network(seed):
    matrix = random_matrix(seed, 20, "real", 0.5)
    merges = linkage(np.random.default_rng(seed).random((20, 2)))
    figures = evaluate(graph_of(matrix), merges)
    assert figures["normalized_cost"] == pytest.approx(hierarchy.dasgupta_cost(matrix, merges))
    # Its null model sums to 1, and also draws a leaf twice, which counts at that leaf's parent.
    p, q, _ = hierarchy.metrics.get_sampling_distributions(
        hierarchy.metrics.check_format(matrix), merges, "degree"
    )
    twice = np.append((matrix.sum(axis=0) / matrix.sum()) ** 2, np.zeros(19))
    q -= twice[merges[:, :2].astype(int)].sum(axis=1)
    theirs = p[p > 0] @ np.log(p[p > 0] / q[p > 0])
    assert figures["tree_sampling_divergence"] == pytest.approx(theirs - math.log(2), abs=1e-5)


def test_vertex_weights_count_in_the_cost_and_the_revenue():
    matrix = random_matrix(0, 20, "real", 0.5)
    merges = linkage(np.random.default_rng(0).random((20, 2)))
    figures = evaluate(graph_of(matrix), merges, vertex_weights="degree")
    expected = hierarchy.dasgupta_cost(matrix, merges, weights="degree")
    assert figures["normalized_cost"] == pytest.approx(expected)
    assert figures["revenue"] + figures["cost"] == pytest.approx(matrix.sum() ** 2 / 2)


def test_a_scored_tree_must_have_the_required_clusters():
    assert evaluate("path:4", "((0,1),(2,3));", require="((0,1),2);")["revenue"] == 4
    with pytest.raises(InputError, match="required cluster"):
        evaluate("path:4", "((0,2),(1,3));", require="((0,1),2);")


def test_undefined_figures_are_none():
    figures = evaluate(
        np.array([[0, 1, -1], [1, 0, 0], [-1, 0, 0]]), "((0,1),2);", labels=[1, 2, 3]
    )
    assert (figures["cost"], figures["revenue"]) == (-1, 1)
    assert figures["normalized_cost"] is figures["tree_sampling_divergence"] is None
    assert figures["purity"] is None
    assert evaluate("complete:1", "0;", labels=[1])["revenue"] == 0


def test_the_command_reads_labels_by_name(tmp_path, capsys):
    (tmp_path / "tree.nwk").write_text("((0,1),(2,3));")
    (tmp_path / "classes.csv").write_text("name,class\n3,b\n0,a\n2,a\n1,a\n")
    words = ["score", "path:4", str(tmp_path / "tree.nwk")]
    assert main([*words, "--labels", str(tmp_path / "classes.csv"), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["revenue"], figures["purity"]) == (4, pytest.approx((1 + 0.75 + 0.75) / 3))
    assert main(words) == 0 and capsys.readouterr().out.split() == ["cost", "8"]
