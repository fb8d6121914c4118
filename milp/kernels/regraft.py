"""Annealing by one move: prune a subtree, price the places worth a look, and graft it at one.

Write p for the pruned subtree's size and pull(x) for its weight to the leaves under x. Grafting
it just above a child x of y, rather than just above y, changes the cost by

    p × cut(y) − (size(y) − size(x)) × pull(x).

Only nodes on the paths between its neighbours have a pull, so a move takes time in proportion to
those paths and to its own arcs, not to the whole tree.
"""

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.kernels.compiler import kernel
from milp.kernels.linked_tree import Adjacency, Nodes

# The least of price − temperature × Gumbel noise is a draw by Boltzmann weight.
NOISE_LENGTH = 4096
NOISE = np.random.default_rng(0).gumbel(size=NOISE_LENGTH)
# A subtree much larger than its sibling is slow to move, and moving the sibling does as much.
LOPSIDED = 2
# Work is counted in arcs read. A priced node, and a move as such, take about this many.
NODE_WORK = 5
MOVE_WORK = 40


@kernel
def anneal(
    graph: Adjacency,
    nodes: Nodes,
    signed: bool,
    hot: float,
    cold: float,
    work: int,
    state: Ints,
    scratch: Ints,
    noise: Floats,
) -> int:
    """Move subtrees in turn while cooling geometrically, and return the change in cost.

    `state` carries the random generator and the count of turns from call to call. `scratch` has
    three entries a node. With `hot` at 0 no move raises the cost.
    """
    change, done, next_cooling, temperature = 0, 0, 0, 0.0
    while done < work:
        if done >= next_cooling and hot > 0:
            temperature = hot * (cold / hot) ** (done / work)
            next_cooling = done + work // 256
        state[0] = state[0] * 6364136223846793005 + 1442695040888963407
        state[1] += 1
        random, mark, pruned = (state[0] >> 33) & 0x7FFFFFFF, 2 * state[1], state[1] % len(nodes)
        done += 1
        if nodes[pruned].parent < 0:
            continue
        joint = nodes[nodes[pruned].parent]
        sibling = joint.left + joint.right - pruned
        if (random & 1023) * nodes[pruned].size > 1024 * LOPSIDED * nodes[sibling].size:
            continue
        _replace(nodes, nodes[pruned].parent, sibling)
        count, arcs = _neighbours(graph, nodes, pruned, mark, scratch)
        if signed or count == 0:
            count = _add_stranger(nodes, random >> 6, mark, scratch, count)
        first, last = _paths(nodes, pruned, sibling, mark + 1, scratch, count)
        place = _draw(nodes, pruned, scratch, first, last, temperature, noise, random >> 10)
        change += nodes[place].price - nodes[sibling].price
        _graft(nodes, pruned, place, scratch[first])
        for at in range(first, last):
            nodes[scratch[at]].pull = 0
        done += MOVE_WORK + arcs + NODE_WORK * (last - first)
    return change


@kernel
def _replace(nodes: Nodes, old: int, new: int) -> None:
    above = nodes[old].parent
    nodes[new].parent = above
    if above >= 0:
        if nodes[above].left == old:
            nodes[above].left = new
        else:
            nodes[above].right = new


@kernel
def _neighbours(
    graph: Adjacency, nodes: Nodes, pruned: int, mark: int, scratch: Ints
) -> tuple[int, int]:
    """List the pruned subtree's neighbours at the front of `scratch`, and give them their pull.

    Returns their number and the arcs read. The subtree's own leaves get the mark.
    """
    n = len(graph.start) - 1
    scratch[n] = pruned
    end, at = n + 1, n
    while at < end:
        node = nodes[scratch[at]]
        node.mark = mark
        if scratch[at] >= n:
            scratch[at], scratch[end] = node.left, node.right
            end += 1
        else:
            at += 1
    count, arcs = 0, 0
    for at in range(n, end):
        leaf = scratch[at]
        arcs += NODE_WORK + graph.start[leaf + 1] - graph.start[leaf]
        for arc in range(graph.start[leaf], graph.start[leaf + 1]):
            other = nodes[graph.head[arc]]
            if other.mark != mark:
                scratch[count] = graph.head[arc]
                count += other.mark != -mark
                other.mark = -mark
                other.pull += graph.weight[arc]
    return count, arcs


@kernel
def _add_stranger(nodes: Nodes, random: int, mark: int, scratch: Ints, count: int) -> int:
    """A subtree that nothing attracts may belong far from its neighbours: list a random leaf."""
    scratch[count] = random % ((len(nodes) + 1) // 2)
    return count + (abs(nodes[scratch[count]].mark) != mark)


@kernel
def _paths(
    nodes: Nodes, pruned: int, sibling: int, mark: int, scratch: Ints, count: int
) -> tuple[int, int]:
    """List the paths that join the sibling to the listed leaves, parents first, in a range.

    The sibling's ancestors grow leftwards from the middle and the branches rightwards. Afterwards
    every listed node has its pull, and the size and cut that it has without the pruned subtree.
    """
    middle = first = len(nodes) + 1
    top, last = sibling, middle + 1
    scratch[middle], nodes[top].mark = top, mark
    for listed in range(count):
        node, low = scratch[listed], last
        while nodes[node].mark != mark:
            if nodes[node].size < nodes[top].size:
                scratch[last], nodes[node].mark = node, mark
                last += 1
                node = nodes[node].parent
            else:
                top = nodes[top].parent
                first -= 1
                scratch[first], nodes[top].mark = top, mark
                nodes[top].size -= nodes[pruned].size
        for step in range((last - low) // 2):
            high = last - 1 - step
            scratch[low + step], scratch[high] = scratch[high], scratch[low + step]
    for at in range(last - 1, first, -1):
        below = nodes[scratch[at]]
        above = nodes[below.parent]
        if at <= middle:
            above.cut -= above.pull
        above.pull += below.pull
    return first, last


@kernel
def _draw(
    nodes: Nodes,
    pruned: int,
    scratch: Ints,
    first: int,
    last: int,
    temperature: float,
    noise: Floats,
    offset: int,
) -> int:
    """Price the listed nodes against the topmost, and draw one."""
    size, place = nodes[pruned].size, scratch[first]
    nodes[place].price = 0
    least, least_noise = 0, noise[(offset + first) % NOISE_LENGTH]
    for at in range(first + 1, last):
        node = nodes[scratch[at]]
        above = nodes[node.parent]
        node.price = above.price + size * above.cut - (above.size - node.size) * node.pull
        own_noise = noise[(offset + at) % NOISE_LENGTH]
        if node.price - least <= temperature * (own_noise - least_noise):
            place, least, least_noise = scratch[at], node.price, own_noise
    return place


@kernel
def _graft(nodes: Nodes, pruned: int, place: int, top: int) -> None:
    below = place
    while below != top:
        above = nodes[nodes[below].parent]
        above.size += nodes[pruned].size
        above.cut += above.pull - nodes[below].pull
        below = nodes[below].parent
    joint = nodes[pruned].parent
    _replace(nodes, place, joint)
    nodes[place].parent = joint
    nodes[joint].left, nodes[joint].right = pruned, place
    nodes[joint].size = nodes[pruned].size + nodes[place].size
    nodes[joint].cut = nodes[place].pull
