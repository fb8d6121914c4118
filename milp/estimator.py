"""A scikit-learn estimator that can stand in for `AgglomerativeClustering`."""

from typing import Any, Self

import numpy as np

from milp.api.solving import solve
from milp.core.errors import InputError
from milp.core.extras import require
from milp.core.options import available_cores
from milp.io import load
from milp.results.linkage import check_cut

require("sklearn", extra="sklearn")

from sklearn.base import BaseEstimator, ClusterMixin  # noqa: E402
from sklearn.utils import check_random_state  # noqa: E402
from sklearn.utils.validation import validate_data  # noqa: E402

_FEATURES = ("rbf", "cosine")
_PRECOMPUTED = ("precomputed", "precomputed_similarity")


class DasguptaClustering(ClusterMixin, BaseEstimator):
    """Hierarchical clustering of best Dasgupta cost.

    Parameters
    ----------
    n_clusters : int or None
        How many clusters `labels_` has, unless `max_cluster_size` is given.
    metric : {"rbf", "cosine", "precomputed", "precomputed_similarity"}
        The first two compare standardized rows of features. "precomputed" takes distances, as
        `AgglomerativeClustering` does, and maximizes. "precomputed_similarity" minimizes.
    max_cluster_size : int or None
        Cut into the largest clusters of at most this size.
    n_neighbors : int or None
        Keep only each sample's most similar neighbours.
    time_limit, gap, method
        As for `milp.solve`.
    n_jobs : int or None
        Threads. None and -1 use every core, -2 all but one, and so on.
    random_state : int, RandomState or None

    Attributes
    ----------
    labels_, n_clusters_, n_leaves_, children_, distances_
        As for `AgglomerativeClustering`. `distances_` holds the linkage's heights.
    cost_, bound_
        The tree's cost, and a bound that no tree beats.
    result_
        Everything that `milp.solve` returned.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str = "rbf",
        max_cluster_size: int | None = None,
        n_neighbors: int | None = None,
        time_limit: float = 10.0,
        gap: float = 0.0,
        method: str = "auto",
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.max_cluster_size = max_cluster_size
        self.n_neighbors = n_neighbors
        self.time_limit = time_limit
        self.gap = gap
        self.method = method
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        self._check_metric()
        X = validate_data(self, X, accept_sparse="csr" if self._takes_sparse() else False)
        clusters = self.n_clusters if self.max_cluster_size is None else None
        if isinstance(clusters, int) and clusters > X.shape[0]:
            raise InputError(f"n_samples={X.shape[0]} is fewer than n_clusters={clusters}")
        check_cut(X.shape[0], clusters, self.max_cluster_size)
        features = self.metric if self.metric in _FEATURES else None
        self.result_ = result = solve(
            load(X, features=features, neighbors=self.n_neighbors),
            maximize=self.metric == "precomputed",
            time_limit=self.time_limit,
            gap=self.gap,
            method=self.method,
            threads=self._threads(),
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
        )
        if result.stop_reason == "interrupted":
            # Otherwise Ctrl-C would end one fit of a grid search and start the next.
            raise KeyboardInterrupt
        linkage = result.linkage
        self.children_, self.distances_ = linkage[:, :2].astype(np.intp), linkage[:, 2]
        self.labels_ = result.cut(clusters, max_size=self.max_cluster_size)
        self.n_clusters_, self.n_leaves_ = int(self.labels_.max()) + 1, result.n
        self.cost_, self.bound_ = result.cost, result.bound
        return self

    def _check_metric(self) -> None:
        if self.metric not in _FEATURES + _PRECOMPUTED:
            choices = ", ".join(_FEATURES + _PRECOMPUTED)
            raise InputError(f"unknown metric {self.metric!r}: choose from {choices}")
        if self.metric == "precomputed" and self.n_neighbors:
            raise InputError("n_neighbors needs features or similarities, not distances")

    def _threads(self) -> int | None:
        if self.n_jobs is None or self.n_jobs >= 0:
            return self.n_jobs
        return max(1, available_cores() + 1 + self.n_jobs)

    def _takes_sparse(self) -> bool:
        # An absent distance would count as 0, the nearest of all.
        return self.metric != "precomputed"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self._takes_sparse()
        tags.input_tags.pairwise = self.metric in _PRECOMPUTED
        return tags
