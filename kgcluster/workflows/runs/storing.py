"""Write-back, with the check that no node gets another's membership."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import NDArray

from kgcluster import progress
from kgcluster.engine.tree import leaves_of
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.pull import table_of
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.positions import positions_in
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import RunRecord
from kgcluster.graph.runs.writer import Draft
from kgcluster.logic.statements import BLANK_PREFIX

log = logging.getLogger("kgcluster")


def begin(knowledge: Knowledge, snapshots: Sequence[Snapshot]) -> Draft:
    return Draft.begin(knowledge.connection, knowledge.nodes.key_expression("entity"), snapshots)


@contextmanager
def background() -> Iterator[ThreadPoolExecutor]:
    """Threads that wait for the server. After an error or Ctrl-C, they start nothing more."""
    pool = ThreadPoolExecutor(2)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


class Linking:
    """Links the entities of a snapshot, leaf by leaf. No two leaves need the same lock."""

    def __init__(
        self, pool: ThreadPoolExecutor, draft: Draft, position: int, snapshot: Snapshot
    ) -> None:
        self._pool, self._draft, self._position, self._snapshot = pool, draft, position, snapshot
        self._started: list[Future[int]] = []
        self.start(-1, lambda: np.full(len(snapshot.table), True))

    def start(self, node: int, covered: Callable[[], NDArray[np.bool_]]) -> None:
        """`covered` gives the rows of which the node's label is true."""

        def link() -> int:
            return self._draft.link_members(self._position, self._snapshot, node, covered())

        self._started.append(self._pool.submit(link))

    def finish(self, knowledge: Knowledge) -> int:
        """Returns how many entities are linked."""
        linked = 0
        with progress.task("Storing memberships", len(self._snapshot.table)) as advance:
            for leaf in self._started:
                linked += leaf.result()
                advance(leaf.result())
        linked -= self._draft.unlink(self._position, _strangers(knowledge, self._snapshot))
        self._draft.link_possible_members(self._position, self._snapshot)
        return linked


def link(knowledge: Knowledge, draft: Draft, position: int, snapshot: Snapshot) -> int:
    """Link the entities of a snapshot that has its labels. Returns how many are linked."""
    with background() as pool:
        linking = Linking(pool, draft, position, snapshot)
        for node in leaves_of(snapshot.parent).tolist():
            linking.start(node, partial(snapshot.covers, node))
        return linking.finish(knowledge)


def store(knowledge: Knowledge, record: RunRecord, sequence: int) -> None:
    """The caller holds the lock."""
    draft = begin(knowledge, record.snapshots)
    linked = sum(link(knowledge, draft, *numbered) for numbered in enumerate(record.snapshots))
    draft.write_snapshots(record.snapshots)
    publish(draft, record, sequence, linked)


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
    nameless = np.array([key.startswith(BLANK_PREFIX) for key in table.keys], np.bool_)
    if not nameless.any():
        return table.nodes[:0]
    nodes = table.nodes[nameless]
    members = np.intersect1d(nodes, knowledge.instances(snapshot.goal))
    today = table_of(knowledge, members, table.features)
    differing = today.matrix != table.matrix[positions_in(table.nodes, today.nodes)]
    return np.setdiff1d(nodes, today.nodes[np.diff(differing.indptr) == 0])
