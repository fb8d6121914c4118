"""Slow, plain answers to test against, and seeded graphs to ask them about."""

import itertools
from dataclasses import replace
from functools import cache

import numba
import numpy as np

from milp.core.instance import Instance
from milp.core.tree import parents_of
from milp.io.required import with_required

WEIGHT_KINDS = ("unweighted", "integer", "decimal", "real", "negative")
VERTEX_WEIGHT_KINDS = ("unit", "few", "integer", "decimal")


def instance_of(matrix, vertex_weights=None, required=()):
    """`required` is a list of nested or disjoint sets of vertices."""
    matrix = np.asarray(matrix, float)
    tails, heads = np.nonzero(np.triu(matrix, 1))
    instance = Instance(tuple(map(str, range(len(matrix)))), tails, heads, matrix[tails, heads])
    if vertex_weights is not None:
        instance = replace(instance, vertex_weights=np.asarray(vertex_weights, float))
    return with_required(instance, newick_of(required)) if required else instance


def newick_of(clusters):
    waiting = {frozenset([v]): str(v) for cluster in clusters for v in cluster}
    for cluster in sorted(map(frozenset, clusters), key=len):
        inside = [waiting.pop(part) for part in list(waiting) if part <= cluster]
        waiting[cluster] = f"({','.join(inside)})"
    return f"({','.join(waiting.values())});"


def random_vertex_weights(seed, n, kind):
    """With few values, twins and equal sets are common."""
    rng = np.random.default_rng([seed, 1])
    return {
        "unit": np.ones(n),
        "few": rng.choice([1.0, 1.0, 2.0], n),
        "integer": rng.integers(1, 30, n).astype(float),
        "decimal": rng.integers(1, 500, n) / 100,
        "skewed": np.rint(10 ** rng.uniform(0, 7, n)),
        "real": rng.random(n),
    }[kind]


def random_clusters(seed, n):
    """Nested or disjoint sets, as a tree with some nodes of many children has them."""
    rng = np.random.default_rng([seed, 2])
    roots, clusters = [{v} for v in range(n)], []
    while len(roots) > 2 and (not clusters or rng.random() < 0.7):
        count = rng.integers(2, min(len(roots), 7))
        clusters.append(set().union(*(roots.pop(rng.integers(len(roots))) for _ in range(count))))
        roots.append(clusters[-1])
    return clusters


def random_matrix(seed, n, kind="unweighted", density=None):
    """A symmetric matrix. Low densities, which are drawn too, give disconnected graphs."""
    rng = np.random.default_rng(seed)
    density = rng.choice([0.15, 0.3, 0.5, 0.8, 1.0]) if density is None else density
    weights = {
        "unweighted": np.ones((n, n)),
        "integer": rng.integers(1, 10, (n, n)).astype(float),
        "decimal": rng.integers(1, 3000, (n, n)) / 1000,
        "real": rng.random((n, n)),
        "negative": rng.integers(-5, 6, (n, n)).astype(float),
    }[kind]
    upper = np.triu(weights * (rng.random((n, n)) < density), 1)
    return upper + upper.T


@numba.njit(cache=True)
def _least_cost(matrix, vertex_weights, required):
    n = len(matrix)
    inside = np.zeros(1 << n)
    best = np.zeros(1 << n)
    for subset in range(1, 1 << n):
        members = [v for v in range(n) if subset >> v & 1]
        rest = subset & (subset - 1)
        inside[subset] = inside[rest]
        for v in members[1:]:
            inside[subset] += matrix[members[0], v]
        if rest:
            best[subset] = np.inf
        total = 0.0
        for v in members:
            total += vertex_weights[v]
        part = rest
        # A set that crosses a required cluster cannot be in the tree.
        for cluster in required:
            shared = subset & cluster
            if shared != 0 and shared != subset and shared != cluster:
                part = 0
        while part:
            other = subset ^ part
            cut = inside[subset] - inside[part] - inside[other]
            best[subset] = min(best[subset], total * cut + best[part] + best[other])
            part = (part - 1) & rest
    return best[-1]


def optimum(matrix, maximize=False, vertex_weights=None, required=()):
    """The plain subset recurrence."""
    sign = -1.0 if maximize else 1.0
    pi = np.ones(len(matrix)) if vertex_weights is None else np.array(vertex_weights, float)
    masks = np.array([sum(1 << v for v in cluster) for cluster in required], np.int64)
    return sign * _least_cost(sign * np.asarray(matrix, float), pi, masks)


def all_trees(n):
    """The parent array of every binary tree on n leaves."""

    def shapes(leaves):
        if len(leaves) == 1:
            yield leaves[0]
        for size in range(1, len(leaves)):
            for right in itertools.combinations(leaves[1:], size):
                left = tuple(v for v in leaves if v not in right)
                yield from itertools.product(shapes(left), shapes(right))

    def number(shape, merges):
        if isinstance(shape, int):
            return shape
        merges.append([number(side, merges) for side in shape])
        return n + len(merges) - 1

    for shape in shapes(tuple(range(n))):
        merges = []
        number(shape, merges)
        yield parents_of(np.array(merges, np.int64).reshape(-1, 2))


def clusters_of(parent, n):
    """The set of leaves under each node."""
    clusters = [{node} if node < n else set() for node in range(len(parent))]
    for node, above in enumerate(parent[:-1]):
        clusters[above] |= clusters[node]
    return clusters


def plain_cost(matrix, parent, vertex_weights=None):
    n = len(matrix)
    pi = [1] * n if vertex_weights is None else vertex_weights
    clusters = [(sum(pi[v] for v in cluster), cluster) for cluster in clusters_of(parent, n)]
    return sum(
        matrix[u][v] * min(weight for weight, cluster in clusters if {u, v} <= cluster)
        for u, v in itertools.combinations(range(n), 2)
    )


@cache
def points_of_all_trees(n):
    """z[a, b, k, tree] is 1 if k lies under the ancestor of a and b."""
    parents = np.array(list(all_trees(n))).T
    trees = np.arange(parents.shape[1])
    below = np.zeros((2 * n - 1, n, len(trees)), bool)
    below[np.arange(n), np.arange(n)] = True
    for node, above in enumerate(parents[:-1]):
        below[above, :, trees] |= below[node].T
    z = np.ones((n, n, n, len(trees)), np.int8)
    for cluster in below[n:]:
        z[(cluster[:, None] & cluster)[:, :, None] & ~cluster] = 0
    return z
