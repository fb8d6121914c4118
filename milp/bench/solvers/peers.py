"""Other libraries' heuristics. They give a tree, and no bound."""

import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from milp.bench.runs import Answer, Job
from milp.core.arrays import Floats
from milp.core.errors import InputError
from milp.core.extras import require
from milp.io import load_tree

# SciPy keeps two copies of the distances between all pairs: 3 GB at this order.
MAX_LINKAGE_ORDER = 20_000


def _linkage(job: Job, method: str) -> Floats:
    from scipy.cluster.hierarchy import linkage

    graph, n = job.instance, job.instance.n
    _check_order(n)
    distances = np.zeros(n * (n - 1) // 2)
    pairs = graph.tails * (2 * n - graph.tails - 3) // 2 + graph.heads - 1
    distances[pairs] = graph.weights if job.setting.sense == "maximize" else -graph.weights
    distances -= distances.min()
    return linkage(distances, method)


def _ward(job: Job) -> Floats:
    from scipy.cluster.hierarchy import ward

    if job.instance.points is None:
        raise InputError("it needs a table of features: see --features")
    _check_order(job.instance.n)
    return ward(job.instance.points)


def _check_order(n: int) -> None:
    if n > MAX_LINKAGE_ORDER:
        raise InputError(f"it takes at most {MAX_LINKAGE_ORDER:,} vertices")


def _network(job: Job, algorithm: str, **options: Any) -> Floats:
    from scipy import sparse
    from sknetwork import hierarchy

    graph = job.instance
    if job.setting.sense == "maximize" or not graph.m or graph.weights.min() < 0:
        raise InputError("it only minimizes, on positive weights")
    upper = sparse.csr_matrix((graph.weights, (graph.tails, graph.heads)), (graph.n, graph.n))
    return getattr(hierarchy, algorithm)(**options).fit(upper + upper.T).dendrogram_


# Paris's reordering can put a merge before its parts when heights tie.
_NETWORK_PEERS = {
    "paris": partial(_network, algorithm="Paris", weights="degree", reorder=False),
    "paris-uniform": partial(_network, algorithm="Paris", weights="uniform", reorder=False),
    "louvain": partial(_network, algorithm="LouvainHierarchy"),
}
PEERS: dict[str, Callable[[Job], Floats]] = {
    **_NETWORK_PEERS,
    **{way: partial(_linkage, method=way) for way in ("average", "weighted", "complete", "single")},
    "ward": _ward,
}


def prepare(keywords: dict[str, Any]) -> None:
    if keywords["peer"] in _NETWORK_PEERS:
        require("sknetwork.hierarchy", extra="peers")
    else:
        import_module("scipy.cluster.hierarchy")


def answer(job: Job) -> Answer:
    if job.instance.n < 2:
        raise InputError("it needs two vertices")
    if job.instance.required is not None:
        raise InputError("it cannot keep required clusters")
    started = time.monotonic()
    linkage = PEERS[job.keywords["peer"]](job)
    seconds = time.monotonic() - started
    return Answer("answered", seconds=seconds, newick=load_tree(linkage, job.instance).newick)
