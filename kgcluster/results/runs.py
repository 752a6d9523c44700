"""A clustering: its tree of labelled clusters, and how it was made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from kgcluster.results.labels import Enrichment, Label
from kgcluster.results.tabular import Tabular, html_table

_FIRST = 20


class Named(NamedTuple):
    """An entity: the id that is printed and exported, and its readable name."""

    id: str
    name: str


@dataclass(frozen=True)
class Members:
    """The entities of a leaf as columns, in the order of their ids."""

    ids: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    """From 0 to 1: how well each fits the leaf."""

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Some:
    """How many entities there are of some kind, and the first of them."""

    count: int = 0
    first: tuple[Named, ...] = ()

    @classmethod
    def of(cls, count: int, entities: Iterable[Named]) -> Some:
        return cls(count, tuple(islice(entities, _FIRST)))

    def to_json(self) -> dict[str, Any]:
        return {"count": self.count, "first": [entity._asdict() for entity in self.first]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Some:
        return cls(stored["count"], tuple(Named(**entity) for entity in stored["first"]))


@dataclass(frozen=True)
class Cluster:
    """A node of the tree. A root stands for all the clustered entities of one class."""

    id: str
    """The run and the cluster's number, as in "animal-1/3"."""
    parent: str | None
    class_name: str
    size: int
    label: Label
    """What sets it apart from the rest of its class. A root's label is the class itself."""
    twin_label: Label | None
    """What tells it from its siblings, scored within their parent."""
    medoid: Named
    """Its most central member. Blank if `assign` has found that none is left."""
    members: Members
    """Empty unless it is a leaf."""
    measures: dict[str, float]
    """By name, such as "cohesion", "silhouette" and "stability"."""
    telling: tuple[Enrichment, ...]
    missed: Some
    """Members of which the label is false."""
    strays: Some
    """Other entities of which the label is true."""
    rates: dict[str, float]
    """The share of members with each of the features that best tell the class's clusters apart.

    All clusters of one class list the same features in the same order, as a heat map needs.
    """

    @property
    def number(self) -> int:
        return int(self.id.rpartition("/")[2])

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "parent": self.parent,
            "class": self.class_name,
            "size": self.size,
            "label": self.label.to_json(),
            "twin_label": self.twin_label and self.twin_label.to_json(),
            "medoid": self.medoid._asdict(),
            "measures": self.measures,
            "telling": [asdict(feature) for feature in self.telling],
            "missed": self.missed.to_json(),
            "strays": self.strays.to_json(),
            "rates": self.rates,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Cluster:
        """The inverse of `to_json`, which leaves out the members."""
        return cls(
            id=stored["id"],
            parent=stored["parent"],
            class_name=stored["class"],
            size=stored["size"],
            label=Label.from_json(stored["label"]),
            twin_label=stored["twin_label"] and Label.from_json(stored["twin_label"]),
            medoid=Named(**stored["medoid"]),
            members=Members(),
            measures=stored["measures"],
            telling=tuple(Enrichment(**feature) for feature in stored["telling"]),
            missed=Some.from_json(stored["missed"]),
            strays=Some.from_json(stored["strays"]),
            rates=stored["rates"],
        )


@dataclass(frozen=True)
class Block:
    """How often members of one cluster are linked to members of another."""

    relation: str
    source: str
    target: str
    probability: float
    links: int
    value: str | None = None
    """For a relation with a value, such as a rating: what is typical of the block."""


@dataclass(frozen=True)
class RunHeading:
    """What is known of a run without reading its clusters."""

    name: str
    classes: tuple[str, ...]
    method: str
    options: dict[str, Any]
    """The options that were given, and the seed."""
    created: str
    """In UTC, as ISO 8601."""
    entities: int
    features: int
    clusters: int
    """The number of leaves."""
    assigned: str | None = None
    """When `assign` last changed it."""

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        return {"run": fields.pop("name"), **fields}


