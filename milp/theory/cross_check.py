"""An answer on disjoint prisms is compared with the paper's optimum, 48k²."""

from milp.core.errors import VerificationError
from milp.results.result import Result
from milp.theory.plain import is_plain


def cross_check(result: Result) -> None:
    """When maximizing on disjoint unweighted prisms, raise unless cost ≤ optimum ≤ bound.

    The optimum is the cost of the answer's own tree, normalized.
    """
    if result.sense != "maximize" or result.n % 6 or 2 * result.m != 3 * result.n:
        return
    if not is_plain(result.instance):
        return
    from milp.theory.normalization import normalize
    from milp.theory.prism import find_prisms

    if find_prisms(result.instance) is None:
        return
    optimum = normalize(result.instance, result.tree).cost
    if not result.cost <= optimum <= result.bound:
        raise VerificationError(
            f"on {result.n // 6} prisms the tree normalizes to the maximum, {optimum}, which "
            f"contradicts a cost of {result.cost} with a bound of {result.bound}"
        )
