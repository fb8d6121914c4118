"""No change to a certificate makes the checker accept something false."""

import numpy as np
import pytest
from forging import certificate_of, opened, verdict_on
from oracles import instance_of, optimum, plain_cost, points_of_all_trees, random_matrix
from scipy.linalg import block_diag
from shapes import SHAPES, shuffled

from milp.check.common import Refusal
from milp.check.duals import Rows, validated_dual
from milp.check.facts import VertexSet
from milp.core.tree import parents_of
from milp.graphs.subgraph import subgraph_of
from milp.lp.dual import Dual
from milp.lp.relaxation import Relaxation


def proof_for(matrix, **options):
    graph = instance_of(matrix)
    return graph, *opened(certificate_of(graph, maximize=False, threads=1, **options)[1])


def overclaim(header, arrays):
    """Ask one unit more of the whole graph, and of the lemmas that it rests on."""
    header["bound"] += 1
    if "use_lemma" in arrays:
        arrays["bound"][arrays["use_lemma"][-1]] += 1


def mutated(arrays, rng):
    name = rng.choice([name for name in arrays if len(arrays[name])])
    values = arrays[name].copy()
    at, other = rng.integers(len(values), size=2)
    match rng.integers(6):
        case 0:
            values = np.delete(values, at)
        case 1:
            values[at] += rng.choice([-1, 1])
        case 2:
            values[[at, other]] = values[[other, at]]
        case 3:
            values[at] = rng.choice([0, -1, 127, 2**31, 2**62, 2**63 - 1, -(2**63)])
        case 4:
            values = values * rng.choice([0, 2, 2**40])
        case 5:
            values[at] = values[other]
    return arrays | {name: values}


@pytest.mark.parametrize("method", ["branch", "subsets"])
@pytest.mark.parametrize("shape", SHAPES)
def test_seeded_mutations(weak_duals, shape, method):
    matrix, rng = shuffled(shape, 1)[:9, :9], np.random.default_rng(0)
    graph, header, arrays = proof_for(matrix, method=method)
    true, refused = optimum(matrix), 0
    for turn in range(200):
        if turn == 100:
            overclaim(header, arrays)
        changed = mutated(arrays, rng)
        verdict = verdict_on(graph, header, changed)
        refused += not verdict.valid
        if verdict.valid:
            assert verdict.bound <= true
            assert verdict.cost == plain_cost(matrix, parents_of(changed["tree"].reshape(-1, 2)))
    assert refused > 130


@pytest.fixture
def forgery(weak_duals):
    """A proof by splits whose every lemma is sound but the last, which claims one too many."""
    graph, header, arrays = proof_for(random_matrix(3, 9, density=0.5), method="branch")
    assert arrays["uses"][-2] > 0
    overclaim(header, arrays)
    return graph, header, arrays


def test_a_forged_split_lemma(forgery):
    assert "not ruled out" in verdict_on(*forgery).reason


def test_a_lemma_that_cites_itself(forgery):
    graph, header, arrays = forgery
    arrays["uses"][-2] += 1
    arrays["use_lemma"] = np.append(arrays["use_lemma"], arrays["use_lemma"][-1])
    arrays["use_positions"] = np.append(arrays["use_positions"], arrays["use_positions"][-9:])
    assert "before it is proved" in verdict_on(graph, header, arrays).reason


def test_a_lemma_that_is_counted_twice():
    graph, header, arrays = proof_for(random_matrix(3, 9, density=0.5))
    header["bound"] *= 2
    arrays["uses"][-1] = 2
    for name in ("use_lemma", "use_positions"):
        arrays[name] = np.tile(arrays[name], 2)
    arrays["use_positions"][9:] = arrays["use_positions"][:9]
    verdict = verdict_on(graph, header, arrays)
    assert not verdict.valid and "overlap" in verdict.reason


def test_final_sets_that_overlap():
    graph, header, arrays = proof_for(block_diag(1 - np.eye(3), 1 - np.eye(4)))
    assert arrays["size"][arrays["use_lemma"]].tolist() == [3, 4]
    arrays["use_positions"][:3] = arrays["use_positions"][3:6]
    assert "overlap" in verdict_on(graph, header, arrays).reason


