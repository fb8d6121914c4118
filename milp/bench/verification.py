"""Checking a run's claims against its graph, outside the process that made them."""

from dataclasses import replace

from milp.bench.runs import Answer, Job
from milp.core.errors import InputError, VerificationError
from milp.core.instance import short_decimals
from milp.core.progress import REAL_GAP
from milp.core.verify import verified_cost
from milp.io import tree_from_text
from milp.results.result import figure

# Sums of real weights may differ by this much, relatively, with the order of their terms.
ROUNDING = 1e-13


def exceeds(value: float, other: float) -> bool:
    """Whether `value` is above `other` by more than floating-point rounding."""
    if isinstance(value, int) and isinstance(other, int):
        return value > other
    return value - other > ROUNDING * max(abs(value), abs(other))


def verified(answer: Answer, job: Job) -> Answer:
    """The answer with the cost and the outcome that its tree bears out, or a `false` one."""
    if answer.newick is None:
        return answer
    try:
        cost = _cost(answer.newick, job)
        _check_claims(answer, cost, 1 if job.setting.sense == "minimize" else -1)
    except (InputError, VerificationError) as error:
        return Answer("false", str(error), answer.seconds, newick=answer.newick)
    is_exact = job.instance.decimals and short_decimals(job.instance.vertex_weights)
    allowed_gap = 0 if is_exact else REAL_GAP
    closed = answer.bound is not None and abs(cost - answer.bound) <= allowed_gap * abs(cost)
    if answer.outcome == "optimal" and not closed:
        return Answer("false", f"it says optimal at a cost of {cost} with the bound {answer.bound}")
    optimal = closed and answer.outcome != "feasible"
    return replace(answer, outcome="optimal" if optimal else "feasible", cost=cost)


def _cost(newick: str, job: Job) -> float:
    graph = job.instance
    # Only here does a node with many children never beat the binary trees that refine it.
    any_shape = job.setting.sense == "minimize" and graph.weights.min(initial=0) >= 0
    return verified_cost(graph, tree_from_text(newick, graph), binary=not any_shape)


def _check_claims(answer: Answer, cost: float, sign: int) -> None:
    if answer.cost is not None and abs(answer.cost - cost) > REAL_GAP * abs(cost):
        raise VerificationError(f"it claims {figure(answer.cost)} for a tree of {figure(cost)}")
    if answer.bound is not None and exceeds(sign * answer.bound, sign * cost):
        raise VerificationError(
            f"its bound {figure(answer.bound)} is past its own tree of {figure(cost)}"
        )
