"""A run that was fitted on a sample, extended to its whole classes one share at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack

from kgcluster import progress
from kgcluster.errors import GraphStateError, ServerError
from kgcluster.graph.connection import Connection
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.table import FeatureTable
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import RunRecord
from kgcluster.graph.runs.writer import Draft, Handle
from kgcluster.results.runs import Run
from kgcluster.workflows.runs import storing
from kgcluster.workflows.runs.describing import counted
from kgcluster.workflows.runs.placing import place, present, with_medoids
from kgcluster.workflows.runs.request import Request
from kgcluster.workflows.runs.workers import Opener, Workers

_LARGEST_SHARE = 50_000
_FEWEST_SHARES_FOR_WORKERS = 8


class _Task(NamedTuple):
    """What every share of one class needs."""

    outline: Run
    position: int
    sample: bytes
    handle: Handle | None


def extended(knowledge: Knowledge, record: RunRecord, sequence: int, workers: Workers) -> RunRecord:
    """The run with all its entities in it; stored, unless the connection is read-only."""
    draft = None if knowledge.connection.read_only else storing.begin(knowledge, record.snapshots)
    snapshots, linked = [], 0
    for position, sample in enumerate(record.snapshots):
        nodes = np.sort(knowledge.instances(sample.goal))
        task = _Task(record.outline, position, sample.to_bytes(), draft.handle if draft else None)
        shares = []
        with progress.task("Placing entities", len(nodes)) as advance:
            for share, count in _placed(knowledge, task, nodes, workers):
                shares.append(share)
                linked += count
                advance(len(share.table))
        snapshots.append(with_medoids(_merged(shares), sample))
    record = counted(RunRecord(record.outline, snapshots))
    if draft is not None:
        if draft.count_members() > linked:
            raise GraphStateError("Two workers stored one share. No run was made: try again.")
        draft.write_snapshots(snapshots)
        storing.publish(draft, record, sequence, linked)
    return record


def _placed(
    knowledge: Knowledge, task: _Task, nodes: NodeIds, workers: Workers
) -> Iterator[tuple[Snapshot, int]]:
    count = -(-len(nodes) // _LARGEST_SHARE) or 1
    if workers.client is None:
        for share in np.array_split(nodes, count):
            yield _place_share(knowledge, knowledge.connection, task, share)
        return
    shares = np.array_split(nodes, max(count, min(_FEWEST_SHARES_FOR_WORKERS, len(nodes))))
    for data, linked in workers.each(_on_a_worker, (workers.opener, task), shares):
        yield Snapshot.from_bytes(data), linked


def _on_a_worker(common: tuple[Opener, _Task], nodes: NodeIds) -> tuple[bytes, int]:
    opener, task = common
    request = Request.of(task.outline.heading)
    try:
        with opener() as graph:
            reader = graph.connection
            writer = Connection(reader.driver, reader.database, reader.address)
            if task.handle:  # another worker may have died on this share
                Draft(writer, task.handle).unlink(task.position, nodes)
            # The client holds the lock, so a worker that tried to derive would wait for ever.
            with (
                reader.without_writes(),
                graph._knowledge(request.hierarchies, request.asserted_only) as knowledge,
            ):
                share, linked = _place_share(knowledge, writer, task, nodes)
    except ServerError as error:
        raise ServerError(f"On a Dask worker, which reads its own environment: {error}") from None
    return share.to_bytes(), linked


def _place_share(
    knowledge: Knowledge, writer: Connection, task: _Task, nodes: NodeIds
) -> tuple[Snapshot, int]:
    sample = Snapshot.from_bytes(task.sample)
    today = present(knowledge, RunRecord(task.outline, [sample]), sample, nodes)
    (share,) = place(knowledge, Request.of(task.outline.heading), [today])
    if task.handle is None:
        return share, 0
    return share, storing.link(knowledge, Draft(writer, task.handle), task.position, share)


def _merged(shares: Sequence[Snapshot]) -> Snapshot:
    """In the order of the keys, so that it does not matter how the shares were cut."""
    tables = [share.table for share in shares]
    whole = FeatureTable(
        np.concatenate([table.nodes for table in tables]),
        [entity for table in tables for entity in table.ids],
        [key for table in tables for key in table.keys],
        [name for table in tables for name in table.names],
        vstack([table.matrix for table in tables], "csr"),
        tables[0].features,
    )
    by_id = sorted(range(len(whole)), key=whole.ids.__getitem__)
    order = np.array(sorted(by_id, key=whole.keys.__getitem__), np.int64)
    covered = (
        np.concatenate([share.covers(label) for share in shares])[order]
        for label in range(len(shares[0].covered))
    )
    return replace(
        shares[0],
        table=whole.take(order),
        leaf=np.concatenate([share.leaf for share in shares])[order],
        score=np.concatenate([share.score for share in shares])[order],
        fits_nowhere=np.concatenate([share.fits_nowhere for share in shares])[order],
        covered=np.array([np.packbits(rows) for rows in covered]),
    )
