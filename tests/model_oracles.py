"""What the models' variables mean, stated apart from the models."""

import numpy as np
import oracles


def values_of(formulation, parent):
    """What each variable means, from its name and the tree's clusters alone."""
    clusters = sorted(oracles.clusters_of(parent, formulation.n), key=len)
    values = []
    for name in formulation.names():
        letter, *numbers = name.split("_")
        i, j, k = map(int, numbers)
        joint = next(cluster for cluster in clusters if {i, j} <= cluster)
        values.append({"x": k not in joint, "z": k in joint, "u": len(joint) > k}[letter])
    return np.array(values, np.int64)
