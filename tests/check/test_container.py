"""Damaged, oversized and foreign files get a refusal that names the cause."""

import json
import zlib

import pytest
from forging import certificate_of

import milp

GRAPH = "grid:2:3"


@pytest.fixture(scope="module")
def content():
    return certificate_of(GRAPH)[1]


def reason(content):
    verdict = milp.check_certificate(GRAPH, content)
    assert not verdict.valid and verdict.bound is None
    return verdict.reason


def with_header(content, **changes):
    first, header, rest = content.split(b"\n", 2)
    return b"\n".join([first, json.dumps(json.loads(header) | changes).encode(), rest])


def test_every_truncation(content):
    for length in range(len(content)):
        assert reason(content[:length]).endswith(("not a certificate", "cut short or damaged"))


def test_a_newer_version_and_trailing_bytes(content):
    assert "newer hcmilp" in reason(content.replace(b"certificate 2", b"certificate 3", 1))
    assert "past its end" in reason(content + b"\0")


def test_a_file_that_claims_or_unpacks_to_too_much(content):
    assert "limit" in reason(with_header(content, arrays=[["tree", 8, 10**12, 10]]))
    bomb = zlib.compress(bytes(10**7))
    start = with_header(content, arrays=[["name_rank", 1, 6, len(bomb)]]).split(b"\n", 2)[:2]
    assert "damaged" in reason(b"\n".join([*start, bomb]))


@pytest.mark.parametrize(
    "changes",
    [
        {"bound": 10**400},
        {"bound": -(10**400)},
        {"bound": True},
        {"unit": float("nan")},
        {"unit": float("inf")},
        {"unit": 5e-324},
        {"unit": -1.0},
        {"sense": "maximize"},
        {"sense": "sideways"},
        {"rule": "trust"},
        {"rule": "flows"},
        {"arrays": [[]]},
        {"arrays": [["tree", 3, 1, 1]]},
    ],
)
def test_odd_headers(content, changes):
    assert reason(with_header(content, **changes))


def test_a_header_that_nests_deeply():
    assert "damaged" in reason(b"hcmilp certificate 1\n" + b"[" * 60_000)