@dataclass(frozen=True, repr=False)
class Run(Tabular):
    """A snapshot: later changes to the graph do not alter it."""

    heading: RunHeading
    clusters: tuple[Cluster, ...]
    """One tree per class. Each cluster comes right before those under it."""
    nothing_known: dict[str, Members] = field(default_factory=dict)
    """By class, the entities that have no features, and so are in no cluster."""
    blocks: tuple[Block, ...] = ()
    notes: tuple[str, ...] = ()
    """Whole sentences for the reader."""
    stored: bool = True
    changes: str | None = None
    """A sentence on how the graph has changed since, when `show` finds that it has."""

    @property
    def name(self) -> str:
        return self.heading.name

    @property
    def roots(self) -> list[Cluster]:
        return [cluster for cluster in self.clusters if cluster.parent is None]

    @property
    def leaves(self) -> list[Cluster]:
        parents = {cluster.parent for cluster in self.clusters}
        return [cluster for cluster in self.clusters if cluster.id not in parents]

    def children(self, cluster: Cluster) -> list[Cluster]:
        return [child for child in self.clusters if child.parent == cluster.id]

    def leaves_under(self, cluster: Cluster) -> Iterator[Cluster]:
        """The leaves that make up a cluster; a leaf makes up itself."""
        children = self.children(cluster)
        if not children:
            yield cluster
        for child in children:
            yield from self.leaves_under(child)

    def __getitem__(self, cluster: int | str) -> Cluster:
        """A cluster by its number or its id."""
        wanted = f"{self.name}/{cluster}" if isinstance(cluster, int) else cluster
        return {known.id: known for known in self.clusters}[wanted]

    def below(self, cluster: int | str) -> Run:
        """The run with only this cluster and those under it."""
        ids = {self[cluster].id}
        for other in self.clusters:
            if other.parent in ids:
                ids.add(other.id)
        clusters = tuple(other for other in self.clusters if other.id in ids)
        blocks = tuple(block for block in self.blocks if ids & {block.source, block.target})
        return replace(self, clusters=clusters, nothing_known={}, blocks=blocks)

    def records(self) -> Iterator[dict[str, Any]]:
        """A row for each entity. Those of which nothing is known have no cluster."""
        groups: list[tuple[str, str | None, str | None, Members]] = [
            (leaf.class_name, leaf.id, leaf.label.text, leaf.members) for leaf in self.leaves
        ]
        groups += [(name, None, None, members) for name, members in self.nothing_known.items()]
        for class_name, cluster, label, members in groups:
            for entity, name, score in zip(members.ids, members.names, members.scores, strict=True):
                yield {
                    "entity": entity,
                    "name": name,
                    "class": class_name,
                    "cluster": cluster,
                    "label": label,
                    "score": None if cluster is None else score,
                }

    def to_json(self) -> dict[str, Any]:
        members = {leaf.id: {"members": leaf.members.ids} for leaf in self.leaves}
        return {
            **self.heading.to_json(),
            "stored": self.stored,
            "changes": self.changes,
            "notes": list(self.notes),
            "clusters": [c.to_json() | members.get(c.id, {}) for c in self.clusters],
            "nothing_known": {name: members.ids for name, members in self.nothing_known.items()},
            "blocks": [asdict(block) for block in self.blocks],
        }

    def _repr_html_(self) -> str:
        """The tree. `graph.report()` gives the whole report in a notebook."""
        indent: dict[str | None, str] = {None: ""}
        for cluster in self.clusters:
            indent[cluster.id] = indent[cluster.parent] + "\N{EM SPACE}"
        return html_table(
            {
                "cluster": cluster.id,
                "label": indent[cluster.parent] + cluster.label.text,
                "size": cluster.size,
                "precision": f"{cluster.label.precision:.2f}",
                "recall": f"{cluster.label.recall:.2f}",
                "example": cluster.medoid.name if cluster.members else None,
            }
            for cluster in self.clusters
        )

    def __repr__(self) -> str:
        return f"<Run {self.name}: {self.heading.entities} entities, {len(self.leaves)} clusters>"
