"""The rule `spectral`: smooth the weights by a Laplacian, then let each triple do its best.

docs/certificate-semidefinite.md proves it.
"""

import numpy as np

from milp.check.common import Arrays, Graph, Ints, require, within

MAX_VERTICES = 4096
# A strip of this many weights of this many bits adds up within 32 bits.
STRIP, WEIGHT_BITS = 64, 24


def lower_bound(graph: Graph, proof: Arrays) -> int:
    graph.require_unit_weights()
    n = graph.n
    require(2 <= n <= MAX_VERTICES, "the graph's size is out of the rule's range")
    exponent = int(within(proof.read("exponent", 1), -60, 61, "the exponent")[0])
    require(
        int(np.abs(graph.weights).max(initial=0)) * 2.0**exponent <= 2**52, "a weight is too large"
    )
    factor = proof.read("factor", at_most=n * (n - 1))
    require(len(factor) % (n - 1) == 0, "factor has the wrong length")
    factor = within(factor, -(2**26), 2**26, "a factor").reshape(n - 1, len(factor) // (n - 1))
    # The last row makes each column add up to 0.
    whole = np.vstack([factor, -factor.sum(0)]).astype(float)
    # By Cauchy and Schwarz no partial sum of the product is larger, so the floats are exact.
    require(np.square(whole).sum(1) <= 2**52, "a factor is out of range")
    smoothed = (whole @ whole.T).astype(np.int64)
    scaled = graph.weights << exponent if exponent >= 0 else graph.weights >> -exponent
    smoothed[graph.tails, graph.heads] += scaled
    smoothed = np.triu(smoothed, 1)
    dropped = max(0, int(np.abs(smoothed).max()).bit_length() - WEIGHT_BITS)
    total = _triple_bound((smoothed >> dropped).astype(np.int32)) << dropped
    return -(-total >> exponent) if exponent >= 0 else total << -exponent


def _triple_bound(upper: Ints) -> int:
    """n × Σ weight, less the heaviest weight in each triple a < b < c."""
    n, spared = len(upper), 0
    for first in range(0, n, STRIP):
        for b in range(first + 1, n - 1):
            from_a = upper[first : min(b, first + STRIP)]
            heaviest = np.maximum(from_a[:, b + 1 :], upper[b, b + 1 :])
            np.maximum(heaviest, from_a[:, b, None], out=heaviest)
            spared += int(heaviest.sum(0, dtype=np.int32).sum(dtype=np.int64))
    return n * int(upper.sum(dtype=np.int64)) - spared
