"""Labels, enriched features and the committee of features that a run would use."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

from kgcluster.results.tabular import Tabular

_CLEAR_OF_CHANCE = 0.25
"""The share of the way from chance to a perfect score that a label must go to be trusted."""


@dataclass(frozen=True)
class Label:
    """One description of a set of entities, in four languages, and how well it fits."""

    text: str
    """English. It leaves out the class, which all the other forms include."""
    datalog: str
    """A rule that can be loaded."""
    goal: str
    """The body of that rule, a goal in X."""
    cypher: str
    """Returns one column of nodes: those of which the label is true."""
    owl: str
    """A class expression in Manchester syntax."""
    concept: Any
    """The label as JSON, which `logic.concept_json.concept_from_json` reads."""
    precision: float
    recall: float
    chance: float
    """The F1 that a label reaches when the same number of members is drawn at random."""
    literals: int
    """The number of conditions, not counting the class."""
    notes: tuple[str, ...] = ()
    """Whole sentences for the reader."""

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0

    @property
    def weak(self) -> bool:
        """Whether it is little better than chance."""
        return self.f1 <= self.chance + _CLEAR_OF_CHANCE * (1 - self.chance)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "notes": list(self.notes), "f1": self.f1, "weak": self.weak}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Label:
        values = {field.name: stored[field.name] for field in fields(cls)}
        return cls(**{**values, "notes": tuple(values["notes"])})


@dataclass(frozen=True)
class Enrichment:
    """A feature that is more common in a cluster than outside it."""

    name: str
    count: int
    """How many members have it."""
    inside: float
    outside: float
    """The shares of the members, and of the other entities, that have it."""
    fdr: float
    """Fisher's one-sided p-value, adjusted by Benjamini and Hochberg over all features."""


@dataclass(frozen=True)
class FeatureCount:
    name: str
    count: int
    """How many entities have it."""
    family: str
    weight: float


@dataclass(frozen=True)
class FamilyShare:
    name: str
    features: int
    share: float
    """Of the weight that an entity's features have together, on average."""


@dataclass(frozen=True, repr=False)
class Committee(Tabular):
    """The features of a class, the most common first."""

    class_name: str
    entities: int
    nothing_known: int
    """How many of the entities have no feature."""
    features: tuple[FeatureCount, ...]
    families: tuple[FamilyShare, ...]
    left_out: dict[str, str]
    """The attributes whose values give no feature, each with the reason."""

    def records(self) -> list[dict[str, Any]]:
        return [dict(vars(feature)) for feature in self.features]

    def to_json(self) -> list[dict[str, Any]]:
        return self.records()

    def __repr__(self) -> str:
        return f"<Committee of {self.class_name}: {len(self.features)} features>"
