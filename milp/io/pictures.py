"""The dendrogram beside the reordered matrix, and the cost and bound over time."""

import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from milp.core.arrays import Floats, Ints
from milp.io.fonts import families_for
from milp.io.outputs import checked_labels
from milp.results.drawing import printable
from milp.results.heights import ground
from milp.results.hierarchy import Hierarchy
from milp.results.linkage import by_size
from milp.results.result import Result, figure, percentage

# Up to this many vertices each has its label. Beyond, each band of rows has one.
ALL_LABELS = 160
_BANDS = 60
_MATRIX_CELLS = 250
_MAX_BRANCHES = 5000
_INCHES_PER_LABEL = 0.115
_INK = "#333333"
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a4fa3")
# The largest clusters each have a colour. The others share one.
_CLUSTER_COLOURS = (
    *PALETTE,
    *("#8c564b", "#bcbd22", "#e41a1c", "#1b4d3e", "#98df8a", "#ff9896", "#393b79"),
    *("#c5b0d5", "#17becf", "#c49c94", "#f032e6", "#637939", "#ffd92f"),
)
_OTHER_CLUSTERS = "#999999"


def picture(
    result: Hierarchy, kind: str, clusters: Ints | None = None, heights: str = "size"
) -> bytes:
    return rendered(plot(result, clusters, heights), kind)


def rendered(canvas: Any, kind: str) -> bytes:
    """A matplotlib figure as `svg`, `png` or `pdf`."""
    content = io.BytesIO()
    settings: Any = {"svg.fonttype": "none", "text.usetex": False}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas.savefig(content, format=kind, dpi=130)
    return content.getvalue()


def plot(result: Hierarchy, clusters: Ints | None = None, heights: str = "size") -> Any:
    """A matplotlib figure of the result. `clusters`, from `result.cut`, colours the tree."""
    clusters = checked_labels(result, clusters, heights)
    rows = _labelled_rows(result)
    side = max(4.5, _INCHES_PER_LABEL * len(rows), 8 if result.n > ALL_LABELS else 0)
    labels = [printable(result.names[vertex], 30) for vertex in rows]
    tree_width, label_width = max(3.5, 0.4 * side), 0.4 + 0.065 * max(map(len, labels))
    width = tree_width + label_width + side + (1 if clusters is None else 2.2)
    canvas: Any = Figure((width, side + 1), layout="constrained")
    top = canvas
    if isinstance(result, Result):
        canvas.set_figheight(side + 2.9)
        top, bottom = canvas.subfigures(2, 1, height_ratios=[side + 0.7, 1.9])
        _draw_history(bottom.subplots(), result)
    tree_axes, matrix_axes = top.subplots(1, 2, width_ratios=[tree_width, side])
    _draw_tree(tree_axes, result, clusters, heights)
    _draw_matrix(matrix_axes, result)
    if clusters is not None:
        _draw_clusters(matrix_axes, result, clusters)
    size = min(10, 55 * side / len(rows), 7 if result.n > ALL_LABELS else 10)
    font = {"fontsize": size, "fontfamily": families_for("".join(labels)), "parse_math": False}
    tree_axes.set_yticks(result.tree.starts[rows], labels, **font)
    if result.n > ALL_LABELS:
        matrix_axes.set_xlabel("labels: the vertex of most weight in each band of rows")
    canvas.suptitle(_title(result))
    return canvas


def _title(result: Hierarchy) -> str:
    title = f"{result.n:,} vertices, weights {result.overview()['weights']}"
    if not isinstance(result, Result):
        return title
    figures = f"cost {figure(result.cost)}, bound {figure(result.bound)}"
    return f"{title}\n{result.status}: {figures}, gap {percentage(result.gap)}"


def _labelled_rows(result: Hierarchy) -> Ints:
    order = np.argsort(result.tree.starts[: result.n])
    if result.n <= ALL_LABELS:
        return order
    graph = result.instance
    ends = np.concatenate([graph.tails, graph.heads])
    strength = np.bincount(ends, np.tile(np.abs(graph.weights), 2), result.n)
    # Every other band stays empty, so that two labels never touch.
    bands = np.array_split(order, 2 * _BANDS)[::2]
    return np.array([band[strength[band].argmax()] for band in bands])


