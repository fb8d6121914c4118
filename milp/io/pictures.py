"""The dendrogram beside the reordered matrix, and the cost and bound over time."""

import io
import warnings
from typing import Any

import numpy as np

from milp.core.arrays import Floats, Ints
from milp.core.extras import require
from milp.results.drawing import printable
from milp.results.result import Result, figure, percentage

# Up to this many vertices each has its label. Beyond, each band of rows has one.
ALL_LABELS = 160
_BANDS = 60
_MATRIX_CELLS = 250
_MAX_BRANCHES = 5000
_INCHES_PER_LABEL = 0.115
_INK = "#333333"
_PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a4fa3")


def picture(result: Result, kind: str, clusters: Ints | None = None) -> bytes:
    """The plot as `svg`, `png` or `pdf`."""
    matplotlib = require("matplotlib", extra="plot")
    content = io.BytesIO()
    settings = {"svg.fonttype": "none", "text.usetex": False}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        plot(result, clusters).savefig(content, format=kind, dpi=130)
    return content.getvalue()


def plot(result: Result, clusters: Ints | None = None) -> Any:
    """A matplotlib figure of the result. `clusters`, from `result.cut`, colours the tree."""
    require("matplotlib", extra="plot")
    from matplotlib.figure import Figure

    rows = _labelled_rows(result)
    side = max(4.5, _INCHES_PER_LABEL * len(rows), 8 if result.n > ALL_LABELS else 0)
    labels = [printable(result.names[vertex], 30) for vertex in rows]
    tree_width, label_width = max(3.5, 0.4 * side), 0.4 + 0.065 * max(map(len, labels))
    canvas: Any = Figure((tree_width + label_width + side + 1, side + 2.9), layout="constrained")
    top, bottom = canvas.subfigures(2, 1, height_ratios=[side + 0.7, 1.9])
    tree_axes, matrix_axes = top.subplots(1, 2, width_ratios=[tree_width, side])
    _draw_tree(tree_axes, result, clusters)
    _draw_matrix(matrix_axes, result)
    _draw_history(bottom.subplots(), result)
    size = min(10, 55 * side / len(rows), 7 if result.n > ALL_LABELS else 10)
    tree_axes.set_yticks(result.tree.starts[rows], labels, fontsize=size, parse_math=False)
    if result.n > ALL_LABELS:
        matrix_axes.set_xlabel("labels: the vertex of most weight in each band of rows")
    canvas.suptitle(
        f"{result.n:,} vertices, {result.status}: cost {figure(result.cost)}, "
        f"bound {figure(result.bound)}, gap {percentage(result.gap)}"
    )
    return canvas


def _labelled_rows(result: Result) -> Ints:
    order = np.argsort(result.tree.starts[: result.n])
    if result.n <= ALL_LABELS:
        return order
    graph = result.instance
    ends = np.concatenate([graph.tails, graph.heads])
    strength = np.bincount(ends, np.tile(np.abs(graph.weights), 2), result.n)
    # Every other band stays empty, so that two labels never touch.
    bands = np.array_split(order, 2 * _BANDS)[::2]
    return np.array([band[strength[band].argmax()] for band in bands])


def _draw_tree(axes: Any, result: Result, clusters: Ints | None) -> None:
    from matplotlib.collections import LineCollection

    tree, n = result.tree, result.n
    places = tree.starts.astype(float).tolist()
    for node, (upper, lower) in enumerate(tree.children.tolist(), n):
        places[node] = (places[upper] + places[lower]) / 2
    # Branches too small to see would only swell the file.
    nodes = np.argsort(tree.sizes[:-1], kind="stable")[-_MAX_BRANCHES:]
    above = tree.parent[nodes]
    across = np.sqrt(tree.sizes[np.column_stack([nodes, above, above])])
    down = np.array(places)[np.column_stack([nodes, nodes, above])]
    # Where rows are thinner than lines, twigs fade, or they would run together into black bars.
    boldness = np.minimum(1, tree.sizes[nodes] * ALL_LABELS / n)
    colours = 1 - (1 - _colours(result, clusters, above)) * (0.12 + 0.88 * boldness**2)[:, None]
    branches = list(np.dstack([across, down]))
    axes.add_collection(LineCollection(branches, colors=colours, linewidths=0.3 + 0.8 * boldness))
    axes.set(xlim=(1.03 * n**0.5, 1), ylim=(n - 0.5, -0.5), xlabel="cluster size")
    ticks = _round_sizes(n)
    axes.set_xticks(np.sqrt(ticks), [f"{tick:,}" for tick in ticks], fontsize=8)
    axes.yaxis.tick_right()
    axes.tick_params(axis="y", length=0)
    axes.spines[["left", "top", "right"]].set_visible(False)


def _round_sizes(n: int) -> list[int]:
    """Ticks that stand well apart on a square-root scale."""
    ticks = [1]
    for size in (step * 10**power for power in range(8) for step in (1, 2, 5)):
        if size <= n and size**0.5 - ticks[-1] ** 0.5 > n**0.5 / 10:
            ticks.append(size)
    return ticks


def _colours(result: Result, clusters: Ints | None, merges: Ints) -> Floats:
    """Red, green and blue for each merge: its cluster's colour, or ink above the cut."""
    from matplotlib.colors import to_rgba_array

    choices = to_rgba_array([*_PALETTE, _INK])[:, :3]
    if clusters is None:
        return np.asarray(choices[-1:])
    starts = result.tree.starts
    in_order = np.asarray(clusters)[np.argsort(starts[: result.n])]
    runs = np.cumsum(np.diff(in_order, prepend=in_order[0]) != 0)
    first, last = runs[starts[merges]], runs[starts[merges] + result.tree.sizes[merges] - 1]
    return np.asarray(choices[np.where(first == last, first % len(_PALETTE), -1)])


def _draw_matrix(axes: Any, result: Result) -> None:
    import matplotlib
    from matplotlib.colors import LinearSegmentedColormap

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


def _sparse(result: Result) -> bool:
    return 4 * result.m < result.n**2


def _binned(result: Result) -> Floats:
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
        axes.step(seconds, values, where="post", label=label, color=_PALETTE[colour])
        axes.plot(seconds[-1], values[-1], "o", color=_PALETTE[colour], markersize=4)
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
