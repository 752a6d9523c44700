"""The scores, medoids and model of a finished `hbam-profile` clustering.

All are exact, and take one pass: the mean cosine of a row to a cluster is a product with its sum.
"""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.engine.measures import lowest_usual, silhouettes
from kgcluster.engine.merging import Dendrogram, products
from kgcluster.engine.moves import Profiles
from kgcluster.engine.tree import Fit, Floats, Indices, Tree, leaves_of, subtrees

BLOCK_ROWS = 8192


def described_fit(
    vectors: csr_array,
    scales: Floats,
    dendrogram: Dendrogram,
    profiles: Profiles,
    labels: Indices,
    notes: tuple[str, ...],
) -> Fit:
    parent, leaves = dendrogram.parent, leaves_of(dendrogram.parent)
    leaf = dendrogram.node_of[labels]
    under = subtrees(parent)[:, leaves]
    sums = profiles.sums @ (dendrogram.node_of[:, None] == leaves).astype(np.float32)
    sizes = np.bincount(leaf)[leaves]
    lengths = np.sqrt(np.sum(under @ products(sums) * under, axis=1))

    own, nearest_other = np.empty(len(leaf)), np.empty(len(leaf))
    medoid, centrality = np.zeros(len(parent), dtype=np.int64), np.full(len(parent), -1.0)
    by_leaf = np.split(np.argsort(leaf.astype(np.int16), kind="stable"), sizes.cumsum()[:-1])
    for rank, members in enumerate(by_leaf):
        path = np.flatnonzero(under[:, rank])
        for start in range(0, len(members), BLOCK_ROWS):
            rows = members[start : start + BLOCK_ROWS]
            dots = np.ascontiguousarray((vectors[rows] @ sums).T, dtype=np.float64)
            totals = under[path] @ dots
            better = totals.max(axis=1) > centrality[path]
            centrality[path[better]] = totals.max(axis=1)[better]
            medoid[path[better]] = rows[totals.argmax(axis=1)[better]]
            own[rows] = dots[rank]
            dots[rank] = 0
            nearest_other[rows] = (dots / sizes[:, None]).max(axis=0)

    length = lengths[leaf]
    to_others = (own - 1) / np.maximum(np.bincount(leaf) - 1, 1)[leaf]
    # The score that a row would get had it not been fitted: ‖S − x‖² = ‖S‖² − 2S·x + 1.
    as_newcomer = (own - 1) / np.sqrt(np.maximum(length**2 - 2 * own + 1, 1))
    score = np.clip(own / length, 0, 1)
    measures = {
        "cohesion": np.minimum(lengths / (under @ sizes), 1),
        "silhouette": silhouettes(parent, leaf, 1 - to_others, 1 - nearest_other),
    }
    model = {
        "parent": parent,
        "scales": scales,
        "sums": sums,
        "floor": lowest_usual(by_leaf, as_newcomer),
    }
    return Fit(Tree(parent, dendrogram.step, medoid, leaf, score, notes, measures), model)
