"""What a graph holds, as far as can be told without scanning it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kgcluster import cypher
from kgcluster.graph import model
from kgcluster.graph.connection import Connection
from kgcluster.graph.dialects import N10S_BOOKKEEPING, Dialect

Record = dict[str, Any]


@dataclass
class Contents:
    connection: Connection
    labels: list[str]
    types: list[str]
    keys: list[str]
    foreign_nodes: int
    names: list[Record]
    sources: list[Record]
    derivations: list[Record]

    @classmethod
    def of(cls, connection: Connection) -> "Contents":
        own_nodes = " - ".join(f"COUNT {{ (:{label}) }}" for label in model.OWN_LABELS)
        (record,) = connection.read(cypher.query("graph/contents", own_nodes=own_nodes))
        return cls(connection, **record.data())

    @cached_property
    def dialect(self) -> Dialect:
        if not self.foreign_nodes or "Resource" not in self.labels or "uri" not in self.keys:
            return Dialect()
        (settings,) = self.connection.read(cypher.query("graph/n10s_settings"))
        return Dialect.for_rdf(**settings.data())

    @cached_property
    def unique_keys(self) -> list[tuple[str, str]]:
        """The (label, property) pairs that the user's constraints make unique."""
        if not self.foreign_nodes:
            return []
        found = self.connection.read(cypher.query("graph/unique_keys"))
        return [(label, key) for label, key in found if label not in model.OWN_LABELS]

    def carrier(self, *, loaded: bool = True) -> str:
        """A label expression for the nodes that are data: with or without those that we loaded."""
        if loaded and not self.foreign_nodes:
            return model.ENTITY
        hidden = [*model.BOOKKEEPING_LABELS, *([] if loaded else [model.ENTITY])]
        return f"!({cypher.any_of(hidden + [b for b in N10S_BOOKKEEPING if b in self.labels])})"
