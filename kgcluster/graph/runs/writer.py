"""Writing and removing runs. The caller holds the graph's lock.

A run is built on `KgDraft` nodes, which no reader looks at, and one transaction turns them into the
run. Dropping goes the same way backwards. So whatever an interruption leaves is a draft, and the
next writer sweeps it away.
"""

from __future__ import annotations

import json
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import neo4j
import numpy as np
from numpy.typing import NDArray

from kgcluster import cypher, progress
from kgcluster.errors import GraphStateError
from kgcluster.graph.batches import chunks
from kgcluster.graph.blobs import delete_blobs, write_blob
from kgcluster.graph.connection import Connection
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.runs.groups import Group, first_slots, groups_of
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import (
    OUTLINE_BLOB,
    Entry,
    RunRecord,
    RunStore,
    blob_owner,
    snapshot_blob,
)

_BATCH = 20_000
_LEAST_PROBABILITY = 0.05


class Handle(NamedTuple):
    """All that another process needs in order to link members to a draft."""

    entity_id: str
    """Cypher for the id of `entity`, as it was when the entities were read."""
    token: str
    first_slots: Sequence[int]
    """Per class, and one more: where the slots of its groups start."""


@dataclass(frozen=True)
class Draft:
    """A run that is being written."""

    connection: Connection
    handle: Handle

    @classmethod
    def begin(cls, connection: Connection, entity_id: str, snapshots: Sequence[Snapshot]) -> Draft:
        sweep(connection)
        draft = cls(connection, Handle(entity_id, secrets.token_hex(8), first_slots(snapshots)))
        draft._send("draft", groups=draft.handle.first_slots[-1])
        return draft

    def link_members(
        self, position: int, snapshot: Snapshot, node: int, covered: NDArray[np.bool_]
    ) -> int:
        """Link a leaf's entities, or for -1 the unknown ones. Returns how many were still there."""
        return sum(
            self._send(
                "members",
                slot=self._slot(position, node),
                nodes=snapshot.table.nodes[rows].tolist(),
                ids=[snapshot.table.ids[row] for row in rows.tolist()],
                scores=[] if node < 0 else snapshot.score[rows].tolist(),
                exceptions=_flags(~covered[rows]),
                misfits=_flags(snapshot.fits_nowhere[rows]),
            )[0]["linked"]
            for rows in chunks(np.flatnonzero(snapshot.leaf == node), _BATCH)
        )

    def unlink(self, position: int, nodes: NodeIds) -> int:
        slots = list(range(*self.handle.first_slots[position : position + 2]))
        return sum(
            self._send("unlink", nodes=batch.tolist(), slots=slots)[0]["unlinked"]
            for batch in chunks(nodes, _BATCH)
        )

    def link_possible_members(self, position: int, snapshot: Snapshot) -> None:
        if snapshot.soft is None:
            return
        cells = snapshot.soft.tocoo()
        kept = (cells.data >= _LEAST_PROBABILITY) & (cells.col != snapshot.leaf[cells.row])
        for node in np.unique(cells.col[kept]).tolist():
            for batch in chunks(np.flatnonzero(kept & (cells.col == node)), _BATCH):
                self._send(
                    "possible_members",
                    slot=self._slot(position, node),
                    nodes=snapshot.table.nodes[cells.row[batch]].tolist(),
                    probabilities=cells.data[batch].astype(float).round(4).tolist(),
                )

    def count_members(self) -> int:
        return int(self._send("count")[0]["members"])

    def write_snapshots(self, snapshots: Sequence[Snapshot]) -> None:
        for position, snapshot in enumerate(snapshots):
            name = snapshot_blob(position)
            write_blob(self.connection, blob_owner(self.handle.token), name, snapshot.to_bytes())

    def publish(self, record: RunRecord, sequence: int) -> None:
        """Make it the run, in place of any of the same name."""
        outline, groups = record.outline, groups_of(record)
        stored = json.dumps(outline.to_json()).encode()
        write_blob(self.connection, blob_owner(self.handle.token), OUTLINE_BLOB, stored)
        self._send("medoids", medoids=[group.medoid for group in groups])
        self._link_blocks(record, groups)
        replaced = RunStore(self.connection).named(outline.name)

        def swap(work: neo4j.ManagedTransaction) -> None:
            # A restart of the server frees the lock, and the next holder sweeps drafts away.
            drafts = work.run(cypher.query("runs/count"), token=self.handle.token).value("nodes")
            if drafts != [len(groups) + 1]:
                raise GraphStateError("Another command removed the unfinished run. Repeat this.")
            if replaced:
                work.run(cypher.query("runs/withdraw"), name=outline.name, token=replaced.token)
            work.run(
                cypher.query("runs/publish"),
                token=self.handle.token,
                run=Entry(outline.heading, self.handle.token, sequence).to_properties(),
                groups=[group.to_parameters() for group in groups],
            )

        self.connection.transaction(swap)
        if replaced:
            sweep(self.connection)

    def _link_blocks(self, record: RunRecord, groups: Sequence[Group]) -> None:
        slots = {group.properties["id"]: slot for slot, group in enumerate(groups)}
        blocks = [
            {"source": slots[b.pop("source")], "target": slots[b.pop("target")], "properties": b}
            for b in map(asdict, record.outline.blocks)
        ]
        for batch in chunks(blocks, _BATCH):
            self._send("blocks", blocks=batch)

    def _slot(self, position: int, node: int) -> int:
        return self.handle.first_slots[position + (node < 0)] + node

    def _send(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        query = cypher.query(f"runs/{name}", entity_id=self.handle.entity_id)
        return self.connection.write(query, token=self.handle.token, **parameters)


def drop(connection: Connection, entry: Entry) -> None:
    connection.write(cypher.query("runs/withdraw"), name=entry.heading.name, token=entry.token)
    sweep(connection)


def leftovers(connection: Connection) -> dict[str, str | None]:
    """The tokens of the drafts, each with the name of its run if that was being dropped."""
    return {row["token"]: row["dropped"] for row in connection.read(cypher.query("runs/drafts"))}


def sweep(connection: Connection) -> None:
    """Delete all drafts. Their nodes go last, so that an interrupted sweep is found again."""
    tokens = leftovers(connection)
    if not tokens:
        return
    with progress.task("Removing old memberships") as advance:
        for token in tokens:
            delete_blobs(connection, blob_owner(token))
        query = cypher.query("runs/sweep_links")
        while deleted := connection.write(query, limit=_BATCH)[0]["deleted"]:
            advance(deleted)
        connection.write(cypher.query("runs/sweep_nodes"))


def _flags(truths: NDArray[np.bool_]) -> list[bool | None]:
    """Null in place of false, so that most links go without the property."""
    return [truth or None for truth in truths.tolist()] if truths.any() else []
