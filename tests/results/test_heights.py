"""Mean heights, against SciPy's average linkage and scikit-bio's branch lengths."""

import numpy as np
import pytest
import skbio
from oracles import instance_of, random_matrix
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import milp
from milp.io.outputs import result_fields

PAIRS = pdist(np.random.default_rng(0).random((25, 3)))


@pytest.mark.parametrize("maximize", [True, False])
def test_average_linkage_gets_its_own_heights_back(maximize):
    theirs = hierarchy.linkage(PAIRS, "average")
    graph = instance_of(squareform(PAIRS if maximize else 5 - PAIRS))
    ours = milp.hierarchy(graph, theirs, maximize=maximize).to_linkage("mean")
    theirs[:, 2] -= 0 if maximize else PAIRS.min()
    assert ours == pytest.approx(theirs, abs=1e-9)


@pytest.mark.parametrize("seed", range(24))
def test_heights_rise_strictly_in_any_tree(seed):
    rng, n = np.random.default_rng(seed), 2 + seed
    graph = instance_of(random_matrix(seed, n, "integer", seed % 4 / 3) * rng.choice([1, -1e9]))
    tree = milp.hierarchy(graph, hierarchy.linkage(rng.random((n, 2))), maximize=seed % 3 == 0)
    merges = tree.to_linkage("mean")
    assert hierarchy.is_valid_linkage(merges, throw=True)
    assert np.all(np.diff(merges[:, 2], prepend=0) > 0)
    assert milp.score(graph, merges) == milp.score(graph, tree.to_newick("mean"))
    read = skbio.TreeNode.read([tree.to_newick("mean")])
    assert all(node.length > 0 for node in read.traverse(include_self=False))
    paths = read.cophenet().filter(graph.names).condensed_form()
    assert paths / 2 == pytest.approx(hierarchy.cophenet(merges))


def test_the_cophenetic_correlation_stands_beside_average_linkages():
    tree = milp.hierarchy(squareform(PAIRS), hierarchy.linkage(PAIRS, "single"), maximize=True)
    fields = result_fields(tree, None, "mean")
    ours, theirs = tree.to_linkage("mean"), hierarchy.linkage(PAIRS, "average")
    assert fields["cophenetic_correlation"] == pytest.approx(hierarchy.cophenet(ours, PAIRS)[0])
    assert fields["average_linkage_correlation"] == pytest.approx(
        hierarchy.cophenet(theirs, PAIRS)[0]
    )


def test_a_vertex_counts_as_many_as_its_weight():
    graph = instance_of([[0, 4, 30], [4, 0, 24], [30, 24, 0]], vertex_weights=[1, 2, 3])
    merges = milp.hierarchy(graph, "((0,1),2);", maximize=True).to_linkage("mean")
    assert merges[:, 2] == pytest.approx([4 / (1 * 2), (30 + 24) / (3 * 3)])
