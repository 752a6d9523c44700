"""Which clusters of one tree are which clusters of another."""

import numpy as np

from kgcluster.engine.tree import Indices, subtrees

_SAME_CLUSTER = 0.5


def shared_rows(leaf_a: Indices, nodes_a: int, leaf_b: Indices, nodes_b: int) -> Indices:
    """Entry [a, b] counts the rows in leaf a of one tree and leaf b of the other. -1 is in none."""
    both = (leaf_a >= 0) & (leaf_b >= 0)
    pairs = leaf_a[both] * nodes_b + leaf_b[both]
    return np.bincount(pairs, minlength=nodes_a * nodes_b).reshape(nodes_a, nodes_b)


def counterparts(parent_a: Indices, parent_b: Indices, shared: Indices) -> Indices:
    """Per node of b, the node of a that it continues, or -1.

    Two nodes are one cluster if they share more than half of their rows, taken together. The
    closest pairs are matched first, the roots before all.
    """
    under_a, under_b = (subtrees(parent).astype(np.float64) for parent in (parent_a, parent_b))
    common = under_a @ shared @ under_b.T
    either = common[:, :1] + common[:1, :] - common
    jaccard = common / np.maximum(either, 1)
    jaccard[0, 0] = 2
    match, taken = np.full(len(parent_b), -1), set()
    pairs = np.argwhere(jaccard > _SAME_CLUSTER)
    for a, b in pairs[np.argsort(-jaccard[tuple(pairs.T)], kind="stable")].tolist():
        if match[b] < 0 and a not in taken:
            match[b] = a
            taken.add(a)
    return match
