"""A permutation test of whether any features go together.

Code lengths ask whether clusters pay for themselves, which a small class seldom lets them do. This
asks less, and so tells weak structure from none.
"""

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from kgcluster.engine.levels import numbered
from kgcluster.engine.tree import Floats, Indices

MOST_ROWS = 300
MOST_FEATURES = 400
SHUFFLES = 60
LEAST_DEVIATIONS = 8
"""So many because, for a few features, the statistic has a long tail."""


def features_go_together(
    bits: csr_array, weights: Floats | None, variables: Indices | None
) -> bool:
    """Whether the squared correlations sum to far more than when each variable is shuffled."""
    rng = np.random.default_rng(0)
    sample = bits[rng.permutation(bits.shape[0])[:MOST_ROWS]]
    rows = sample.shape[0]
    counts = np.bincount(sample.indices, minlength=bits.shape[1])
    rarer_side = np.minimum(counts, rows - counts)
    kept = np.argsort(-rarer_side, kind="stable")[:MOST_FEATURES]
    kept = kept[rarer_side[kept] >= 2]
    if len(kept) < 2:
        return False
    columns = (sample[:, kept].toarray() != 0).astype(np.float64)
    columns = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    columns *= 1 if weights is None else weights[kept]
    variable = np.unique(numbered(variables, bits.shape[1])[kept], return_inverse=True)[1]
    in_order = np.tile(np.arange(rows)[:, None], variable.max() + 1)

    def statistic(order: Indices) -> float:
        shuffled = np.take_along_axis(columns, order[:, variable], axis=0)
        return float(np.sum((shuffled.T @ shuffled / rows) ** 2))

    with threadpool_limits(1):  # the products are too small to share out
        by_chance = [statistic(rng.permuted(in_order, axis=0)) for _ in range(SHUFFLES)]
    excess = statistic(in_order) - np.mean(by_chance)
    return bool(excess > LEAST_DEVIATIONS * np.std(by_chance) + 1e-6)
