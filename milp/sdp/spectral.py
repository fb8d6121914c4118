"""The spectral bound, for dense graphs of up to some thousands of vertices.

If the columns of F add up to 0, then F Fᵀ is the Laplacian of some weights, and no cut is negative
under those. Taking them off the graph therefore raises no tree's cost. F is chosen to clip the
Laplacian's eigenvalues from above, which leaves the graph's coarse structure and smooths the rest.
On what is left, the best that each triple can do is close to what a tree can.
"""

from functools import partial

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.problem import Problem
from milp.runtime.compiler import kernel
from milp.runtime.run import Run
from milp.runtime.threads import ALONE, Workers
from milp.sdp.blas import blas_threads

MIN_VERTICES, MAX_VERTICES = 4, 4096
# Scaled weighted degrees have this many bits, so floats hold F Fᵀ exactly.
DEGREE_BITS = 48
# The smoothed weights are rounded down to this many bits, as the checker does.
WEIGHT_BITS = 24
# The level of the clip is chosen by the bound that it gives on this many vertices.
SAMPLE = 300
SECONDS_PER_CUBE = 3e-10


def expected_seconds(problem: Problem) -> float:
    """Roughly, on one core. It is infinite for a problem that the bound does not take."""
    takes = MIN_VERTICES <= problem.n <= MAX_VERTICES and problem.m
    if not takes or problem.has_vertex_weights:
        return np.inf
    return SECONDS_PER_CUBE * problem.n**3


def raise_spectral_bound(run: Run, threads: int = 1) -> None:
    """One step that cannot be cut short, so it is passed over unless the time left allows it."""
    problem = run.problem
    if run.over or expected_seconds(problem) >= run.seconds_left:
        return
    matrix = problem.matrix()
    shifted_degree = int(np.abs(matrix).sum(1).max()) - problem.n * int(matrix.min())
    exponent = DEGREE_BITS - shifted_degree.bit_length()
    scaled = matrix << exponent if exponent >= 0 else matrix >> -exponent
    with blas_threads(threads):
        factor = _clipping_factor(scaled)
        whole = np.vstack([factor, -factor.sum(0)]).astype(float)
        smoothed = scaled + (whole @ whole.T).astype(np.int64)
    total = _triple_bound(smoothed, Workers(threads))
    bound = -(-total >> exponent) if exponent >= 0 else total << -exponent
    arrays = {"exponent": np.array([exponent]), "factor": factor.ravel()}
    run.raise_bound(problem.offset + bound, lambda: ("spectral", arrays))


def _clipping_factor(matrix: Ints) -> Ints:
    """All rows but the last of F. The eigenvalues are those of the normalized Laplacian."""
    n = len(matrix)
    weights = matrix.astype(np.float32)
    # A complete graph costs the same for every tree, so the least weight may as well be 0.
    weights -= weights[~np.eye(n, dtype=bool)].min()
    np.fill_diagonal(weights, 0)
    degree = weights.sum(1)
    root = np.sqrt(np.maximum(degree, 1))
    values, vectors = np.linalg.eigh((np.diag(degree) - weights) / root / root[:, None])
    vectors *= root[:, None]
    sample = np.random.default_rng(0).permutation(n)[:SAMPLE]
    on_sample = partial(_clipped_bound, weights[np.ix_(sample, sample)], values, vectors[sample])
    level = max(values[np.unique(np.geomspace(1, n - 1, 24).astype(int))], key=on_sample)
    above = values > level + 1e-6
    factor = vectors[:, above].astype(float) * np.sqrt(values[above] - level)
    return np.rint(factor - factor.mean(0))[:-1].astype(np.int32)


def _clipped_bound(weights: Floats, values: Floats, vectors: Floats, level: float) -> int:
    smoothed = (weights + vectors * np.maximum(values - level, 0) @ vectors.T).astype(np.int64)
    return _triple_bound(smoothed, ALONE)


def _triple_bound(matrix: Ints, workers: Workers) -> int:
    """An edge pays for every vertex, except that one pair of each triple is spared the third."""
    np.fill_diagonal(matrix, 0)
    dropped = max(0, int(np.abs(matrix).max()).bit_length() - WEIGHT_BITS)
    rounded = (matrix >> dropped).astype(np.int32)
    spared = sum(workers.map(partial(_heaviest_pairs, rounded)))
    return len(matrix) * (int(rounded.sum(dtype=np.int64)) // 2) - spared << dropped


@kernel
def _heaviest_pairs(matrix: Ints, worker: int, workers: int) -> int:
    """The sum of the heaviest weights of the triples a < b < c, for one worker's share of b."""
    total = 0
    for b in range(worker, len(matrix), workers):
        from_b = matrix[b, b + 1 :]
        for a in range(b):
            ab, from_a = matrix[a, b], matrix[a, b + 1 :]
            for c in range(len(from_b)):
                total += max(ab, max(from_a[c], from_b[c]))
    return total
