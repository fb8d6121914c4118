"""Aho's BUILD: the tree in which given pairs join before given vertices, or why there is none.

Within a set, a pair must stay together if it joins before some vertex of the set. The set splits
into the parts that those pairs connect. A set that stays in one piece admits no tree.
Sets of vertices are bit masks.
"""

import random
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from milp.core.arrays import Ints
from milp.core.builder import TreeBuilder

# Conflicts are sought this many times. Each try costs a pass over the vertices.
TRIES = 24


class Join(NamedTuple):
    """The two `ends` of an edge join before any vertex of `before` does."""

    edge: int
    ends: int
    before: int


def tree(n: int, joins: list[Join]) -> Ints:
    """A parent array. A set that cannot be split loses its first vertex instead."""
    builder = TreeBuilder(n)

    def node(joins: list[Join], members: int) -> int:
        if members.bit_count() == 1:
            return members.bit_length() - 1
        joins = _binding(members, joins)
        parts = _parts(members, joins)[0]
        if len(parts) == 1:
            first = members & -members
            parts = [first, members - first]
        return builder.join(list(map(partial(node, joins), parts)))

    node(joins, (1 << n) - 1)
    return builder.parents()


def conflicts(n: int, joins: list[Join]) -> list[tuple[tuple[int, int], ...]]:
    """Small lists of (edge, vertex that it joins before) of which no tree meets all."""
    stuck = list(_stuck_sets((1 << n) - 1, joins))
    rng, found = random.Random(sum(join.before for join in joins)), set()
    for attempt in range(TRIES if stuck else 0):
        members, binding = _shrunk(*stuck[attempt % len(stuck)], rng)
        spanning = _parts(members, rng.sample(binding, len(binding)))[1]
        terms = ((join.edge, rng.choice(_vertices(join.before & members))) for join in spanning)
        found.add(tuple(sorted(terms)))
    return sorted(found)


def _stuck_sets(members: int, joins: list[Join]) -> Iterator[tuple[int, list[Join]]]:
    """The sets that BUILD cannot split, each with the joins that bind it."""
    joins = _binding(members, joins)
    parts = _parts(members, joins)[0]
    for part in parts:
        if part.bit_count() > 2:
            yield from [(members, joins)] if len(parts) == 1 else _stuck_sets(part, joins)


def _shrunk(members: int, joins: list[Join], rng: random.Random) -> tuple[int, list[Join]]:
    """A smaller set that cannot be split either, since shorter rows are stronger."""
    for vertex in rng.sample(_vertices(members), members.bit_count()):
        if members >> vertex & 1:
            members, joins = next(_stuck_sets(members - (1 << vertex), joins), (members, joins))
    return members, joins


def _binding(members: int, joins: list[Join]) -> list[Join]:
    return [join for join in joins if join.ends & members == join.ends and join.before & members]


def _parts(members: int, joins: list[Join]) -> tuple[list[int], list[Join]]:
    """The parts that the joins connect, and the joins of a forest that spans them."""
    part_of = {vertex: 1 << vertex for vertex in _vertices(members)}
    spanning = []
    for join in joins:
        one, other = (part_of[end] for end in _vertices(join.ends))
        if one != other:
            part_of.update(dict.fromkeys(_vertices(one | other), one | other))
            spanning.append(join)
    return list(dict.fromkeys(part_of.values())), spanning


def _vertices(mask: int) -> list[int]:
    vertices = []
    while mask:
        vertices.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return vertices
