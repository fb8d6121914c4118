"""The interactive tree, for the service's page and as one self-contained HTML file.

`d3/` holds unmodified builds of D3's modules, each with its version on its first line.
"""

import html
import json
from pathlib import Path

from milp.core.arrays import Ints
from milp.results.hierarchy import Hierarchy

_FOLDER = Path(__file__).parent
# Each comes after those that it needs.
_D3_MODULES = (
    "array axis color dispatch ease format hierarchy interpolate scale selection timer drag "
    "transition zoom"
)
# A saved file has no server to ask, so it holds its cuts: fewer of them for a larger tree.
_FEWEST_CUTS, _MOST_CUTS, _CUT_LABELS = 10, 100, 500_000


def script() -> str:
    """D3 with its licences, and `treeView`."""
    licences = f"/*\n{_text('d3/LICENSE')}\nd3-ease:\n{_text('d3/LICENSE-ease')}*/"
    modules = (_text(f"d3/d3-{name}.min.js") for name in _D3_MODULES.split())
    return "\n".join([licences, *modules, _text("drawing.js"), _text("view.js")])


def style() -> str:
    return _text("view.css")


def tree_page(hierarchy: Hierarchy, clusters: Ints | None = None, heights: str = "size") -> str:
    """An HTML file that fetches nothing."""
    n = len(hierarchy.names)
    most = min(n, _MOST_CUTS, max(_FEWEST_CUTS, _CUT_LABELS // n))
    cuts = {str(k): hierarchy.cut(k).tolist() for k in range(1, most + 1)}
    cuts["auto"] = hierarchy.cut("auto").tolist()
    tree = {
        "names": hierarchy.names,
        "linkage": hierarchy.to_linkage(heights).tolist(),
        "heights": heights,
        "labels": None if clusters is None else clusters.tolist(),
    }
    if clusters is not None:
        cuts[str(clusters.max() + 1)] = tree["labels"]
    # With no "<" in it, no name can end the element that holds the data.
    data = json.dumps({"tree": tree, "cuts": cuts, "most": most}, separators=(",", ":"))
    facts = "".join(
        f"<div><dt>{html.escape(key)}</dt><dd>{html.escape(value)}</dd></div>"
        for key, value in hierarchy.overview().items()
    )
    parts = {"style": style(), "script": script(), "data": data.replace("<", "\\u003c")}
    return _text("saved.html") % (parts | {"facts": facts})


def _text(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")
