"""graph6 and sparse6, through networkx."""

import re

import networkx as nx
from networkx.readwrite.graph6 import data_to_n

from milp.core.errors import InputError
from milp.io.limits import check_dense_size, check_size
from milp.io.listing import Listing
from milp.io.objects import graph_listing
from milp.io.reading import Reading


def read(text: str, reading: Reading) -> Listing:
    graphs = re.sub(r">>(graph|sparse)6<<", "", text).split()
    if not graphs or not all(re.fullmatch(r":?[?-~]+", graph) for graph in graphs):
        raise InputError("not graph6 or sparse6, which use only the characters from ? to ~")
    if len(graphs) > 1:
        raise InputError(f"it holds {len(graphs)} graphs: keep one line to a file")
    code = graphs[0].encode()
    sparse = code.startswith(b":")
    try:
        n = data_to_n([byte - 63 for byte in code[sparse : sparse + 8]])[0]
        (check_size if sparse else check_dense_size)(n)
        graph = nx.from_sparse6_bytes(code) if sparse else nx.from_graph6_bytes(code)
    except (nx.NetworkXError, IndexError) as error:
        raise InputError(f"not valid graph6: {error}") from None
    return graph_listing(graph, reading, "sparse6" if sparse else "graph6")
