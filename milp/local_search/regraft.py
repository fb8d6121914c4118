"""Annealing by one move: prune a subtree, price the places worth a look, and graft it at one.

A node's size is the vertex weight under it. Write p for the pruned subtree's, and pull(x) for its
weight to the leaves under x. Grafting it just above a child x of y, rather than just above y,
changes the cost by

    p × cut(y) − (size(y) − size(x)) × pull(x).

Only the ancestors of its neighbours have a pull, and with positive weights the best place is among
them. So a move takes time in proportion to those paths and to its own arcs, not to the whole tree.
"""

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.graphs.adjacency import Adjacency
from milp.local_search.linked_tree import Nodes
from milp.runtime.compiler import kernel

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
    strangers: int,
    mean_size: float,
    hot: float,
    cold: float,
    power: float,
    work: int,
    state: Ints,
    scratch: Ints,
    noise: Floats,
) -> int:
    """Move subtrees in turn while cooling geometrically, and return the change in cost.

    A subtree feels the temperature times (its size ÷ a leaf's `mean_size`) to the `power`, so whole
    clusters can move while single vertices stay put. With `hot` at 0 no move raises the cost.
    `state` carries the random generator and the count of turns from call to call. `scratch` has
    two entries a node.

    Negative weights drive a subtree away from its neighbours, so the paths to that many random
    `strangers` are priced too.
    """
    n = len(graph.start) - 1
    change, done, next_cooling, temperature = 0, 0, 0, 0.0
    while done < work:
        if done >= next_cooling and hot > 0:
            temperature, next_cooling = hot * (cold / hot) ** (done / work), done + work // 256
        state[0] = state[0] * 6364136223846793005 + 1442695040888963407
        state[1] += 1
        random, mark, pruned = (state[0] >> 24) & (2**40 - 1), 2 * state[1], state[1] % len(nodes)
        done += 1
        size, joint = nodes[pruned].size, nodes[pruned].parent
        if joint < 0:
            continue
        sibling = nodes[joint].left + nodes[joint].right - pruned
        lopsided = (random >> 30) * size > 2**10 * LOPSIDED * nodes[sibling].size
        if lopsided and pruned >= n:
            continue
        # Large signed trees end in clusters with no weight inside, whose shape does not matter.
        if 0 < strangers < n and pruned >= n and nodes[joint].cut == 0:
            continue
        _replace(nodes, joint, sibling)
        count, arcs = _neighbours(graph, nodes, pruned, mark, scratch)
        for stranger in range(random, random + strangers):
            count = _add_stranger(nodes, stranger, mark, scratch, count)
        first, last = _paths(nodes, size, sibling, mark + 1, scratch, count)
        heat = temperature * (size / mean_size) ** power if size > mean_size else temperature
        place = _draw(nodes, size, scratch, first, last, heat, noise, random >> 18)
        change += nodes[place].price - nodes[sibling].price
        _graft(nodes, pruned, place)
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
                seen = other.mark == -mark
                count += not seen
                other.mark, other.pull = -mark, other.pull * seen + graph.weight[arc]
    return count, arcs


@kernel
def _add_stranger(nodes: Nodes, random: int, mark: int, scratch: Ints, count: int) -> int:
    leaf = random % ((len(nodes) + 1) // 2)
    if abs(nodes[leaf].mark) == mark:
        return count
    scratch[count], nodes[leaf].pull = leaf, 0
    return count + 1


@kernel
def _paths(
    nodes: Nodes, size: int, sibling: int, mark: int, scratch: Ints, count: int
) -> tuple[int, int]:
    """List the sibling, the listed leaves and their ancestors, parents first, and give the range.

    The sibling's ancestors grow leftwards from the middle and the branches rightwards. Afterwards
    each of these nodes has its pull, and the size and cut that it has without the pruned subtree.
    """
    middle = first = len(nodes)
    nodes[sibling].pull *= nodes[sibling].mark == 1 - mark
    scratch[middle], nodes[sibling].mark = sibling, mark
    node = nodes[sibling].parent
    while node >= 0:
        first -= 1
        scratch[first], nodes[node].mark, nodes[node].pull = node, mark, 0
        nodes[node].size -= size
        node = nodes[node].parent
    last = middle + 1
    for listed in range(count):
        node, low = scratch[listed], last
        pull = nodes[node].pull
        while nodes[node].mark != mark:
            scratch[last], nodes[node].mark, nodes[node].pull = node, mark, pull
            node, last, pull = nodes[node].parent, last + 1, 0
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
    size: int,
    scratch: Ints,
    first: int,
    last: int,
    temperature: float,
    noise: Floats,
    offset: int,
) -> int:
    """Price the listed nodes against the root, and draw one.

    A node with neither pull nor cut costs the same as its children, and is left to them: grafts
    there would only grow long chains.
    """
    place, least, least_noise = -1, 0, 0.0
    nodes[scratch[first]].price = 0
    for at in range(first, last):
        node = nodes[scratch[at]]
        if at > first:
            above = nodes[node.parent]
            node.price = above.price + size * above.cut - (above.size - node.size) * node.pull
        own_noise = noise[(offset + at) % NOISE_LENGTH]
        better = place < 0 or node.price - least <= temperature * (own_noise - least_noise)
        is_leaf = 2 * scratch[at] < len(nodes)
        if better and (node.pull or node.cut or is_leaf or at == len(nodes)):
            place, least, least_noise = scratch[at], node.price, own_noise
    return place


@kernel
def _graft(nodes: Nodes, pruned: int, place: int) -> None:
    below = nodes[place]
    while below.parent >= 0:
        above = nodes[below.parent]
        above.size += nodes[pruned].size
        above.cut += above.pull - below.pull
        below = above
    joint = nodes[pruned].parent
    _replace(nodes, place, joint)
    nodes[place].parent = joint
    nodes[joint].left, nodes[joint].right = pruned, place
    nodes[joint].size = nodes[pruned].size + nodes[place].size
    nodes[joint].cut = nodes[place].pull
