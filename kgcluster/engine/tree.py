"""What every clustering method returns, and what a fitted model says about new rows."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kgcluster.errors import InputError, LimitError

MOST_CLUSTERS = 1000
MOST_PROFILE_CELLS = 500_000_000

Indices: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Model: TypeAlias = dict[str, NDArray[Any]]
"""All that placing a row needs, as plain arrays that can be stored without pickling."""


@dataclass(frozen=True)
class Tree:
    """Clusters of the rows of a matrix.

    Nodes are numbered in the order in which they were made: the root is 0, `parent[i] < i`, and
    `step` never falls. So a coarser level is a prefix of the nodes, and keeps their numbers.
    Every row is in one leaf, and every leaf has a row. A single cluster is a root that is a leaf.
    """

    parent: Indices
    """Per node; -1 for the root."""
    step: Indices
    """Per node, which split made it, counting from 1. Siblings share it."""
    medoid: Indices
    """Per node, its most central row."""
    leaf: Indices
    """Per row, its node."""
    score: Floats
    """Per row, from 0 to 1: how well it fits its leaf."""
    notes: tuple[str, ...] = ()
    """Whole sentences for the user, such as why there are fewer clusters than asked for."""
    measures: dict[str, Floats] = field(default_factory=dict)
    """Per node, by name, such as "cohesion" and "silhouette"; NaN where one does not apply."""

    @classmethod
    def flat(
        cls, labels: Indices, medoids: Indices, score: Floats, notes: tuple[str, ...] = ()
    ) -> Tree:
        """Clusters 0..k-1 as nodes 1..k under the root; a lone cluster is the root itself.

        `medoids` has the root's first, then one for each cluster.
        """
        clusters = len(medoids) - 1 if len(medoids) > 2 else 0
        parent = np.array([-1] + [0] * clusters)
        leaf = labels.astype(np.int64) + (clusters > 0)
        return cls(parent, parent + 1, medoids[: clusters + 1], leaf, score, notes)

    @property
    def leaves(self) -> Indices:
        return leaves_of(self.parent)

    @property
    def sizes(self) -> Indices:
        """Per node, the number of rows at or under it."""
        in_leaf = np.bincount(self.leaf, minlength=len(self.parent))
        sizes: Indices = subtrees(self.parent) @ in_leaf
        return sizes

    @property
    def labels(self) -> Indices:
        """Per row, the rank of its leaf: 0..k-1."""
        return np.searchsorted(self.leaves, self.leaf)

    def children(self, node: int) -> Indices:
        return np.flatnonzero(self.parent == node)

    def members(self, node: int) -> Indices:
        """The rows at or under a node, in order."""
        return np.flatnonzero(subtrees(self.parent)[node][self.leaf])

    def cut(self, k: int) -> Tree:
        """The finest level with at most k leaves. Scores stay those of the original leaves."""
        home = cut_homes(self.parent, self.step, k)
        kept = int(home.max()) + 1
        return replace(
            self,
            parent=self.parent[:kept],
            step=self.step[:kept],
            medoid=self.medoid[:kept],
            leaf=home[self.leaf],
            measures={name: values[:kept] for name, values in self.measures.items()},
        )


class Fit(NamedTuple):
    tree: Tree
    model: Model


class Placement(NamedTuple):
    """Per row: its leaf, its score there, and whether it fits that leaf too badly to trust."""

    leaf: Indices
    score: Floats
    fits_nowhere: NDArray[np.bool_]


class Reason(NamedTuple):
    """A feature that a row has, or lacks, and how far that favours one node over another."""

    feature: int
    present: bool
    strength: float


class Decision(NamedTuple):
    """One step down the tree: the node taken, and its best sibling, with the row's fit to each."""

    node: int
    score: float
    runner_up: int
    runner_up_score: float
    reasons: tuple[Reason, ...]
    """Strongest first."""


def leaves_of(parent: Indices) -> Indices:
    return np.setdiff1d(np.arange(len(parent)), parent)


def path_to(parent: Indices, node: int) -> list[int]:
    """The nodes from the root down to `node`, both included."""
    path = [node]
    while parent[path[-1]] >= 0:
        path.append(int(parent[path[-1]]))
    return path[::-1]


def subtrees(parent: Indices) -> NDArray[np.bool_]:
    """Entry [a, b] says whether node b is a or lies under it."""
    under = np.eye(len(parent), dtype=np.bool_)
    for node in range(len(parent) - 1, 0, -1):
        under[parent[node]] |= under[node]
    return under


def cut_homes(parent: Indices, step: Indices, k: int) -> Indices:
    """Per node, the node that stands for it at the finest level with at most k leaves."""
    # Each step adds its nodes, and turns one leaf into an inner node.
    nodes_after = np.cumsum(np.bincount(step))
    leaves_after = nodes_after - np.arange(len(nodes_after))
    kept = nodes_after[leaves_after <= max(k, 1)][-1]
    home = np.arange(len(parent))
    for node in range(kept, len(parent)):
        home[node] = home[parent[node]]
    return home


def check_request(shape: tuple[int, int], k: int | None) -> None:
    """Refuse to fit no rows, or more clusters than the limits allow."""
    rows, features = shape
    if rows == 0:
        raise InputError("There is nothing to cluster: the matrix has no rows.")
    if k is None:
        return
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")
    most = min(MOST_CLUSTERS, MOST_PROFILE_CELLS // max(features, 1))
    if min(k, rows) > most:
        raise LimitError(
            f"{k:,} clusters is more than the limit of {most:,} for {features:,} features. "
            "Ask for fewer, and then cluster each of those."
        )


def fewer_clusters(found: int, k: int, reason: str | None = None) -> str:
    reason = reason or "no feature tells the members of any cluster apart"
    return f"Found {found} of the {k} clusters asked for, because {reason}."
