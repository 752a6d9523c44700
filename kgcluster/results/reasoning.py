"""The results of `query`, `cypher`, `reason` and `schema`."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from kgcluster.results.tabular import Tabular


@dataclass(frozen=True)
class ProofStep:
    """`because` is "asserted", "checked" (a comparison or a negation) or "rule"."""

    fact: str
    because: str
    rule: str | None = None
    origin: str | None = None
    premises: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Proof:
    """A derivation of `goals`. Premises are positions in `steps`, so a shared one stands once."""

    goals: list[int]
    steps: list[ProofStep]

    def walk(self) -> Iterator[tuple[int, ProofStep, bool, bool]]:
        """Depth first: each step's depth, the step, whether it is a last premise, and a repeat."""
        pending = [(0, goal, True) for goal in reversed(self.goals)]
        seen: set[int] = set()
        while pending:
            depth, at, is_last = pending.pop()
            yield depth, self.steps[at], is_last, at in seen
            if at not in seen:
                seen.add(at)
                premises = enumerate(reversed(self.steps[at].premises))
                pending += [(depth + 1, premise, not place) for place, premise in premises]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Rows(Tabular):
    """Answers, as a sequence of mappings from variable or column to value. Entities are ids."""

    columns: list[str]
    rows: list[dict[str, Any]]

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __getitem__(self, at: int) -> dict[str, Any]:
        return self.rows[at]

    def records(self) -> list[dict[str, Any]]:
        return self.rows

    def to_json(self) -> list[dict[str, Any]]:
        return self.rows


@dataclass(frozen=True)
class DerivedCount:
    """`facts` counts what is stored, or for a `walked` closure its pairs, up to a million."""

    predicate: str
    facts: int
    walked: bool = False
    capped: bool = False


@dataclass(frozen=True)
class Violation:
    axiom: str
    source: str
    entities: list[list[Any]]
    """One list of the entities and values involved for each case, up to 1,000 cases."""


@dataclass(frozen=True)
class UnsupportedAxiom:
    construct: str
    axiom: str
    source: str


@dataclass(frozen=True)
class Reasoning(Tabular):
    """`newly_derived` is 0 when nothing had changed."""

    rules: int
    newly_derived: int
    derived: list[DerivedCount]
    violations: list[Violation]
    unsupported: list[UnsupportedAxiom]

    def records(self) -> list[dict[str, Any]]:
        return [asdict(count) for count in self.derived]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Counted:
    name: str
    count: int
    parents: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class StatedRule:
    text: str
    origin: str


@dataclass(frozen=True)
class Schema(Tabular):
    """Counts are of asserted facts; a class counts the instances of its subclasses too."""

    classes: list[Counted]
    relations: list[Counted]
    attributes: list[Counted]
    hierarchies: list[Counted]
    rules: list[StatedRule]
    axioms: int
    sources: list[str]
    goals: list[str]
    """What could be clustered, when there are no classes."""

    def records(self) -> Iterator[dict[str, Any]]:
        kinds = {"class": self.classes, "relation": self.relations, "attribute": self.attributes}
        for kind, items in (kinds | {"hierarchy": self.hierarchies}).items():
            yield from ({"kind": kind, "name": item.name, "count": item.count} for item in items)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
