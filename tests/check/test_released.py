"""Certificates that users have stored stay valid. These files are never regenerated."""

from pathlib import Path

import pytest

import milp


@pytest.mark.parametrize(
    ("name", "graph", "cost", "bound"),
    [
        ("v1-table", "gnp:10:0.5:1", 175, 175),
        ("v1-splits", "gnp:10:0.5:1", 175, 175),
        ("v1-blocks", "prisms:4", 768, 768),
        ("v1-flows", "grid:2:5", 58, 53),
        ("v1-triples", "similarity:8:1", 14.623586, 14.575404),
    ],
)
def test_a_stored_certificate(name, graph, cost, bound):
    verdict = milp.check_certificate(graph, Path(__file__).parent / "released" / f"{name}.cert")
    assert (verdict.valid, verdict.cost, verdict.bound) == (True, cost, bound)
