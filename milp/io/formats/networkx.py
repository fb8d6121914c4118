"""The edge list that networkx writes by default: `a b {'weight': 2}`."""

import re

from milp.core.errors import InputError
from milp.io.attributed import AttributedGraph
from milp.io.listing import Listing
from milp.io.reading import Reading

_ATTRIBUTE = re.compile(r"'([^']*+)': (?:np\.\w++\()?('[^']*+'|[^,})]*+)")


def read(text: str, reading: Reading) -> Listing:
    graph = AttributedGraph("networkx edge list")
    for number, line in enumerate(text.split("\n"), 1):
        front, brace, attributes = line.strip().partition("{")
        if not (front or brace) or (front.startswith("#") and not brace):
            continue
        ends = front[:-1].split(front[-1] if front[-1:] in (",", "\t") else None)
        if len(ends) != 2 or not attributes.endswith("}"):
            raise InputError(f"line {number}: expected two vertices and {{attributes}}")
        graph.labels.update(dict.fromkeys(ends))
        values = {name: value.strip("'") for name, value in _ATTRIBUTE.findall(attributes)}
        graph.add_edge(ends[0], ends[1], values, number)
    return graph.listing(reading)
