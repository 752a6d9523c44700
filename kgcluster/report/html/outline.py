"""A run's tree as the rows that the report shows, each with its place and colour."""

import heapq
from dataclasses import dataclass, field

from kgcluster.results.runs import Cluster, Named, Run

_MEMBERS_SHOWN = 24
_FIRST_HUE = 255
_GOLDEN_ANGLE = 137.5  # neighbouring leaves differ most in colour, however many there are


@dataclass
class Row:
    cluster: Cluster
    anchor: str
    """Its id within the page. Never a user's text."""
    parent: "Row | None"
    depth: int
    start: int
    """How many entities of its class lie in the leaves above it."""
    leaves: list["Row"] = field(default_factory=list, repr=False)
    hue: int | None = None
    """Only a leaf has a colour."""

    @property
    def is_leaf(self) -> bool:
        return self.hue is not None

    @property
    def root(self) -> "Row":
        row = self
        while row.parent:
            row = row.parent
        return row

    @property
    def best_members(self) -> list[Named]:
        members = self.cluster.members
        best = heapq.nlargest(_MEMBERS_SHOWN, range(len(members)), key=members.scores.__getitem__)
        return [Named(members.ids[at], members.names[at]) for at in best]


class Outline:
    def __init__(self, run: Run) -> None:
        self.by_id: dict[str, Row] = {}
        leaf_ids = {leaf.id for leaf in run.leaves}
        placed = coloured = 0
        for position, cluster in enumerate(run.clusters):
            parent = self.by_id[cluster.parent] if cluster.parent else None
            placed = placed if parent else 0
            row = Row(cluster, f"c{position}", parent, parent.depth + 1 if parent else 0, placed)
            self.by_id[cluster.id] = row
            if cluster.id in leaf_ids:
                row.hue = round(_FIRST_HUE + coloured * _GOLDEN_ANGLE) % 360
                coloured += 1
                placed += cluster.size
                holder: Row | None = row
                while holder:
                    holder.leaves.append(row)
                    holder = holder.parent
        self.rows = list(self.by_id.values())
        self.roots = [row for row in self.rows if row.parent is None]
        self.depth = max((row.depth for row in self.rows), default=0)
