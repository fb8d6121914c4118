"""The search's records as a proof, trimmed to what the final bound needs.

Each set gets one lemma, for the most that any larger set asks of it. docs/certificates.md specifies
the arrays.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from milp.branching.bounding import Lemma
from milp.branching.memo import Memo
from milp.branching.records import Part, Record, Split
from milp.branching.rules import Density
from milp.core.arrays import Ints

# Every lemma has an entry in these arrays. This is it, unless its method gives another.
DEFAULTS = {
    "exact_size": 0,
    "subsets": 0,
    "scale": 1,
    "rows": 0,
    "by_twins": 0,
    "rank": 0,
    "triplet_rows": 0,
}
# Every proof has these arrays, if only empty.
REQUIRED = (
    *("size", "vertices", "bound", "subset_mask", "subset_bound", "use_lemma", "use_positions"),
    *("row_kind", "row_terms", "row_multiplier"),
    *("term_from", "term_to", "term_witness", "term_mark"),
)


class Claim(NamedTuple):
    """The set costs at least `bound`, by the lemma and the claims on these parts."""

    record: Record
    bound: int
    lemma: Lemma
    uses: list[Part]


def proof_of(memo: Memo, components: list[Part], bounds: list[int]) -> dict[str, Ints]:
    """A proof of each bound for its component, whose positions are vertices of the whole graph."""
    asked: dict[int, dict[Record, int]] = defaultdict(dict)

    def ask(parts: list[Part], bounds: list[int]) -> list[Part]:
        used = [(part, bound) for part, bound in zip(parts, bounds, strict=True) if bound > 0]
        for (record, _), bound in used:
            asked[record.size][record] = max(asked[record.size].get(record, 0), bound)
        return [part for part, _ in used]

    top = ask(components, bounds)
    claims = []
    # Only larger sets ask anything of a set, so its claim is final when its size comes up.
    for size in range(max(asked, default=0), 1, -1):
        for record, bound in asked[size].items():
            lemma, splits = _grounds(memo, record, bound)
            uses = []
            for split in splits:
                uses += ask(list(memo.parts_of(record, split)), _shares(split, bound))
            claims.append(Claim(record, bound, lemma, uses))
    return _arrays(claims[::-1], top)


def _grounds(memo: Memo, record: Record, bound: int) -> tuple[Lemma, list[Split]]:
    """The lemma that proves the bound, and the splits that it leaves open."""
    for lemma in record.grounds.lemmas.values():
        if lemma.bound >= bound:
            return lemma, []
    branching = record.grounds.branching
    assert branching
    weights = memo.graph_of(record.vertices).vertex_weights
    density = Density(weights, bound)

    def is_sparse(split: Split) -> bool:
        side_weight = int(weights @ np.frombuffer(split.side, np.int8))
        return split.price // density.weight < density.cut_limit(side_weight)

    cheap = (split for split in branching.splits if max(split.floor, split.price) < bound)
    return branching.point.lemma, list(filter(is_sparse, cheap))


def _shares(split: Split, bound: int) -> list[int]:
    """The smaller side gives all it has, since the larger one's bound is the dearer to prove."""
    small = min(split.parts[0].record.bounds.lower, bound - split.price)
    return [small, bound - split.price - small]


def _arrays(claims: list[Claim], top: list[Part]) -> dict[str, Ints]:
    number = {claim.record: index for index, claim in enumerate(claims)}
    defaults = {name: np.array([value]) for name, value in DEFAULTS.items()}
    pieces: dict[str, list[Ints]] = {name: [] for name in (*DEFAULTS, *REQUIRED)}
    for record, bound, lemma, _ in claims:
        own = {"size": [record.size], "vertices": record.vertices, "bound": [bound]}
        for name, values in (own | defaults | lemma.arrays()).items():
            pieces.setdefault(name, []).append(np.asarray(values))
    users = [*(claim.uses for claim in claims), top]
    pieces["uses"] = [np.array([len(uses) for uses in users])]
    uses = [part for uses in users for part in uses]
    pieces["use_lemma"] = [np.array([number[part.record] for part in uses], np.int64)]
    pieces["use_positions"] = [part.positions for part in uses]
    # Taking the pieces out as they are joined keeps only one array in memory twice.
    return {name: np.concatenate(pieces.pop(name) or [np.empty(0, int)]) for name in list(pieces)}
