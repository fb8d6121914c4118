"""Good trees for blocks: alike blocks move as one group, and each group is woven in optimally."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from milp.blocks.pair_bound import Alike
from milp.blocks.pairs import merged_tree, pair_work
from milp.blocks.pieces import Pieces, no_pieces
from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder

# One group for each kind gives the factorized tree. More let copies of a block part ways.
GROUPS_PER_KIND = (1, 2, 3, 4, 8)
MAX_GROUPS = 32
MAX_START_WORK = 10**8


class _Woven(NamedTuple):
    """Clusters with their allowed splits. `holds[cluster, group]` is the group's piece in it."""

    pieces: Pieces
    holds: Ints


def woven_trees(n: int, kinds: list[list[Alike]], give_up: Callable[[], bool]) -> Iterator[Ints]:
    """Parent arrays of trees of high gain, the cheap and likely ones first."""
    previous = 0
    for parts in GROUPS_PER_KIND:
        groups = [group for kind in kinds for group in _divided(kind, parts)]
        if len(groups) == previous or (previous and len(groups) > MAX_GROUPS):
            return
        previous = len(groups)
        for tree, children in _weave(groups):
            if give_up():
                return
            if children is not None:
                yield _spelled_out(n, groups, tree, children)


def _divided(kind: list[Alike], parts: int) -> list[list[Alike]]:
    """Deal the blocks out in turn."""
    groups: list[list[Alike]] = [[] for _ in range(parts)]
    dealt = 0
    for block, members in kind:
        for turn in range(min(parts, len(members))):
            groups[(dealt + turn) % parts].append(Alike(block, members[turn::parts]))
        dealt += len(members)
    return [group for group in groups if group]


def _weave(groups: list[list[Alike]]) -> Iterator[tuple[_Woven, Ints | None]]:
    """Weave the groups in, heaviest first, then take each out and in again while that gains.

    Yields after every move, and with each node's children when the tree is worth offering.
    """
    strands = [_strand(group, index, len(groups)) for index, group in enumerate(groups)]
    order = sorted(range(len(groups)), key=lambda index: -strands[index].pieces.weight[-1])
    tree = strands[order[0]]
    if len(groups) == 1 or pair_work(tree.pieces, strands[order[1]].pieces) > MAX_START_WORK:
        tree, children = _merged(_Woven(no_pieces(), tree.holds[:1]), tree)
    for index in order[1:]:
        tree, children = _merged(tree, strands[index])
        yield tree, None
    best = -np.inf
    while (earned := _earned(tree.pieces, children)) > best:
        best = earned
        yield tree, children
        for index in order if len(groups) > 2 else []:
            tree, children = _merged(
                _without(tree, children, strands[index], index), strands[index]
            )
            yield tree, None


def _strand(group: list[Alike], index: int, groups: int) -> _Woven:
    """The group as one block whose vertices each stand for all their copies."""
    pieces, count = group[0].block.pieces, sum(len(alike.members) for alike in group)
    holds = np.zeros((len(pieces.size), groups), np.int16)
    holds[:, index] = np.arange(len(pieces.size))
    scaled = {name: count * getattr(pieces, name) for name in ("size", "weight", "cut")}
    return _Woven(pieces._replace(**scaled), holds)


def _merged(first: _Woven, second: _Woven) -> tuple[_Woven, Ints]:
    nodes = merged_tree(first.pieces, second.pieces)
    s, t, children = nodes[:, 0], nodes[:, 1], nodes[:, 2:]
    size = first.pieces.size[s] + second.pieces.size[t]
    weight = first.pieces.weight[s] + second.pieces.weight[t]
    return _Woven(_fixed(size, weight, children), first.holds[s] + second.holds[t]), children


def _without(tree: _Woven, children: Ints, strand: _Woven, index: int) -> _Woven:
    held, holds = tree.holds[:, index], tree.holds.copy()
    holds[:, index] = 0
    size = tree.pieces.size - strand.pieces.size[held]
    return _Woven(_fixed(size, tree.pieces.weight - strand.pieces.weight[held], children), holds)


def _fixed(size: Ints, weight: Ints, children: Ints) -> Pieces:
    """A tree's nodes as pieces: each stays whole, or splits into its children.

    Mirror images are left out, as the recurrence ignores those of its first argument.
    """
    node = np.arange(len(size))
    left = np.column_stack([node, children.max(1)])
    right = np.column_stack([0 * node, children.min(1)])
    allowed = np.column_stack([node >= 0, children[:, 0] > 0])
    return Pieces.from_splits(size, weight, np.nonzero(allowed)[0], left[allowed], right[allowed])


def _earned(pieces: Pieces, children: Ints) -> int:
    return int(pieces.size @ (pieces.weight - pieces.weight[children].sum(1)))


def _spelled_out(n: int, groups: list[list[Alike]], tree: _Woven, children: Ints) -> Ints:
    """The tree on the vertices themselves. A leaf stands for one vertex of each of some blocks."""
    sides = children.tolist()
    vertices: list[list[int]] = [[] for _ in sides]
    for group, held in zip(groups, tree.holds.T.tolist(), strict=True):
        for block, members in group:
            pending = [(len(sides) - 1, len(block.piece_of) - 1)]
            for node, subset in pending:
                left, right = sides[node]
                if not left:
                    vertices[node] += members[:, subset.bit_length() - 1].tolist()
                elif held[left] and held[right]:
                    part = block.part(subset, held[left], held[right])
                    pending += [(left, part), (right, subset ^ part)]
                else:
                    pending.append((left if held[left] else right, subset))
    builder, built = TreeBuilder(n), [-1]
    for (left, right), leaves in zip(sides[1:], vertices[1:], strict=True):
        built.append(builder.join(leaves or [built[left], built[right]]))
    return builder.parents()
