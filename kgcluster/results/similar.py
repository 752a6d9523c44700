"""The entities most like a given one."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from kgcluster.results.runs import Named
from kgcluster.results.tabular import Tabular


@dataclass(frozen=True)
class Neighbour:
    id: str
    name: str
    similarity: float
    """From 0 to 1: the cosine of the two entities' features, with rare ones counting for more."""
    cluster: str
    shared: tuple[str, ...]
    """The features that both have, those that count most first."""


@dataclass(frozen=True)
class Similar(Tabular):
    run: str
    entity: Named
    cluster: str | None
    """None if nothing is known of the entity."""
    neighbours: tuple[Neighbour, ...]

    def records(self) -> Iterator[dict[str, Any]]:
        return (asdict(one) | {"shared": list(one.shared)} for one in self.neighbours)

    def to_json(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "entity": self.entity.id,
            "name": self.entity.name,
            "cluster": self.cluster,
            "neighbours": list(self.records()),
        }
