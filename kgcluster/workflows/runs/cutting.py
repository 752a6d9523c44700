"""A stored run at a coarser level."""

from dataclasses import replace

import numpy as np

from kgcluster.engine.tree import cut_homes, leaves_of
from kgcluster.graph.runs.store import RunRecord


def cut(record: RunRecord, k: int) -> RunRecord:
    """The finest level of each tree that has at most k leaves, to look at but not to store."""
    snapshots, numbers, leaves = [], set(), 0
    for snapshot in record.snapshots:
        home = cut_homes(snapshot.parent, snapshot.step, k)
        snapshots.append(replace(snapshot, leaf=np.append(home, -1)[snapshot.leaf]))
        numbers.update(snapshot.number[home].tolist())
        leaves += len(leaves_of(snapshot.parent[: home.max() + 1]))
    clusters = tuple(c for c in record.outline.clusters if c.number in numbers)
    ids = {cluster.id for cluster in clusters}
    outline = replace(
        record.outline,
        heading=replace(record.outline.heading, clusters=leaves),
        clusters=clusters,
        blocks=tuple(b for b in record.outline.blocks if {b.source, b.target} <= ids),
    )
    return RunRecord(outline, snapshots)
