"""Models as LP and MPS files for any solver, and the solution files that come back."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from milp.core.arrays import Ints
from milp.core.errors import InputError
from milp.mip.model import Constraints

# Readers disagree on constants in the objective, so a variable fixed at 1 carries it.
CONSTANT = "one"
TERMS_PER_LINE = 6
INTEGER_TOLERANCE = 1e-4
_VALUE = re.compile(
    r"""(?<![\w.]) ([a-z](?:_\d+)+)
        (?: [\s*=,:]+ | ".*?\bvalue=" )  # a plain list, or the XML of CPLEX
        ([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) (?![\w.])""",
    re.VERBOSE,
)


class Document(NamedTuple):
    """Minimize `constant + costs @ x`."""

    comments: list[str]
    names: list[str]
    costs: list[float]
    constant: float
    rows: Constraints


def lp_lines(document: Document) -> Iterator[str]:
    names = document.names
    yield from (f"\\ {comment}\n" for comment in document.comments)
    objective = _terms([*document.costs, document.constant], [*names, CONSTANT])
    yield f"Minimize\n cost: {objective}\nSubject To\n"
    for row, (columns, factors, side, equal) in enumerate(document.rows.listed()):
        terms = _terms(factors, map(names.__getitem__, columns))
        yield f" r{row}: {terms} {'=' if equal else '>='} {side}\n"
    yield f" constant: {CONSTANT} = 1\nBinaries\n"
    yield from (f" {name}\n" for name in [*names, CONSTANT])
    yield "End\n"


def _terms(factors: Iterable[float], names: Iterable[str]) -> str:
    terms = [
        f"+ {name}" if factor == 1 else f"{'-' if factor < 0 else '+'} {abs(factor)} {name}"
        for factor, name in zip(factors, names, strict=True)
    ]
    for last in range(TERMS_PER_LINE, len(terms), TERMS_PER_LINE):
        terms[last - 1] += "\n "
    return " ".join(terms).replace("- 1 ", "- ")


def mps_lines(document: Document) -> Iterator[str]:
    rows = document.rows
    yield from (f"* {comment}\n" for comment in document.comments)
    yield "NAME hcmilp FREE\nROWS\n N cost\n E constant\n"
    yield from (f" {'GE'[equal]} r{row}\n" for row, equal in enumerate(rows.equal.tolist()))
    yield "COLUMNS\n MARKER 'MARKER' 'INTORG'\n"
    matrix = rows.matrix.tocsc()
    spans = pairwise(matrix.indptr.tolist())
    for name, cost, (start, end) in zip(document.names, document.costs, spans, strict=True):
        yield f" {name} cost {cost}\n"
        entries = matrix.indices[start:end].tolist(), matrix.data[start:end].tolist()
        yield "".join(f" {name} r{row} {factor}\n" for row, factor in zip(*entries, strict=True))
    yield f" {CONSTANT} cost {document.constant}\n {CONSTANT} constant 1\n"
    yield " MARKER 'MARKER' 'INTEND'\nRHS\n side constant 1\n"
    yield from (f" side r{row} {side}\n" for row, side in enumerate(rows.sides.tolist()) if side)
    yield "BOUNDS\n"
    yield from (f" UP bound {name} 1\n" for name in [*document.names, CONSTANT])
    yield "ENDATA\n"


WRITERS: dict[str, Callable[[Document], Iterator[str]]] = {".lp": lp_lines, ".mps": mps_lines}


def solution_values(text: str, names: list[str]) -> Ints:
    """Each name followed by its value, as most solvers write them. Those left out are 0."""
    # HiGHS goes on to list the same names with their dual values.
    primal = text.partition("# Dual solution values")[0]
    found = [match.groups() for match in map(_VALUE.search, primal.splitlines()) if match]
    if not found and not re.search(rf"\b{CONSTANT}\b[\s*=,:]+1", primal):
        raise InputError("found no values of variables: expected lines like 'x_0_1_2 1'")
    column = {name: index for index, name in enumerate(names)}
    values = np.zeros(len(names), np.int64)
    for name, number in found:
        if name not in column:
            raise InputError(f"{name[:40]} is not in this model: is it for another input or model?")
        value = float(number)
        if min(abs(value), abs(value - 1)) > INTEGER_TOLERANCE:
            raise InputError(
                f"{name} is {value:g}, not 0 or 1: the solver found no integer solution"
            )
        values[column[name]] = round(value)
    return values
