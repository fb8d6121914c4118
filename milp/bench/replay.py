"""A search's predicted speed on a cluster: record its task graph on one thread, and replay it.

    python -m milp.bench.replay GRAPH SECONDS

A set's splits are independent, and so are the shares of a listing. All else is taken in order: the
steps of one split, the visits to one set, and the passes.
"""

import heapq
import sys
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from milp.branching.choice import Choice
from milp.branching.descent import Descent
from milp.branching.dispatch import Local, Steps, Task
from milp.branching.records import Record
from milp.branching.search import Search
from milp.core.options import Options
from milp.core.problem import integer_problem
from milp.graphs.components import Components
from milp.io import load
from milp.local_search.anneal import improve_once, quick_tree
from milp.runtime.cluster_pool import ClusterPool
from milp.runtime.run import Run
from milp.subsets.table import MAX_SIZE, QUICK_SIZE

WORKERS = (1, 2, 16, 256)
# A long listing is recorded in this many shares.
SHARES = 16
# What sending one subproblem takes of the process that sends it, and how long it is on its way.
HANDOVER_SECONDS, TRAVEL_SECONDS = 0.001, 0.01


class Node(NamedTuple):
    """It takes `here` seconds of the searching process, and then `away` seconds of a worker."""

    after: tuple[int, ...]
    here: float = 0.0
    away: float = 0.0


@dataclass
class TaskGraph:
    """`latest` has the node that ends the latest visit to each set."""

    nodes: list[Node] = field(default_factory=lambda: [Node(())])
    latest: dict[bytes, int] = field(default_factory=dict)
    clock: float = field(default_factory=time.thread_time)

    def add(self, node: Node) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def join(self, *nodes: int) -> int:
        return nodes[0] if len(set(nodes)) == 1 else self.add(Node(tuple(set(nodes))))

    def lap(self) -> float:
        before, self.clock = self.clock, time.thread_time()
        return self.clock - before


class _RecordingDescent(Descent):
    """The next task waits for the node `_at`. `_forks` has each branch's start and ends."""

    def __init__(self, graph: TaskGraph, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._graph, self._at = graph, 0
        self._forks: list[list[int]] = []

    def raise_bound(self, record: Record, *arguments: Any, **keywords: Any) -> Steps[bool]:
        self._at = self._graph.join(self._at, self._graph.latest.get(record.key, self._at))
        before = self._at
        finished = yield from super().raise_bound(record, *arguments, **keywords)
        if self._at != before:
            self._graph.latest[record.key] = self._at
        return finished

    def _solve(self, record: Record, *tasks: Task) -> Steps[list[Any]]:
        graph, results, ends = self._graph, [], []
        for task in tasks:
            walking = graph.lap()
            results += yield from super()._solve(record, task)
            solving = graph.lap()
            if isinstance(task, Local) or task.expected_work < ClusterPool.overhead:
                ends.append(graph.add(Node((self._at,), walking + solving)))
            else:
                ends.append(graph.add(Node((self._at,), walking, solving)))
        self._at = graph.join(*ends)
        return results

    def _branch(self, *arguments: Any, **keywords: Any) -> Steps[bool]:
        self._forks.append([self._at])
        unblocked = yield from super()._branch(*arguments, **keywords)
        self._at = self._graph.join(*self._forks.pop())
        return unblocked

    def _raise_split(self, *arguments: Any, **keywords: Any) -> Steps[bool]:
        self._at = self._forks[-1][0]
        unblocked = yield from super()._raise_split(*arguments, **keywords)
        self._forks[-1].append(self._at)
        return unblocked


def recorded(run: Run, choice: Choice) -> list[Node]:
    """The task graph of a search on one thread."""
    graph = TaskGraph()

    class RecordingSearch(Search):
        def _descent(self, slack: int) -> Descent:
            return _RecordingDescent(graph, self._memo, choice, slack, self._threads, SHARES)

    RecordingSearch(run, Components(run.problem.nonnegative()), choice).solve()
    return graph.nodes


def replayed_seconds(
    nodes: list[Node],
    workers: int,
    handover: float = HANDOVER_SECONDS,
    travel: float = TRAVEL_SECONDS,
) -> float:
    """The searching process takes the nodes as they become ready, and workers as they fall free."""
    waiting = [len(node.after) for node in nodes]
    followers: list[list[int]] = [[] for _ in nodes]
    for index, node in enumerate(nodes):
        for earlier in node.after:
            followers[earlier].append(index)
    ready_at, ready = [0.0] * len(nodes), [(0.0, 0)]
    free_at, here_free_at, last = [0.0] * workers, 0.0, 0.0
    while ready:
        end, index = heapq.heappop(ready)
        _, here, away = nodes[index]
        if here or away:
            end = here_free_at = max(end, here_free_at) + here + (handover if away else 0)
        if away:
            done = max(end + travel / 2, free_at[0]) + away
            heapq.heapreplace(free_at, done)
            end = done + travel / 2
        last = max(last, end)
        for follower in followers[index]:
            ready_at[follower] = max(ready_at[follower], end)
            waiting[follower] -= 1
            if not waiting[follower]:
                heapq.heappush(ready, (ready_at[follower], follower))
    return last


def longest_chain(nodes: list[Node]) -> float:
    ends: list[float] = []
    for after, here, away in nodes:
        ends.append(max((ends[earlier] for earlier in after), default=0) + here + away)
    return max(ends)


def main(source: str, seconds: str) -> None:
    options = Options(threads=1, time_limit=float(seconds))
    run = Run(*integer_problem(load(source), "minimize"), options)
    quick_tree(run)
    for seed in range(8):
        improve_once(run, seed)
    nodes = recorded(run, Choice(QUICK_SIZE, MAX_SIZE))
    total, sent = sum(node.here + node.away for node in nodes), sum(n.away > 0 for n in nodes)
    here = sum(node.here for node in nodes) + sent * HANDOVER_SECONDS
    print(f"{total:.1f} s of work, with {sent} subproblems to send")
    print(f"longest chain {longest_chain(nodes):.1f} s; the searching process {here:.1f} s")
    for workers in WORKERS:
        print(f"{workers:4} workers: speed-up {total / replayed_seconds(nodes, workers):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
