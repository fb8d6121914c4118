"""A scikit-learn estimator that can stand in for `AgglomerativeClustering`."""

from numbers import Real
from typing import Any, Literal, Self

import numpy as np

from milp.api.solving import solve
from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.core.extras import require
from milp.core.options import available_cores
from milp.io import load
from milp.results.linkage import by_size, check_cut, check_heights, subtrees
from milp.results.result import Result

require("sklearn", extra="sklearn")

from sklearn.base import BaseEstimator, ClusterMixin  # noqa: E402
from sklearn.utils import check_random_state  # noqa: E402
from sklearn.utils.validation import validate_data  # noqa: E402

_FEATURES = ("rbf", "cosine", "euclidean")
_DISTANCES = ("euclidean", "precomputed")
_PRECOMPUTED = ("precomputed", "precomputed_similarity")


class DasguptaClustering(ClusterMixin, BaseEstimator):
    """Hierarchical clustering of best Dasgupta cost.

    Parameters
    ----------
    n_clusters : int, "auto" or None
        How many clusters `labels_` has, unless `distance_threshold` or `max_cluster_size` is given.
    metric : {"rbf", "cosine", "euclidean", "precomputed", "precomputed_similarity"}
        The first three compare rows of features. "precomputed" takes distances, as
        `AgglomerativeClustering` does. Distances are maximized over, and similarities minimized.
    distance_threshold : float or None
        Undo the merges whose height is this or more.
    max_cluster_size : int or None
        Cut into the largest subtrees of at most this size.
    heights : {"size", "mean"} or None
        None is "mean" with a threshold or the Euclidean metric, and otherwise "size".
    n_neighbors : int or None
        Keep only each sample's nearest neighbours.
    standardize : bool or None
        Give each feature mean 0 and variance 1. None does so for "rbf" and "cosine".
    kernel_width, vertex_weights, require
        As for `milp.load`. The samples are named 0 to n - 1.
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
        n_clusters: int | Literal["auto"] | None = 2,
        *,
        metric: str = "rbf",
        distance_threshold: float | None = None,
        max_cluster_size: int | None = None,
        heights: str | None = None,
        n_neighbors: int | None = None,
        standardize: bool | None = None,
        kernel_width: float | None = None,
        vertex_weights: Any = None,
        require: Any = None,
        time_limit: float = 10.0,
        gap: float = 0.0,
        method: str = "auto",
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.distance_threshold = distance_threshold
        self.max_cluster_size = max_cluster_size
        self.heights = heights
        self.n_neighbors = n_neighbors
        self.standardize = standardize
        self.kernel_width = kernel_width
        self.vertex_weights = vertex_weights
        self.require = require
        self.time_limit = time_limit
        self.gap = gap
        self.method = method
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        self._check_metric()
        X = validate_data(self, X, accept_sparse="csr" if self._takes_sparse() else False)
        self._check_cut(X.shape[0])
        in_units = self.distance_threshold is not None or self.metric == "euclidean"
        heights = self.heights or ("mean" if in_units else "size")
        check_heights(heights)
        maximize = self.metric in _DISTANCES
        self.result_ = result = solve(
            load(X, maximize=maximize, **self._reading()),
            maximize=maximize,
            time_limit=self.time_limit,
            gap=self.gap,
            method=self.method,
            threads=self._threads(),
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
        )
        if result.stop_reason == "interrupted":
            # Otherwise Ctrl-C would end one fit of a grid search and start the next.
            raise KeyboardInterrupt
        linkage = result.to_linkage(heights)
        self.children_, self.distances_ = linkage[:, :2].astype(np.intp), linkage[:, 2]
        self.labels_ = self._labels(result, heights)
        self.n_clusters_, self.n_leaves_ = int(self.labels_.max()) + 1, result.n
        self.cost_, self.bound_ = result.cost, result.bound
        return self

    def _check_metric(self) -> None:
        if self.metric not in _FEATURES + _PRECOMPUTED:
            choices = ", ".join(_FEATURES + _PRECOMPUTED)
            raise InputError(f"unknown metric {self.metric!r}: choose from {choices}")

    def _check_cut(self, n: int) -> None:
        if (threshold := self.distance_threshold) is not None:
            if not (isinstance(threshold, Real) and float(threshold) >= 0):
                raise InputError(f"distance_threshold must be 0 or more, not {threshold!r}")
            if self.max_cluster_size is not None:
                raise InputError("distance_threshold and max_cluster_size exclude each other")
        elif self.max_cluster_size is not None:
            check_cut(n, None, self.max_cluster_size)
        elif isinstance(self.n_clusters, int) and self.n_clusters > n:
            raise InputError(f"n_samples={n} is fewer than n_clusters={self.n_clusters}")
        else:
            check_cut(n, self.n_clusters, None)

    def _reading(self) -> dict[str, Any]:
        by_default = self.metric != "euclidean"
        return {
            "features": self.metric if self.metric in _FEATURES else None,
            "neighbors": self.n_neighbors,
            "standardize": by_default if self.standardize is None else self.standardize,
            "kernel_width": self.kernel_width,
            "vertex_weights": self.vertex_weights,
            "require": self.require,
        }

    def _labels(self, result: Result, heights: str) -> Ints:
        if self.distance_threshold is not None:
            made = result.merge_heights(heights) < self.distance_threshold
            return by_size(subtrees(result.tree, made))
        if self.max_cluster_size is not None:
            return result.cut(max_size=self.max_cluster_size)
        return result.cut(self.n_clusters)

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
