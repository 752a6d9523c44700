"""Two runs side by side: what became of each cluster, and which clusters keep their numbers."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from kgcluster.engine.matching import counterparts, shared_rows
from kgcluster.engine.measures import adjusted_rand
from kgcluster.engine.tree import Indices
from kgcluster.graph.features.table import FeatureTable
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import RunRecord
from kgcluster.logic.statements import BLANK_PREFIX
from kgcluster.results.run_uses import Brief, Change, ChangeKind, Move, RunDiff
from kgcluster.results.runs import Named, Some

_MAIN_SHARE = 1 / 3
"""Two leaves are related if what they share is this much of either."""
_KINDS: dict[tuple[int, int], ChangeKind] = {
    (1, 1): "kept",
    (1, 2): "split",
    (2, 1): "merged",
    (2, 2): "regrouped",
    (0, 1): "appeared",
    (1, 0): "vanished",
}
"""By how many related leaves there are before and after; 2 stands for several."""


def identities(table: FeatureTable) -> list[str]:
    """Per row, its id; or its key, if the user's graph gives several nodes that id."""
    if table.keys == table.ids:
        return table.ids
    return [
        key if key.startswith(BLANK_PREFIX) else id
        for id, key in zip(table.ids, table.keys, strict=True)
    ]


def rows_among(ids: Sequence[str], earlier: Sequence[str]) -> Indices:
    """Per id, its row in `earlier`, or -1."""
    if ids == earlier:
        return np.arange(len(ids))
    row_of = {entity: row for row, entity in enumerate(earlier)}
    return np.array([row_of.get(entity, -1) for entity in ids], dtype=np.int64)


def stable_numbers(snapshots: Sequence[Snapshot], earlier: Sequence[Snapshot]) -> list[Indices]:
    """Per class and node, the number of the same cluster in the earlier run, or an unused one."""
    fresh = count(max((int(old.number.max()) + 1 for old in earlier), default=0))
    numbers = []
    for position, new in enumerate(snapshots):
        number = np.full(len(new.parent), -1)
        if earlier:
            old = earlier[position]
            rows = rows_among(identities(new.table), identities(old.table))
            old_leaf = np.where(rows >= 0, old.leaf[rows], -1)
            shared = shared_rows(old_leaf, len(old.parent), new.leaf, len(new.parent))
            match = counterparts(old.parent, new.parent, shared)
            number = np.where(match >= 0, old.number[match], -1)
        for node in reading_order(new.parent):
            if number[node] < 0:
                number[node] = next(fresh)
        numbers.append(number)
    return numbers


def reading_order(parent: Indices) -> list[int]:
    """The nodes of a tree, each right before those under it."""
    order, waiting = [], [0]
    while waiting:
        order.append(waiting.pop())
        waiting += np.flatnonzero(parent == order[-1])[::-1].tolist()
    return order


class _Partition(NamedTuple):
    ids: list[str]
    entities: list[Named]
    leaves: list[Brief]
    leaf: Indices
    """Per entity, its place in `leaves`; -1 if nothing is known of it."""

    @classmethod
    def of(cls, record: RunRecord) -> _Partition:
        leaves = record.outline.leaves
        place = {leaf.number: at for at, leaf in enumerate(leaves)}
        ids: list[str] = []
        entities: list[Named] = []
        found = []
        for snapshot in record.snapshots:
            table = snapshot.table
            ids += identities(table)
            entities += map(Named, table.keys, table.names)
            by_node = np.array([*(place.get(n, -1) for n in snapshot.number.tolist()), -1])
            found.append(by_node[snapshot.leaf])
        return cls(ids, entities, list(map(Brief.of, leaves)), np.concatenate(found))

    def cluster_of(self, row: int) -> str | None:
        return self.leaves[self.leaf[row]].id if self.leaf[row] >= 0 else None

    def some(self, rows: Indices) -> Some:
        return Some.of(len(rows), (self.entities[row] for row in rows))


def compare(first: RunRecord, second: RunRecord) -> RunDiff:
    a, b = _Partition.of(first), _Partition.of(second)
    in_a = rows_among(b.ids, a.ids)
    rows_b = np.flatnonzero(in_a >= 0)
    rows_a = in_a[rows_b]
    leaf_a, leaf_b = a.leaf[rows_a], b.leaf[rows_b]
    shared = shared_rows(leaf_a, len(a.leaves), leaf_b, len(b.leaves))
    smaller = np.minimum.outer(*([leaf.size for leaf in side.leaves] for side in (a, b)))
    related = (shared > 0) & (shared >= _MAIN_SHARE * smaller)
    both_known = (leaf_a >= 0) & (leaf_b >= 0)
    stayed = np.where(both_known, related[leaf_a, leaf_b], (leaf_a < 0) & (leaf_b < 0))
    moved = (
        Move(b.entities[row_b].id, b.entities[row_b].name, a.cluster_of(row_a), b.cluster_of(row_b))
        for row_a, row_b in zip(rows_a[~stayed].tolist(), rows_b[~stayed].tolist(), strict=True)
    )
    return RunDiff(
        before=first.outline.name,
        after=second.outline.name,
        shared=len(rows_b),
        agreement=adjusted_rand(leaf_a + 1, leaf_b + 1) if len(rows_b) else 0.0,
        changes=tuple(_changes(a.leaves, b.leaves, np.argwhere(related))),
        moved=tuple(moved),
        added=b.some(np.flatnonzero(in_a < 0)),
        removed=a.some(np.flatnonzero(rows_among(a.ids, b.ids) < 0)),
    )


def _changes(before: list[Brief], after: list[Brief], related: Indices) -> list[Change]:
    from scipy.sparse.csgraph import connected_components

    size = len(before) + len(after)
    ends = related[:, 0], related[:, 1] + len(before)
    links = coo_array((np.ones(len(related)), ends), shape=(size, size))
    families, family = connected_components(links, directed=False)
    changes = []
    for one in range(families):
        old = tuple(before[at] for at in np.flatnonzero(family[: len(before)] == one))
        new = tuple(after[at] for at in np.flatnonzero(family[len(before) :] == one))
        changes.append(Change(_KINDS[min(len(old), 2), min(len(new), 2)], old, new))
    return changes
