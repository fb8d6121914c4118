"""A binary tree over a graph, and all that is read off the two with no solve."""

import html
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from milp.core import newick
from milp.core.arrays import Floats, Ints
from milp.core.instance import Instance, Sense
from milp.core.tree import Tree
from milp.results.drawing import SKETCH_LEAVES, sketch
from milp.results.heights import mean_heights
from milp.results.linkage import (
    by_size,
    check_cut,
    check_heights,
    linkage_of,
    size_heights,
    subtrees,
)

if TYPE_CHECKING:
    from milp.results.flat.cutting import Cutter

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """`sense` says what the weights are: similarities if "minimize", distances if "maximize"."""

    instance: Instance = field(repr=False)
    tree: Tree = field(repr=False)
    sense: Sense

    @property
    def n(self) -> int:
        return self.instance.n

    @property
    def m(self) -> int:
        return self.instance.m

    @property
    def total_weight(self) -> float:
        return self.instance.total_weight

    @property
    def names(self) -> tuple[str, ...]:
        return self.instance.names

    @property
    def taken_as(self) -> str:
        distances = self.sense == "maximize" or self.instance.from_distances
        return "distances" if distances else "similarities"

    @property
    def newick(self) -> str:
        return self.tree.newick

    @property
    def linkage(self) -> Floats:
        """The tree as a SciPy linkage. Leaf i is `names[i]`."""
        return self.to_linkage()

    def to_linkage(self, heights: str = "size") -> Floats:
        """A merge stands at its cluster's "size", or at the "mean" weight between its two sides."""
        return linkage_of(self.tree, self.merge_heights(heights))

    def to_newick(self, heights: str = "size") -> str:
        """With branch lengths, if the heights are "mean"."""
        if heights == "size":
            return self.newick
        levels = np.concatenate([np.zeros(self.n), self.merge_heights(heights)])
        return newick.write(self.names, self.tree.parent, levels[self.tree.parent] - levels)

    def merge_heights(self, heights: str) -> Floats:
        """Entry i is the height of the tree's node n + i."""
        check_heights(heights)
        return self._size_heights if heights == "size" else self._mean_heights

    def cut(
        self, clusters: int | Literal["auto"] | None = None, *, max_size: int | None = None
    ) -> Ints:
        """A cluster for each of `names`, numbered from 0 for the largest.

        Either exactly `clusters` of them, or as many as the data shows if that is "auto", or the
        largest subtrees of at most `max_size` leaves.
        """
        check_cut(self.n, clusters, max_size)
        if max_size is not None:
            return by_size(subtrees(self.tree, self.tree.sizes[self.n :] <= max_size))
        if clusters is None or clusters == "auto":
            return by_size(self._cutter.natural())
        return by_size(self._cutter.into(int(clusters)))

    def overview(self) -> dict[str, str]:
        """The answer in words, for a terminal, a notebook or a page."""
        kept = ", the nearest kept as similarities" if self.instance.from_distances else ""
        return {"weights": f"taken as {self.taken_as}{kept}"}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "format_version": FORMAT_VERSION,
            "n": self.n,
            "m": self.m,
            "total_weight": self.total_weight,
            "sense": self.sense,
            "weights": self.taken_as,
            "newick": self.newick,
        }

    def _repr_html_(self) -> str:
        sizes = {"vertices": self.n, "edges": self.m}
        rows = "".join(
            f'<tr><th style="text-align:left">{key}</th><td>{html.escape(str(value))}</td></tr>'
            for key, value in (self.overview() | sizes).items()
        )
        drawing = html.escape(sketch(self.tree)) if self.n <= SKETCH_LEAVES else ""
        return (
            f'<div style="display:flex;gap:2em;align-items:start"><table>{rows}</table>'
            f'<pre style="line-height:1.15;max-height:32em;overflow:auto">{drawing}</pre></div>'
        )

    @cached_property
    def _cutter(self) -> "Cutter":
        # Imported here, since commands such as `score` should not wait for numba.
        from milp.results.flat.cutting import Cutter

        return Cutter(self.tree, self.instance, self.sense)

    @cached_property
    def _size_heights(self) -> Floats:
        return size_heights(self.tree, self.instance)

    @cached_property
    def _mean_heights(self) -> Floats:
        return mean_heights(self.tree, self.instance, self.sense)
