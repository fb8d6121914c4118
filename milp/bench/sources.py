"""The graphs of a suite: anything that `milp.load` reads, formulas, and samples of data sets."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from milp.core.arrays import Floats
from milp.core.errors import InputError
from milp.core.extras import require
from milp.core.instance import Instance
from milp.io import load

_SAMPLE = re.compile(r"(iris|wine):(\d{1,6}):(\d{1,9})")
# What lies beside graphs in a folder.
_NOT_A_GRAPH = re.compile(
    r"\..*|(readme|licen[cs]e|notice|copying)(\..*)?|.*\.(md|rst|toml|nwk|newick|py|sh|log|html|tex|pdf)",
    re.IGNORECASE,
)


def graph_of(source: Path | str, options: Mapping[str, Any]) -> Instance:
    if isinstance(source, Path) and source.suffix.lower() == ".cnf":
        from milp.api.paper import reduce_formula

        return load(reduce_formula(source).graph, **options)
    if isinstance(source, str) and (sample := _SAMPLE.fullmatch(source)):
        rows = _sample(sample[1], int(sample[2]), int(sample[3]))
        return load(rows, **{"features": "cosine", **options})
    return load(source, **options)


def graph_files(folder: Path) -> list[Path]:
    try:
        files = [path for path in folder.iterdir() if path.is_file()]
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    return sorted(path for path in files if not _NOT_A_GRAPH.fullmatch(path.name))


def _sample(name: str, size: int, seed: int) -> Floats:
    """Rows drawn from a data set that scikit-learn ships."""
    rows = getattr(require("sklearn.datasets", extra="sklearn"), f"load_{name}")().data
    if not 1 <= size <= len(rows):
        raise InputError(f"{name} has {len(rows)} rows to draw from, not {size}")
    drawn = np.random.RandomState(seed).permutation(len(rows))[:size]
    return rows[np.sort(drawn)]
