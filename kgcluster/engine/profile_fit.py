"""The scores, medoids and model of a finished `hbam-profile` clustering.

All are exact, and take one pass: the mean cosine of a row to a cluster is a product with its sum.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcluster.engine.measures import lowest_usual, silhouettes
from kgcluster.engine.merging import Dendrogram, products
from kgcluster.engine.moves import Profiles
from kgcluster.engine.tree import Fit, Floats, Indices, Tree, leaves_of, subtrees
from kgcluster.engine.vectors import row_range

BLOCK_CELLS = 1 << 18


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
    sizes = np.bincount(leaf)
    lengths = np.sqrt(np.sum(under @ products(sums) * under, axis=1))

    own, nearest_other, medoid = _compared(vectors, sums, parent, leaf)
    length = lengths[leaf]
    to_others = (own - 1) / np.maximum(sizes - 1, 1)[leaf]
    # The score that a row would get had it not been fitted: ‖S − x‖² = ‖S‖² − 2S·x + 1.
    as_newcomer = (own - 1) / np.sqrt(np.maximum(length**2 - 2 * own + 1, 1))
    score = np.clip(own / length, 0, 1)
    measures = {
        "cohesion": np.minimum(lengths / (under @ sizes[leaves]), 1),
        "silhouette": silhouettes(parent, leaf, 1 - to_others, 1 - nearest_other),
    }
    model = {
        "parent": parent,
        "scales": scales,
        "sums": sums,
        "floor": lowest_usual(leaf, as_newcomer),
    }
    return Fit(Tree(parent, dendrogram.step, medoid, leaf, score, notes, measures), model)


def _compared(
    vectors: csr_array, sums: NDArray[np.float32], parent: Indices, leaf: Indices
) -> tuple[Floats, Floats, Indices]:
    """Per row, its total cosine to its leaf and best mean cosine to another; then the medoids."""
    leaves, under, nodes = leaves_of(parent), subtrees(parent), len(parent)
    shares = (1 / np.bincount(leaf)[leaves, None]).astype(np.float32)
    own, nearest_other = np.empty(len(leaf)), np.empty(len(leaf))
    medoid, centrality = np.zeros(nodes, dtype=np.int64), np.zeros(nodes)
    size = max(BLOCK_CELLS // nodes, 2048)
    for start in range(0, len(leaf), size):
        block = slice(start, min(start + size, len(leaf)))
        homes = leaf[block]
        totals = np.zeros((nodes, len(homes)), dtype=np.float32)
        totals[leaves] = (row_range(vectors, block) @ sums).T
        for node in range(nodes - 1, 0, -1):
            totals[parent[node]] += totals[node]
        own[block] = totals[homes, np.arange(len(homes))]
        of_members = totals * under.take(homes, axis=1)
        nearest_other[block] = ((totals - of_members)[leaves] * shares).max(axis=0)
        best = of_members.argmax(axis=1)
        most = of_members[np.arange(nodes), best]
        medoid[most > centrality] = start + best[most > centrality]
        centrality = np.maximum(centrality, most)
    return own, nearest_other, medoid
