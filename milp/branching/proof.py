"""The search's records as a proof, trimmed to what the final bound needs.

docs/certificates.md specifies the arrays.
"""

from collections import defaultdict

import numpy as np

from milp.branching.memo import Cluster, Part, Split
from milp.branching.splits import cut_limits
from milp.core.arrays import Ints
from milp.lp.dual import Dual
from milp.lp.rows import blank_rows


def proof_of(components: list[Part], bounds: list[int]) -> dict[str, Ints]:
    """A proof of each bound for its component, whose positions are vertices of the whole graph."""
    needs: dict[int, dict[Cluster, int]] = defaultdict(dict)

    def require(parts: list[Part], bounds: list[int]) -> list[Part]:
        used = [(part, bound) for part, bound in zip(parts, bounds, strict=True) if bound > 0]
        for (cluster, positions), bound in used:
            of_size = needs[len(positions)]
            of_size[cluster] = max(of_size.get(cluster, 0), bound)
        return [part for part, _ in used]

    top = require(components, bounds)
    lemmas = []
    # Only larger sets ask anything of a set, so its need is final when its size comes up.
    for size in range(max(needs, default=0), 1, -1):
        for cluster, need in needs[size].items():
            dual, splits = _grounds(cluster, need)
            parts = [p for s in splits for p in require(list(s.parts), _shares(s, need))]
            lemmas.append((cluster, need, dual, parts))
    return _arrays(lemmas[::-1], top)


def _grounds(cluster: Cluster, need: int) -> tuple[Dual | None, list[Split]]:
    """The dual and the splits that prove the need, or neither if the table does."""
    if cluster.dual and cluster.dual.bound >= need:
        return cluster.dual, []
    if cluster.table and cluster.table.bound >= need:
        return None, []
    assert cluster.point
    n = len(cluster.vertices)
    limits = cut_limits(n, need)
    return cluster.point.lemma, [
        split
        for split in cluster.splits
        if split.floor < need
        and split.price < need
        and split.cut < limits[min(split.side.count(0), split.side.count(1))]
    ]


def _shares(split: Split, need: int) -> list[int]:
    """The smaller side gives all it has, since the larger one's bound is the dearer to prove."""
    small = min(split.parts[0].cluster.bound, need - split.price)
    return [small, need - split.price - small]


def _arrays(
    lemmas: list[tuple[Cluster, int, Dual | None, list[Part]]], top: list[Part]
) -> dict[str, Ints]:
    number = {cluster: index for index, (cluster, *_) in enumerate(lemmas)}
    uses = [part for *_, parts in lemmas for part in parts] + top
    none = Dual(blank_rows(), 1, 0)
    duals = [(dual or none).arrays() for _, _, dual, _ in lemmas]
    tables = [None if dual else cluster.table for cluster, _, dual, _ in lemmas]
    return {
        "size": np.array([len(cluster.vertices) for cluster, *_ in lemmas], np.int64),
        "vertices": _joined([cluster.vertices for cluster, *_ in lemmas]),
        "bound": np.array([need for _, need, _, _ in lemmas], np.int64),
        "exact_size": np.array([table.exact_size if table else 0 for table in tables], np.int64),
        "subsets": np.array([len(table.masks) if table else 0 for table in tables], np.int64),
        "subset_mask": _joined([table.masks for table in tables if table]),
        "subset_bound": _joined([table.bounds for table in tables if table]),
        **{name: _joined([dual[name] for dual in duals]) for name in none.arrays()},
        "uses": np.array([len(parts) for *_, parts in lemmas] + [len(top)], np.int64),
        "use_lemma": np.array([number[part.cluster] for part in uses], np.int64),
        "use_positions": _joined([part.positions for part in uses]),
    }


def _joined(pieces: list[Ints]) -> Ints:
    return np.concatenate(pieces) if pieces else np.empty(0, np.int64)
