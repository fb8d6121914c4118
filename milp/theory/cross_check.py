"""An answer on disjoint prisms is compared with the paper's optimum, 48k²."""

from milp.core.errors import VerificationError
from milp.core.result import Result


def cross_check(result: Result) -> None:
    """Raise unless cost ≤ 48k² ≤ bound, when maximizing on k disjoint unweighted prisms."""
    if result.sense != "maximize" or result.n % 6 or 2 * result.m != 3 * result.n:
        return
    from milp.theory.prism import find_prisms

    prisms = find_prisms(result.instance)
    if prisms is None:
        return
    optimum = 48 * len(prisms) ** 2
    if not result.cost <= optimum <= result.bound:
        raise VerificationError(
            f"the maximum on {len(prisms)} prisms is {optimum}, which contradicts "
            f"a cost of {result.cost} with a bound of {result.bound}"
        )
