"""GML. networkx's reader refuses nodes without labels, repeated edges and non-ASCII names."""

import html
import re
from collections.abc import Iterator

from milp.core.errors import InputError
from milp.io.attributed import AttributedGraph
from milp.io.listing import Listing, shown
from milp.io.reading import Reading

_ITEM = re.compile(
    r"""\s*+(?:
        \#.*
      | (?P<key>[A-Za-z_][\w.-]*+) \s*+ (?P<value>\[ | "[^"]*+" | [^\s\[\]"]++)
      | (?P<other>\S)
    )""",
    re.VERBOSE,
)
_ENTITY = re.compile(r"&#?\w{1,10};")


def read(text: str, reading: Reading) -> Listing:
    graph = AttributedGraph("GML")
    graphs = 0
    for path, fields, line in _lists(text):
        if path == ["graph", "node"]:
            graph.add_node(fields.get("id"), fields.get("label", fields.get("name")), line)
        elif path == ["graph", "edge"]:
            graph.add_edge(fields.pop("source", None), fields.pop("target", None), fields, line)
        elif path == ["graph"]:
            graph.directed = fields.get("directed") == "1"
            graphs += 1
    if graphs != 1:
        raise InputError(f"expected one 'graph [ ... ]', found {graphs}")
    return graph.listing(reading)


def _lists(text: str) -> Iterator[tuple[list[str], dict[str, str], int]]:
    """Each bracketed list as it closes: the keys that lead to it, its plain values, its line."""
    path: list[str] = []
    opened: list[tuple[dict[str, str], int]] = [({}, 1)]
    line, counted_to = 1, 0
    # Prose above the graph is no part of it.
    first = re.search(r"^[ \t]*+graph\s*+\[", text, re.I | re.M)
    for item in _ITEM.finditer(text.rstrip(), first.start() if first else 0):
        key, value, other = item.groups()
        if value == "[" or (other and (other != "]" or not path)):
            line += text.count("\n", counted_to, item.end())
            counted_to = item.end()
            if other:
                found = text[item.end() - 1 : item.end() + 20].split("\n")[0]
                raise InputError(f"line {line}: expected a key and its value, found {shown(found)}")
            path.append(key.lower())
            opened.append(({}, line))
        elif other:
            yield (path, *opened.pop())
            path.pop()
        elif key:
            opened[-1][0][key.lower()] = _unquoted(value)
    if path:
        raise InputError(f"line {opened[-1][1]}: this [ is never closed")


def _unquoted(value: str) -> str:
    if value[0] != '"':
        return value
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), value[1:-1])
