"""NAE3SAT formulas: clauses of three signed integers, each needing a true and a false literal."""

import re
from collections.abc import Collection, Iterable

from milp.core.errors import InputError

MAX_CLAUSES = 150_000
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")

Clause = tuple[int, ...]


def parse_dimacs(text: str) -> list[Clause]:
    declared: list[int] = []
    clauses: list[list[int]] = [[]]
    for number, line in enumerate(text.splitlines(), 1):
        words = line.split()
        if words[:1] == ["%"]:
            break  # the files of SATLIB end this way
        if not words or words[0].startswith("c"):
            continue
        if not declared:
            if len(words) != 4 or words[:2] != ["p", "cnf"]:
                raise InputError(f"line {number}: expected the header 'p cnf VARIABLES CLAUSES'")
            declared = _integers(words[2:], number)
            _check_size(declared[1])
            continue
        for literal in _integers(words, number):
            if abs(literal) > declared[0]:
                raise InputError(
                    f"line {number}: variable {abs(literal)} is past the {declared[0]} declared"
                )
            if literal:
                clauses[-1].append(literal)
            else:
                clauses.append([])
        _check_size(len(clauses) - 1)
    if not declared:
        raise InputError("there is no header 'p cnf VARIABLES CLAUSES'")
    formula = checked_clauses(clauses if clauses[-1] else clauses[:-1])
    if len(formula) != declared[1]:
        raise InputError(f"the header declares {declared[1]} clauses, but there are {len(formula)}")
    return formula


def _integers(words: list[str], line: int) -> list[int]:
    for word in words:
        if not _INTEGER.fullmatch(word):
            raise InputError(f"line {line}: {word[:40]!r} is not an integer")
    return [int(word) for word in words]


def _check_size(clauses: int) -> None:
    if clauses > MAX_CLAUSES:
        raise InputError(f"a formula has at most {MAX_CLAUSES:,} clauses")


def checked_clauses(clauses: Iterable[Iterable[int]]) -> list[Clause]:
    try:
        formula = [tuple(literal.__index__() for literal in clause) for clause in clauses]
    except (TypeError, AttributeError):
        raise InputError("a formula is a list of clauses, each a list of signed integers") from None
    _check_size(len(formula))
    for number, clause in enumerate(formula, 1):
        if len(clause) != 3:
            raise InputError(f"clause {number} has {len(clause)} literals, and NAE3SAT needs 3")
        if 0 in clause:
            raise InputError(f"clause {number} holds 0, which is no literal")
    return formula


def parse_assignment(text: str) -> list[int]:
    """The true literals, bare or as a SAT solver prints them."""
    literals = []
    for number, line in enumerate(text.replace(",", " ").splitlines(), 1):
        words = line.split()
        if words and words[0] not in ("c", "s", "SAT"):
            literals += _integers(words[words[0] == "v" :], number)
    return [literal for literal in literals if literal]


def broken_clause(clauses: Iterable[Clause], true: Collection[int]) -> Clause | None:
    """The first clause whose literals are all true or all false."""
    return next((c for c in clauses if len({literal in true for literal in c}) == 1), None)
