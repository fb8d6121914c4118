"""GraphML. networkx's reader drops edges that share an id, and ignores labels and defaults."""

from xml.etree.ElementTree import Element

from milp.core.errors import InputError
from milp.io.attributed import AttributedGraph
from milp.io.formats.elements import line_of, parse
from milp.io.listing import Listing
from milp.io.reading import Reading


def read(text: str, reading: Reading) -> Listing:
    root = parse(text, "graphml")
    for hyperedge in root.iter("hyperedge"):
        raise InputError(f"line {line_of(hyperedge)}: hyperedges are not read")
    graph = AttributedGraph("GraphML")
    graph.directed = root.findall("graph")[0].get("edgedefault") == "directed"
    titles = {}
    for key in root.iter("key"):
        titles[key.get("id")] = title = key.get("attr.name", key.get("id", ""))
        default = key.findtext("default", "").strip()
        if default and key.get("for", "all") in ("edge", "all"):
            graph.defaults[title] = default
    for node in root.iter("node"):
        data = {title.lower(): value for title, value in _data(node, titles).items()}
        # yEd keeps a node's label in its drawing.
        drawn = node.findtext("data/*/nodelabel", "").strip()
        graph.add_node(
            node.get("id"), data.get("label") or data.get("name") or drawn, line_of(node)
        )
    for edge in root.iter("edge"):
        graph.add_edge(edge.get("source"), edge.get("target"), _data(edge, titles), line_of(edge))
    return graph.listing(reading)


def _data(element: Element, titles: dict[str | None, str]) -> dict[str, str]:
    return {
        titles.get(data.get("key"), data.get("key", "")): value
        for data in element.findall("data")
        if (value := (data.text or "").strip())
    }