def _draw_tree(axes: Any, result: Hierarchy, clusters: Ints | None, heights: str) -> None:
    tree, n = result.tree, result.n
    places = tree.starts.astype(float).tolist()
    for node, (upper, lower) in enumerate(tree.children.tolist(), n):
        places[node] = (places[upper] + places[lower]) / 2
    # Branches too small to see would only swell the file.
    nodes = np.argsort(tree.sizes[:-1], kind="stable")[-_MAX_BRANCHES:]
    above = tree.parent[nodes]
    across = _draw_scale(axes, result, heights)[np.column_stack([nodes, above, above])]
    down = np.array(places)[np.column_stack([nodes, nodes, above])]
    # Where rows are thinner than lines, twigs fade, or they would run together into black bars.
    boldness = np.minimum(1, tree.sizes[nodes] * ALL_LABELS / n)
    colours = 1 - (1 - _colours(result, clusters, nodes)) * (0.12 + 0.88 * boldness**2)[:, None]
    branches = list(np.dstack([across, down]))
    axes.add_collection(LineCollection(branches, colors=colours, linewidths=0.3 + 0.8 * boldness))
    axes.set_ylim(n - 0.5, -0.5)
    axes.yaxis.tick_right()
    axes.tick_params(axis="y", length=0)
    axes.spines[["left", "top", "right"]].set_visible(False)


def _draw_scale(axes: Any, result: Hierarchy, heights: str) -> Floats:
    """Label the axis of heights, and return where each node stands on it."""
    axes.tick_params(axis="x", labelsize=8)
    if heights == "size":
        ticks = _round_sizes(result.n)
        axes.set_xticks(np.sqrt(ticks), [f"{tick:,}" for tick in ticks])
        axes.set(xlim=(1.03 * result.n**0.5, 1), xlabel="cluster size")
        return np.sqrt(result.tree.sizes)
    levels = np.concatenate([np.zeros(result.n), result.merge_heights(heights)])
    sign, name = (1, "distance") if result.taken_as == "distances" else (-1, "similarity")
    leaves = 0 if result.instance.from_distances else ground(result.instance, result.sense)
    reach = 1.03 * levels[-1] or 1
    axes.set(xlim=(leaves + sign * reach, leaves), xlabel=f"mean {name} between the two sides")
    return leaves + sign * levels


def _round_sizes(n: int) -> list[int]:
    """Ticks that stand well apart on a square-root scale."""
    ticks = [1]
    for size in (step * 10**power for power in range(8) for step in (1, 2, 5)):
        if size <= n and size**0.5 - ticks[-1] ** 0.5 > n**0.5 / 10:
            ticks.append(size)
    return ticks


def _colours(result: Hierarchy, clusters: Ints | None, nodes: Ints) -> Floats:
    """Red, green and blue for each node: its cluster's colour, or ink if its leaves differ."""
    choices = to_rgba_array([*_CLUSTER_COLOURS, _OTHER_CLUSTERS, _INK])[:, :3]
    if clusters is None:
        return np.asarray(choices[-1:])
    starts = result.tree.starts
    in_order = by_size(clusters)[np.argsort(starts[: result.n])]
    runs = np.cumsum(np.diff(in_order, prepend=in_order[0]) != 0)
    first, last = starts[nodes], starts[nodes] + result.tree.sizes[nodes] - 1
    own = np.minimum(in_order[first], len(_CLUSTER_COLOURS))
    return np.asarray(choices[np.where(runs[first] == runs[last], own, -1)])


