"""Candidate cuts: violated rows whose terms may be on any pairs of vertices, not yet on edges.

They are written one after another into a buffer: a header, the terms, then END. A kernel that finds
them returns how much of the buffer is then in use.
"""

from milp.core.arrays import Integer
from milp.runtime.compiler import helper

END = -1


@helper
def header(family: int, least: int) -> int:
    return family << 8 | least


@helper
def family_and_least(header: Integer) -> tuple[Integer, Integer]:
    return header >> 8, header & 255