def test_a_lemma_on_a_heavier_set():
    matrix = np.kron(np.diag([1, 2]), 1 - np.eye(3)) + np.diag([1, 0, 0, 0, 0], 1)
    graph, header, arrays = proof_for(np.maximum(matrix, matrix.T))
    arrays["use_lemma"][:] = arrays["bound"].argmax()
    header["bound"] = 2 * int(arrays["bound"].max())
    assert "does not fit" in verdict_on(graph, header, arrays).reason


@pytest.mark.parametrize(
    ("name", "factor", "complaint"),
    [
        ("row_multiplier", -1, "multiplier is out of range"),
        ("row_multiplier", 2**36, "multiplier is out of range"),
        ("scale", 2**36, "scale is too large"),
        ("scale", 0, "scale is too large"),
    ],
)
def test_numbers_that_would_overflow_or_turn_a_row_round(forgery, name, factor, complaint):
    graph, header, arrays = forgery
    assert complaint in verdict_on(graph, header, arrays | {name: factor * arrays[name]}).reason


def test_a_forged_table_and_a_forged_subset():
    graph, header, arrays = proof_for(random_matrix(3, 11, density=0.5))
    overclaim(header, arrays)
    assert "table falls short" in verdict_on(graph, header, arrays).reason
    arrays["subset_bound"][arrays["subset_mask"].argmax()] += 1
    assert "not ruled out" in verdict_on(graph, header, arrays).reason


@pytest.mark.parametrize(
    ("rule", "proof"),
    [
        ("edges", {}),
        ("triples", {"triangles": [0]}),
        ("triples", {"triangles": [1]}),
        ("blocks", {"block": np.arange(10) // 5, "background": [0]}),
        ("blocks", {"block": np.arange(10) % 3, "background": [1]}),
    ],
)
def test_the_other_rules_reach_no_false_bound(rule, proof):
    for seed in range(10):
        graph, header, arrays = proof_for(random_matrix(seed, 10, density=0.6))
        arrays |= {name: np.array(values) for name, values in proof.items()}
        verdict = verdict_on(graph, header | {"rule": rule, "bound": header["bound"] + 1}, arrays)
        assert "does not reach" in verdict.reason


def test_a_unit_that_hides_the_weights_is_paid_for():
    matrix = random_matrix(0, 6, "real", 1.0)
    graph, header, arrays = proof_for(matrix)
    for unit in (0.3, 0.55, 1.0):
        bound = int(np.rint(graph.weights / unit).sum()) * 2
        verdict = verdict_on(
            graph, header | {"rule": "edges", "unit": unit, "bound": bound}, arrays
        )
        assert verdict.status == "feasible" and verdict.bound <= optimum(matrix)


def test_a_changed_row_is_accepted_only_if_it_holds():
    rng, complete = np.random.default_rng(0), 1 - np.eye(6, dtype=np.int64)
    points = points_of_all_trees(6)
    relaxation = Relaxation(subgraph_of(complete))
    accepted = refused = 0
    for low, high in ((0, 1), (0, 0.4), (0.5, 0.55)):
        rows = relaxation.violated_rows(rng.uniform(low, high, (15, 6)).astype(np.float32))
        arrays = Dual(rows, 1, 0).arrays()
        terms = np.array([arrays[f"term_{name}"] for name in ("from", "to", "witness", "mark")])
        for r in rng.integers(len(rows.least), size=1200):
            kind = int(arrays["row_kind"][r])
            fields = terms[:, rows.start[r] : rows.start[r + 1]].copy()
            match rng.integers(3):
                case 0:
                    kind = rng.integers(7)
                case 1:
                    fields = np.delete(fields, rng.integers(fields.shape[1]), 1)
                case 2:
                    fields[rng.integers(4), rng.integers(fields.shape[1])] = rng.integers(6)
            try:
                row = Rows(*np.array([[kind], [fields.shape[1]], [1]]), tuple(fields))
                validated_dual(VertexSet(complete, np.ones(6, np.int64)), 1, row)
            except Refusal:
                refused += 1
                continue
            accepted += 1
            values = points[tuple(fields[:3])]
            least = (values.sum(0) - 2 * values[0] * (kind == 0)).min()
            assert least >= (kind if kind < 3 else kind - 1 + kind * (kind - 1) // 2)
    assert accepted > 200 and refused > 2000
