"""What comes of using a run: explanations, assignments, comparisons and adopted labels."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from kgcluster.results.reasoning import Proof
from kgcluster.results.runs import Cluster, Named, Some
from kgcluster.results.tabular import Tabular

ChangeKind = Literal["kept", "split", "merged", "regrouped", "appeared", "vanished"]


class Brief(NamedTuple):
    """A cluster in a few words."""

    id: str
    label: str
    size: int

    @classmethod
    def of(cls, cluster: Cluster) -> Brief:
        return cls(cluster.id, cluster.label.text, cluster.size)

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


@dataclass(frozen=True)
class Evidence:
    """A feature that the entity has, or lacks, and that favours a cluster over its runner-up."""

    feature: str
    """In English that is true of the entity, so negated if it lacks the feature."""
    present: bool
    strength: float
    proof: Proof | None = None
    """If the feature was inferred, not asserted."""


@dataclass(frozen=True)
class Step:
    cluster: Brief
    score: float
    runner_up: Brief
    runner_up_score: float
    evidence: tuple[Evidence, ...]
    exception: bool
    """Whether the cluster's label is false of the entity."""

    def to_json(self) -> dict[str, Any]:
        evidence = list(map(asdict, self.evidence))
        ends = {"cluster": self.cluster.to_json(), "runner_up": self.runner_up.to_json()}
        return vars(self) | ends | {"evidence": evidence}


@dataclass(frozen=True)
class Explanation(Tabular):
    """Why an entity is in its cluster."""

    entity: Named
    run: str
    cluster: Brief | None
    """Its leaf; None if nothing is known of it."""
    score: float | None
    fits_nowhere: bool
    steps: tuple[Step, ...]
    """From the root down."""

    @property
    def exception(self) -> bool:
        """Whether the label of its leaf is false of it."""
        return bool(self.steps) and self.steps[-1].exception

    def records(self) -> Iterator[dict[str, Any]]:
        for step in self.steps:
            for item in step.evidence:
                yield {
                    "cluster": step.cluster.id,
                    "runner_up": step.runner_up.id,
                    "feature": item.feature,
                    "present": item.present,
                    "strength": item.strength,
                }

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "entity": self.entity._asdict(),
            "cluster": self.cluster and self.cluster.to_json(),
            "exception": self.exception,
            "steps": [step.to_json() for step in self.steps],
        }


class Placing(NamedTuple):
    """Where `assign` put an entity. A cluster of None is the group of which nothing is known."""

    entity: str
    name: str
    status: Literal["new", "changed"]
    cluster: str | None
    before: str | None
    score: float | None
    fits_nowhere: bool


@dataclass(frozen=True)
class Assignment(Tabular):
    run: str
    placed: tuple[Placing, ...]
    removed: tuple[str, ...]
    """The ids of the entities that have left the class, or the graph."""
    labels: dict[str, str]
    """By cluster."""
    stored: bool

    def records(self) -> Iterator[dict[str, Any]]:
        return (placing._asdict() for placing in self.placed)

    def to_json(self) -> dict[str, Any]:
        placed, removed = list(self.records()), list(self.removed)
        return {"run": self.run, "placed": placed, "removed": removed, "stored": self.stored}


@dataclass(frozen=True)
class Change:
    """What became of some leaves of one run in another."""

    kind: ChangeKind
    before: tuple[Brief, ...]
    after: tuple[Brief, ...]

    def to_json(self) -> dict[str, Any]:
        before, after = ([brief.to_json() for brief in side] for side in (self.before, self.after))
        return {"kind": self.kind, "before": before, "after": after}


class Move(NamedTuple):
    """An entity that did not go with its cluster. None is the group of which nothing is known."""

    entity: str
    name: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class RunDiff(Tabular):
    before: str
    after: str
    shared: int
    """How many entities are in both."""
    agreement: float
    """The adjusted Rand index of the two sets of leaves, on those entities."""
    changes: tuple[Change, ...]
    moved: tuple[Move, ...]
    added: Some
    removed: Some

    def records(self) -> Iterator[dict[str, Any]]:
        return (move._asdict() for move in self.moved)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "changes": [change.to_json() for change in self.changes],
            "moved": list(self.records()),
            "added": self.added.to_json(),
            "removed": self.removed.to_json(),
        }


@dataclass(frozen=True)
class NearMatch:
    """A class that has nearly the same members as a cluster. The others may be errors."""

    class_name: str
    shared: int
    only_in_cluster: tuple[Named, ...]
    only_in_class: tuple[Named, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "class": self.class_name,
            "shared": self.shared,
            "only_in_cluster": [entity._asdict() for entity in self.only_in_cluster],
            "only_in_class": [entity._asdict() for entity in self.only_in_class],
        }


@dataclass(frozen=True)
class Adoption:
    name: str
    cluster: str
    rule: str
    source: str
    """Unloading it removes the rule."""
    instances: int
    """How many entities the rule holds of now."""
    near_matches: tuple[NearMatch, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"near_matches": [match.to_json() for match in self.near_matches]}
