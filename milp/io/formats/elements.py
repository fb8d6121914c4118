"""XML as a tree of elements with line numbers, and without namespaces."""

from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from milp.core.errors import InputError

_LINE = " line"


def parse(text: str, root_tag: str) -> Element:
    builder = TreeBuilder()
    parser = expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        attributes[_LINE] = str(parser.CurrentLineNumber + blank_lines)
        builder.start(_local(tag), attributes)

    def refuse_entity(*declaration: object) -> NoReturn:
        raise InputError("XML that declares entities is not read")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: builder.end(_local(tag))
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse_entity
    content = text.lstrip()
    blank_lines = text.count("\n", 0, len(text) - len(content))
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(f"line {error.lineno + blank_lines}: not valid XML: {cause}") from None
    root = builder.close()
    graphs = root.findall("graph")
    if root.tag != root_tag or len(graphs) != 1:
        raise InputError(f"expected one <graph> inside <{root_tag}>, found {len(graphs)}")
    return root


def line_of(element: Element) -> int:
    return int(element.attrib[_LINE])


def _local(tag: str) -> str:
    return tag.rpartition(":")[2].lower()
