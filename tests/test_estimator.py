"""The scikit-learn estimator."""

import numpy as np
import pytest
from oracles import optimum, random_matrix
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.utils.estimator_checks import check_estimator

import milp
from milp import DasguptaClustering


def test_scikit_learn_accepts_it():
    check_estimator(DasguptaClustering(gap=0.1, n_jobs=1))


def test_it_stands_in_for_agglomerative_clustering():
    points, truth = make_blobs(12, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    distances = pairwise_distances(points)
    ours = DasguptaClustering(3, metric="precomputed").fit(distances)
    theirs = AgglomerativeClustering(3, metric="precomputed", linkage="average").fit(distances)
    assert adjusted_rand_score(ours.labels_, truth) == 1
    assert ours.children_.shape == theirs.children_.shape
    assert ours.cost_ == pytest.approx(optimum(distances, maximize=True))
    assert ours.cost_ == milp.score(distances, ours.children_)
    assert ours.bound_ >= milp.score(distances, theirs.children_)


def test_similarities_and_a_largest_size():
    matrix = random_matrix(0, 10, "integer", 0.5)
    fitted = DasguptaClustering(metric="precomputed_similarity", max_cluster_size=3).fit(matrix)
    assert fitted.cost_ == fitted.bound_ == optimum(matrix)
    assert np.bincount(fitted.labels_).max() <= 3


def test_negative_jobs_count_down_from_all_cores():
    assert DasguptaClustering(n_jobs=-2).fit([[0], [1], [9]]).labels_.tolist() == [0, 0, 1]


@pytest.mark.parametrize("neighbors", [None, 11])
def test_a_distance_threshold_in_the_units_of_the_data(neighbors):
    points, _ = make_blobs(12, centers=[[0, 0], [900, 0], [0, 90]], random_state=0)
    options = {"n_clusters": None, "distance_threshold": 50, "metric": "euclidean"}
    ours = DasguptaClustering(**options, n_neighbors=neighbors).fit(points)
    theirs = AgglomerativeClustering(**options, linkage="average").fit(points)
    assert ours.n_clusters_ == 3 and adjusted_rand_score(ours.labels_, theirs.labels_) == 1
    assert ours.distances_[-2:] == pytest.approx(theirs.distances_[-2:])


def test_vertex_weights_and_required_clusters():
    matrix, weights = random_matrix(1, 8, "integer", 0.6), np.arange(1, 9)
    fitted = DasguptaClustering(
        3, metric="precomputed_similarity", vertex_weights=weights, require="((0,7),1);"
    ).fit(matrix)
    assert fitted.cost_ == optimum(matrix, False, weights, [{0, 7}])
    assert fitted.labels_[0] == fitted.labels_[7]
