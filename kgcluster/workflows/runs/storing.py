"""Write-back, with the check that no node gets another's membership."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.positions import positions_in
from kgcluster.graph.features.pull import table_of
from kgcluster.graph.features.terms import BLANK
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import RunRecord
from kgcluster.graph.runs.writer import Draft

log = logging.getLogger("kgcluster")


def begin(knowledge: Knowledge, snapshots: Sequence[Snapshot]) -> Draft:
    return Draft.begin(knowledge.connection, knowledge.nodes.key_expression("entity"), snapshots)


def store(knowledge: Knowledge, record: RunRecord, sequence: int) -> None:
    """The caller holds the lock."""
    draft = begin(knowledge, record.snapshots)
    with ThreadPoolExecutor(1) as background:
        blobs = background.submit(draft.write_snapshots, record.snapshots)
        linked = sum(link(knowledge, draft, *numbered) for numbered in enumerate(record.snapshots))
        blobs.result()
    publish(draft, record, sequence, linked)


def link(knowledge: Knowledge, draft: Draft, position: int, snapshot: Snapshot) -> int:
    """Link the snapshot's entities to their clusters. Returns how many are linked."""
    linked = draft.link_members(position, snapshot)
    linked -= draft.unlink(position, _strangers(knowledge, snapshot))
    draft.link_possible_members(position, snapshot)
    return linked


def publish(draft: Draft, record: RunRecord, sequence: int, linked: int) -> None:
    draft.publish(record, sequence)
    if lost := record.outline.heading.entities - linked:
        log.warning(
            "%s of the entities were deleted or replaced meanwhile, and have no link to their "
            "cluster. `kgcluster assign` brings the run up to date.",
            f"{lost:,}",
        )


def _strangers(knowledge: Knowledge, snapshot: Snapshot) -> NodeIds:
    """The nodes without an id of their own that are not, by their facts, the ones that were read.

    Neo4j gives a deleted node's number, and its element id, to a new node.
    """
    table = snapshot.table
    nameless = np.array([key.startswith(BLANK) for key in table.keys], np.bool_)
    if not nameless.any():
        return table.nodes[:0]
    nodes = table.nodes[nameless]
    members = np.intersect1d(nodes, knowledge.instances(snapshot.goal))
    today = table_of(knowledge, members, table.features)
    differing = today.matrix != table.matrix[positions_in(table.nodes, today.nodes)]
    return np.setdiff1d(nodes, today.nodes[np.diff(differing.indptr) == 0])
