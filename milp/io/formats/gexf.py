"""GEXF, of any version. networkx's reader takes only the namespaces that it knows."""

from milp.io.attributed import AttributedGraph, Changing
from milp.io.formats.elements import line_of, parse
from milp.io.listing import Listing
from milp.io.reading import Reading


def read(text: str, reading: Reading) -> Listing:
    root = parse(text, "gexf")
    graph = AttributedGraph("GEXF")
    graph.directed = root.findall("graph")[0].get("defaultedgetype") == "directed"
    titles = {}
    for attribute in root.findall("graph/attributes[@class='edge']/attribute"):
        titles[attribute.get("id")] = title = attribute.get("title", attribute.get("id", ""))
        if default := attribute.findtext("default", "").strip():
            graph.defaults[title] = default
    for node in root.iter("node"):
        graph.add_node(node.get("id"), node.get("label"), line_of(node))
    for edge in root.iter("edge"):
        attributes: dict[str, Changing] = {}
        for value in edge.iter("attvalue"):
            key = value.get("for", value.get("id", ""))
            attributes.setdefault(titles.get(key, key), Changing()).append(value.get("value", ""))
        if "weight" in edge.attrib and "weight" not in map(str.lower, attributes):
            attributes["weight"] = Changing([edge.attrib["weight"]])
        attributes.pop("networkx_key", None)
        graph.add_edge(edge.get("source"), edge.get("target"), attributes, line_of(edge))
    return graph.listing(reading)
