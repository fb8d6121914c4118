"""The verdicts on many graphs, counted by order and by what settled them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import networkx as nx

from milp.core.errors import InputError
from milp.core.instance import Instance, Sense
from milp.results.result import FORMAT_VERSION
from milp.theory.behaviour import Verdict, behaviour

# Graphs to a task: enough to dwarf the cost of sending it to another machine.
CHUNK = 100
# Every graph of this order is within reach of the tests, so none can end a long census early.
MAX_ORDER = 10
_TEST_ORDER = ("bipartite", "co-bipartite", "pair", "triple", "square")

MapFunction = Callable[..., Iterable[Any]]


class Entry(NamedTuple):
    graph6: str
    n: int
    verdict: Verdict
    test: str | None
    copies: int | None

    @property
    def outcome(self) -> str:
        if self.verdict == "refuted":
            return f"refuted at {self.copies}"
        return self.test or "unknown"


@dataclass(frozen=True)
class Census:
    sense: Sense
    entries: tuple[Entry, ...]

    def table(self) -> list[dict[str, int]]:
        """A row for each order: how many graphs each test proved, and how the others ended."""
        counts = Counter((entry.n, entry.outcome) for entry in self.entries)
        outcomes = dict.fromkeys(entry.outcome for entry in sorted(self.entries, key=_column))
        return [
            {"vertices": n, "graphs": total}
            | {outcome: counts[n, outcome] for outcome in [*outcomes, "unknown"]}
            for n, total in sorted(Counter(entry.n for entry in self.entries).items())
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "sense": self.sense,
            "table": self.table(),
            "graphs": [entry._asdict() for entry in self.entries],
        }


def take_census(
    graphs: Sequence[Instance], sense: Sense, map_function: MapFunction = map
) -> Census:
    """`map_function` is `map`, or its like from a pool or a cluster."""
    for number, graph in enumerate(graphs, 1):
        if graph.n > MAX_ORDER:
            raise InputError(
                f"graph {number} is too large for the census: it has {graph.n:,} vertices, "
                f"and the limit is {MAX_ORDER}"
            )
    chunks = [graphs[first : first + CHUNK] for first in range(0, len(graphs), CHUNK)]
    answers = map_function(partial(_entries, sense=sense), chunks)
    return Census(sense, tuple(entry for entries in answers for entry in entries))


def _entries(graphs: Sequence[Instance], sense: Sense) -> list[Entry]:
    entries = []
    for graph in graphs:
        found = behaviour(graph, sense)
        plain = nx.empty_graph(graph.n)
        plain.add_edges_from(zip(graph.tails.tolist(), graph.heads.tolist(), strict=True))
        code = nx.to_graph6_bytes(plain, header=False).decode().strip()
        entries.append(Entry(code, graph.n, found.verdict, found.test, found.copies))
    return entries


def _column(entry: Entry) -> tuple[str, int]:
    """Proved, refuted and unknown are in the order of the alphabet."""
    rank = _TEST_ORDER.index(entry.test) if entry.test in _TEST_ORDER else len(_TEST_ORDER)
    return entry.verdict, entry.copies or rank
