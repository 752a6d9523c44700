"""Reading stored runs. A run is read from its blobs, so it stays as it was made."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kgcluster import cypher
from kgcluster.errors import UnknownNameError, did_you_mean
from kgcluster.graph.blobs import read_blob
from kgcluster.graph.connection import Connection
from kgcluster.graph.nodes import Nodes
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.results.runs import Block, Cluster, Run, RunHeading

OUTLINE_BLOB = "outline"
_SUGGESTED_AMONG = 20_000


def blob_owner(token: str) -> str:
    return f"run:{token}"


def snapshot_blob(position: int) -> str:
    return f"class {position}"


class Entry(NamedTuple):
    """What the node of a run holds."""

    heading: RunHeading
    token: str
    """Names its blobs, and is never used twice."""
    sequence: int
    """The latest run has the highest."""

    def to_properties(self) -> dict[str, Any]:
        return {
            **asdict(self.heading),
            "run": self.heading.name,
            "options": json.dumps(self.heading.options),
            "token": self.token,
            "sequence": self.sequence,
        }

    @classmethod
    def from_properties(cls, stored: dict[str, Any]) -> Entry:
        heading = RunHeading(
            name=stored["run"],
            classes=tuple(stored["classes"]),
            options=json.loads(stored["options"]),
            assigned=stored.get("assigned"),
            **{k: stored[k] for k in ("method", "created", "entities", "features", "clusters")},
        )
        return cls(heading, stored["token"], stored["sequence"])


@dataclass(frozen=True)
class RunRecord:
    """A run as it is stored: its clusters without their members, and a snapshot of each class."""

    outline: Run
    snapshots: Sequence[Snapshot]

    @cached_property
    def _by_number(self) -> dict[int, Cluster]:
        return {cluster.number: cluster for cluster in self.outline.clusters}

    def cluster(self, snapshot: Snapshot, node: int) -> Cluster:
        return self._by_number[int(snapshot.number[node])]

    def with_members(self) -> Run:
        members, nothing_known = {}, {}
        for snapshot in self.snapshots:
            for node in np.unique(snapshot.leaf).tolist():
                found = snapshot.members(np.flatnonzero(snapshot.leaf == node))
                if node < 0:
                    nothing_known[snapshot.class_name] = found
                else:
                    members[int(snapshot.number[node])] = found
        clusters = tuple(
            replace(cluster, members=members.get(cluster.number, cluster.members))
            for cluster in self.outline.clusters
        )
        return replace(self.outline, clusters=clusters, nothing_known=nothing_known)

    def require(self, cluster: str) -> Cluster:
        by_id = {known.id: known for known in self.outline.clusters}
        if cluster not in by_id:
            raise UnknownNameError(f"There is no cluster {cluster}. `kgcluster show` lists them.")
        return by_id[cluster]

    def locate(self, entity: str, nodes: Nodes) -> tuple[Snapshot, int]:
        """The class and the row of an entity. Its name need only be unambiguous within the run."""
        for column in ("ids", "keys", "names"):
            if found := self._rows_with(column, [entity]):
                break
        else:  # a local name, a symbol or a synonym
            candidates = nodes.find([entity]).get(entity) or []
            found = self._rows_with("ids", nodes.describe(np.array(candidates, np.int64)).ids)
        if len(found) > 1:
            ids = ", ".join(snapshot.table.ids[row] for snapshot, row in found[:5])
            raise UnknownNameError(f"{entity} names {len(found)} entities. Use an id: {ids}.")
        if not found:
            alike = (n for s in self.snapshots for n in s.table.names[:_SUGGESTED_AMONG])
            hint = (
                " If it is new, `kgcluster assign` places it."
                if candidates
                else did_you_mean(entity, alike)
            )
            raise UnknownNameError(f"{entity} is not in run {self.outline.name}.{hint}")
        return found[0]

    def _rows_with(self, column: str, values: Sequence[str]) -> list[tuple[Snapshot, int]]:
        wanted = set(values)
        return [
            (snapshot, row)
            for snapshot in self.snapshots
            for row, value in enumerate(getattr(snapshot.table, column))
            if value in wanted
        ]


class RunStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def entries(self) -> list[Entry]:
        """The finished runs, oldest first."""
        if not self._connection.is_prepared():
            return []
        found = self._connection.read(cypher.query("runs/list"))
        return [Entry.from_properties(record["run"]) for record in found]

    def names(self) -> list[str]:
        return [entry.heading.name for entry in self.entries()]

    def named(self, name: str) -> Entry | None:
        return next((entry for entry in self.entries() if entry.heading.name == name), None)

    def find(self, name: str | None = None) -> Entry:
        """The run of this name, or the latest."""
        entries = {entry.heading.name: entry for entry in self.entries()}
        if not entries:
            raise UnknownNameError("No run is stored yet. Make one with `kgcluster cluster CLASS`.")
        if name is None:
            return [*entries.values()][-1]
        if name not in entries:
            hint = did_you_mean(name, entries) or " `kgcluster runs` lists them."
            raise UnknownNameError(f"There is no run {name}.{hint}")
        return entries[name]

    def open(self, name: str | None = None) -> RunRecord:
        return self.read(self.find(name))

    def read(self, entry: Entry) -> RunRecord:
        return RunRecord(self.outline(entry), self.snapshots(entry))

    def outline(self, entry: Entry) -> Run:
        stored = json.loads(read_blob(self._connection, blob_owner(entry.token), OUTLINE_BLOB))
        return Run(
            entry.heading,
            tuple(map(Cluster.from_json, stored["clusters"])),
            blocks=tuple(Block(**block) for block in stored["blocks"]),
            notes=tuple(stored["notes"]),
        )

    def snapshots(self, entry: Entry) -> list[Snapshot]:
        owner = blob_owner(entry.token)
        return [
            Snapshot.from_bytes(read_blob(self._connection, owner, snapshot_blob(position)))
            for position in range(len(entry.heading.classes))
        ]
