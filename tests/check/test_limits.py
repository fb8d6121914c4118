"""A stranger's file costs only what the graph and the steps of its proof justify."""

import io
import itertools
import tracemalloc

import numpy as np
import pytest
from forging import certificate_of, opened, verdict_on
from oracles import instance_of, optimum, random_matrix, random_vertex_weights

import milp
from milp.check import container, prices, tables
from milp.check.facts import VertexSet, complete_cost
from milp.io.certificate import packed

GRAPH = "karate"


@pytest.fixture(scope="module")
def proof():
    return opened(certificate_of(GRAPH, threads=1)[1])


def test_an_array_that_is_too_long_is_refused_before_it_is_unpacked(proof):
    header, arrays = proof
    bomb = np.zeros(2**22, np.int8)
    for name in [name for name in arrays if len(arrays[name])]:
        content = packed(header, arrays | {name: bomb})
        tracemalloc.start()
        verdict = milp.check_certificate(GRAPH, content)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert not verdict.valid and peak < len(bomb), name


def test_a_file_may_not_unpack_to_far_more_than_its_size(proof, monkeypatch):
    monkeypatch.setattr(container, "ALLOWANCE", 0)
    header, arrays = proof
    verdict = verdict_on(GRAPH, header, arrays | {"padding": np.zeros(2**24, np.int8)})
    assert "times its size" in verdict.reason


def test_any_slice_of_a_packed_array(proof, monkeypatch):
    monkeypatch.setattr(container, "BLOCK", 1024)
    monkeypatch.setattr(container, "BITE", 100)
    rng = np.random.default_rng(0)
    values = rng.integers(-(2**20), 2**20, 5120)
    array = container.read(io.BytesIO(packed(proof[0], {"x": values})))[1].array("x", 5120)
    for first, end in [(0, 0), (5119, 5120), *np.sort(rng.integers(5121, size=(50, 2))).tolist()]:
        assert np.array_equal(array[first:end], values[first:end])


@pytest.mark.parametrize("cited", [False, True])
def test_lemmas_that_no_step_needs_are_not_checked(proof, cited, monkeypatch):
    """A thousand of the largest tables, and a last lemma that holds without any of them."""
    monkeypatch.setattr(tables, "table_bounds", None)
    count, uses = 1000, 1000 * cited
    none, first = np.zeros(count + 1, int), np.arange(26)
    arrays = {
        "size": np.append(np.full(count, 26), 34),
        "vertices": np.append(np.tile(first, count), np.arange(34)),
        "bound": none + 1,
        "exact_size": np.append(np.full(count, 7), 0),
        "subsets": none,
        "scale": none + 1,
        "rows": none,
        "uses": np.append(np.zeros(count, int), [uses, 1]),
        "use_lemma": np.append(np.arange(uses), count),
        "use_positions": np.append(np.tile(first, uses), np.arange(34)),
    }
    tree = {name: proof[1][name] for name in ("name_rank", "tree")}
    verdict = verdict_on(GRAPH, proof[0] | {"rule": "sets", "bound": 1}, tree | arrays)
    assert (verdict.valid, verdict.bound) == (True, 1)


def peak_on_one_lemma(graph, **lemma):
    """The verdict on a single lemma with a far too high bound, and the memory that it took."""
    header, arrays = opened(certificate_of(graph, threads=1, time_limit=1e-3)[1])
    n = len(arrays["name_rank"])
    own = {"size": [n], "vertices": range(n), "bound": [2**40], "scale": [1], "uses": [0, 1]}
    own |= {"exact_size": [0], "subsets": [0], "rows": [0], "use_lemma": [0]}
    own |= {"use_positions": range(n), "name_rank": arrays["name_rank"], "tree": arrays["tree"]}
    own = {name: np.array(values) for name, values in (own | lemma).items()}
    content = packed(header | {"rule": "sets", "bound": 1}, own)
    tracemalloc.start()
    verdict = milp.check_certificate(graph, content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return verdict, peak


def test_a_claim_that_leaves_every_split_open_takes_little_beside_the_table(monkeypatch):
    monkeypatch.setattr(tables, "CHUNK", 2**14)
    claim = {"subsets": [1], "subset_mask": [2**18 - 1], "subset_bound": [2**40]}
    verdict, peak = peak_on_one_lemma("cycle:18", exact_size=[3], **claim)
    assert "not ruled out" in verdict.reason and peak < 2 * (16 << 18)


def test_many_rows_at_a_hub_take_no_cell_for_each_row_and_edge(monkeypatch):
    monkeypatch.setattr(prices, "MAX_CELLS", 2**16)
    leaves, count = 256, 2**15
    star = np.zeros((leaves + 1, leaves + 1))
    star[leaves, :leaves] = star[:leaves, leaves] = 1
    ones, leaf = np.ones(count, int), np.arange(count) % leaves
    rows = {"rows": [count], "row_kind": ones, "row_terms": ones, "row_multiplier": 0 * ones}
    terms = {"term_from": leaf, "term_to": leaves * ones, "term_witness": leaf}
    verdict, peak = peak_on_one_lemma(instance_of(star), term_mark=0 * ones, **rows, **terms)
    assert "not ruled out" in verdict.reason and peak < 2 * leaves * count


@pytest.mark.parametrize("seed", range(24))
def test_sifting_loses_no_sparse_split(seed):
    n = 2 + seed % 12
    matrix = random_matrix(seed, n, "integer", 0.5).astype(int)
    pi = random_vertex_weights(seed, n, ("unit", "integer", "skewed")[seed // 2 % 3]).astype(int)
    claim = int(optimum(matrix, False, pi)) + 1
    found = tables._sparse_splits(matrix[None], pi[None] * 1.0, np.array([claim]))
    sides = {side for _, some in found for side in some.tolist()}
    for bits in itertools.product([False, True], repeat=n - 1):
        side = np.array([*bits, False])
        cut, one = int(matrix[side][:, ~side].sum()), int(pi[side].sum())
        if cut * complete_cost(pi) < claim * one * (int(pi.sum()) - one):
            assert int(side @ (1 << np.arange(n))) in sides
    no_claims = np.empty((3, 0), int)
    assert tables.table_bounds([VertexSet(matrix, pi)], 3, *no_claims)[0] < claim
