"""The nodes that stand for a run's clusters and labels, with captions that read without styling.

Each has a slot: class by class, the nodes of the tree in order, and then the group of which nothing
is known.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import RunRecord
from kgcluster.results.labels import Label

_RUN_SLOT = -1
_LABEL_FIELDS = ("text", "datalog", "cypher", "owl", "precision", "recall", "weak")


@dataclass(frozen=True)
class Group:
    properties: dict[str, Any]
    parent_slot: int = _RUN_SLOT
    medoid: int = -1
    label: Label | None = None
    twin_label: Label | None = None

    def to_parameters(self) -> dict[str, Any]:
        return {
            "properties": self.properties,
            "parent": self.parent_slot,
            "label": list(self._concept(self.label)),
            "twin": list(self._concept(self.twin_label)),
        }

    def _concept(self, label: Label | None) -> Iterator[dict[str, Any]]:
        if label is not None:
            names = {"name": label.text, "run": self.properties["run"]}
            yield names | {key: getattr(label, key) for key in _LABEL_FIELDS}


def first_slots(snapshots: Sequence[Snapshot]) -> list[int]:
    return list(accumulate((len(snapshot.parent) + 1 for snapshot in snapshots), initial=0))


def groups_of(record: RunRecord) -> list[Group]:
    """By slot."""
    groups: list[Group] = []
    run = record.outline.name
    leaves = {leaf.id for leaf in record.outline.leaves}
    for position, snapshot in enumerate(record.snapshots):
        first = len(groups)
        common = {"run": run, "class": snapshot.class_name}
        for node, parent in enumerate(snapshot.parent.tolist()):
            cluster, medoid = record.cluster(snapshot, node), snapshot.medoid[node]
            properties = {
                "name": f"{cluster.label.text} ({cluster.size:,})",
                "id": cluster.id,
                "number": cluster.number,
                "size": cluster.size,
                "leaf": cluster.id in leaves,
            }
            group = Group(
                properties | common | cluster.measures,
                first + parent if parent >= 0 else _RUN_SLOT,
                int(snapshot.table.nodes[medoid]) if medoid >= 0 else -1,
                cluster.label,
                cluster.twin_label,
            )
            groups.append(group)
        size = int((snapshot.leaf < 0).sum())
        unknown = {
            "name": f"nothing known ({size:,})",
            "id": f"{run}/unknown{f'-{position + 1}' if position else ''}",
            "size": size,
            "nothing_known": True,
        }
        groups.append(Group(unknown | common))
    return groups