def _draw_clusters(axes: Any, result: Hierarchy, clusters: Ints) -> None:
    """A strip of the rows' colours along the matrix, and the legend."""
    n = result.n
    leaves = np.argsort(result.tree.starts[:n])[:: -(-n // _MAX_BRANCHES)]
    strip = _colours(result, clusters, leaves)[:, None]
    left = -0.5 - n / 25
    extent = (left, -0.5 - n / 200, n - 0.5, -0.5)
    axes.imshow(strip, extent=extent, aspect="auto", interpolation="none")
    axes.set_xlim(left, n - 0.5)
    _, members, sizes = np.unique(by_size(clusters), return_index=True, return_counts=True)
    keys = [
        Patch(color=colour, label=f"{printable(str(clusters[member]), 20)} ({size:,})")
        for colour, member, size in zip(_CLUSTER_COLOURS, members, sizes, strict=False)
    ]
    if others := len(sizes) - len(keys):
        keys.append(Patch(color=_OTHER_CLUSTERS, label=f"{others:,} more"))
    legend = axes.figure.legend(
        handles=keys, loc="outside right upper", title="cluster (size)", fontsize=8, frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def _draw_matrix(axes: Any, result: Hierarchy) -> None:
    cells = _binned(result)
    filled = np.ones(1) if np.isnan(cells).all() else cells[~np.isnan(cells)]
    least, most = np.quantile(filled, [0, 0.99], method="higher")
    if least < 0:
        reach = max(-least, most)
        scale = {"cmap": "RdBu", "vmin": -reach, "vmax": reach}
    else:
        # The lightest edge must still stand out from no edge.
        blues = matplotlib.colormaps["Blues"](np.linspace(0.4 if _sparse(result) else 0.03, 1, 64))
        shades = LinearSegmentedColormap.from_list("weights", blues)
        scale = {"cmap": shades, "vmin": least if least < most else 0, "vmax": most}
    edge = result.n - 0.5
    image = axes.imshow(
        cells, extent=(-0.5, edge, edge, -0.5), aspect="auto", interpolation="none", **scale
    )
    axes.set(xticks=[], yticks=[], xlabel="the weights, in the tree's order")
    if filled.min() < filled.max():
        axes.figure.colorbar(
            image,
            ax=axes,
            shrink=0.5,
            fraction=0.04,
            pad=0.02,
            extend="max" if filled.max() > image.norm.vmax else "neither",
            label="weight" if len(cells) == result.n else "mean weight",
        )


def _sparse(result: Hierarchy) -> bool:
    return 4 * result.m < result.n**2


def _binned(result: Hierarchy) -> Floats:
    """The mean weight of the pairs in each cell, or NaN where there is no edge."""
    graph, size = result.instance, min(result.n, _MATRIX_CELLS)
    row = result.tree.starts[: result.n] * size // result.n
    cell = row[graph.tails] * size + row[graph.heads]
    sums = np.bincount(cell, graph.weights, size * size).reshape(size, size)
    sums = sums + sums.T
    members = np.bincount(row)
    pairs = np.outer(members, members) - np.diag(members)
    return np.where(sums != 0, sums / np.maximum(pairs, 1), np.nan)


def _draw_history(axes: Any, result: Result) -> None:
    seconds, costs, bounds = np.array(
        [*result.history, (result.seconds, result.cost, result.bound)], float
    ).T
    for values, label, colour in ((costs, "best cost", 0), (bounds, "bound", 1)):
        axes.step(seconds, values, where="post", label=label, color=PALETTE[colour])
        axes.plot(seconds[-1], values[-1], "o", color=PALETTE[colour], markersize=4)
    # The first tree and the first bound are far off, and would flatten all that follows.
    low, high = sorted((result.cost, result.bound))
    margin = max(0.6 * (high - low), 0.15 * abs(result.cost))
    seen = np.concatenate([costs, bounds])
    low, high = max(seen.min(), low - margin), min(seen.max(), high + margin)
    if low < high:
        axes.set_ylim(low - 0.08 * (high - low), high + 0.08 * (high - low))
    axes.set_xlabel("seconds")
    axes.ticklabel_format(axis="y", scilimits=(-4, 12), useOffset=False)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
