"""What each column of a report means. A table shows these words beside it."""

from milp.bench.measures import QUICK_SECONDS, SHIFT_SECONDS

MEANINGS = {
    "instance": "the graph; (max) if its cost is maximized",
    "n": "vertices",
    "m": "edges",
    "configuration": "the method, with its options",
    "seed": "of the run's random choices",
    "mode": "assisted: the outside solver gets our tree, rows and bound; plain: the bare model",
    "runs": "instances × seeds",
    "solved": "runs proved optimal within the time limit",
    f"within {QUICK_SECONDS} s": f"runs solved in {QUICK_SECONDS} s or less",
    "mean seconds": f"to a proof: the geometric mean shifted by {SHIFT_SECONDS:g} s, with "
    "unsolved runs charged the limit",
    "mean gap": "from the run's own bound to its cost, over the unsolved runs with a bound",
    "trees": "runs that gave a verified tree",
    "best trees": "runs whose tree is as good as any known",
    "mean excess": "how much worse the trees are than the optimum, or where that is unknown the "
    "best bound, or else the best tree; runs with no tree are left out",
    "real seconds": "the mean time of the runs that gave a tree",
    "worst excess": "the largest excess of any run",
    "excess over": "what the runs' trees were measured against",
    "primal integral": "the relative distance from the best tree known, integrated over the time "
    "limit, in seconds; lower is better",
    "behind known": "runs whose cost or bound is worse than a table of known values has",
    "faster than recurrence": "by total time; the plain recurrence's is extrapolated from the "
    "yardstick, by a factor of 3 for each vertex",
    "failures": "runs that gave no tree, or a false answer",
    "both solved": "runs that both this and the first configuration solved",
    "time ratio": "time ÷ the first configuration's, where both solved; over runs, the geometric "
    "mean",
    "total time ratio": "the same for total times, with unsolved runs charged the limit",
    "cost ratio": "cost ÷ the first configuration's, inverted where higher is better, so above 1 "
    "is worse; over runs, the geometric mean",
    "outcome": "optimal or feasible: a verified tree, with or without a bound that meets its cost",
    "seconds": "on the clock, without loading and compiling",
    "cost": "of the run's tree, recomputed outside the run",
    "bound": "the run claims that no tree is better",
    "gap": "from the bound to the cost, as a share of the cost",
    "excess": "how much worse the tree is than the optimum, or else the best bound or tree known",
    "yardsticks": "seconds ÷ the plain recurrence's on 20 vertices",
    "behind": "where a table of known values is ahead of the run",
    "reason": "why the run ended without a proof, or without a tree",
    "nodes": "of the outside solver's search, as it counts them",
    "root bound": "the bound before any branching",
    "root gap": "from the root bound to the best tree known",
    "variables": "of the integer program",
    "rows": "of the integer program",
    "certificate bytes": "the size of the proof",
    "check seconds": "to check the proof again",
    "peak MiB": "resident memory, child processes included",
}
