"""Hierarchical clustering of provably best Dasgupta cost."""

from importlib import import_module
from typing import Any

# Names load on first use, so that importing the package or its checker loads no solver.
_HOMES = {
    "solve": "milp.api.solving",
    "cut": "milp.api.cutting",
    "hierarchy": "milp.api.cutting",
    "score": "milp.api.scoring",
    "evaluate": "milp.api.scoring",
    "certify": "milp.api.certifying",
    "check_certificate": "milp.api.checking",
    "export": "milp.api.exchange",
    "formulate": "milp.api.formulating",
    "decode": "milp.api.exchange",
    "normalize": "milp.api.paper",
    "well_behaved": "milp.api.paper",
    "census": "milp.api.paper",
    "reduce_formula": "milp.api.paper",
    "load": "milp.io",
    "save": "milp.io.outputs",
    "plot": "milp.io.pictures",
    "DasguptaClustering": "milp.estimator",
    "Instance": "milp.core.instance",
    "Hierarchy": "milp.results.hierarchy",
    "Result": "milp.results.result",
    "Tree": "milp.core.tree",
    "InputError": "milp.core.errors",
    "AmbiguousInput": "milp.io.questions",
    "VerificationError": "milp.core.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'milp' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
