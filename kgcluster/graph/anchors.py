"""Entities as Cypher patterns that still find them when their internal ids have changed."""

from collections.abc import Sequence
from typing import Any

from kgcluster import cypher
from kgcluster.graph import model
from kgcluster.graph.contents import Contents
from kgcluster.logic.terms import Entity

_FEW_NODES = 20_000


class Anchors:
    def __init__(self, contents: Contents, identifying: Sequence[tuple[str, str]]) -> None:
        self._connection, self._contents = contents.connection, contents
        self._identifying = identifying
        self._identities: dict[tuple[int | None, ...], tuple[str, str, list[Any]]] = {}
        self._is_key: dict[tuple[str, str], bool] = {}

    def pattern(self, entities: Sequence[Entity], variable: str) -> str:
        """A node pattern for just these entities, by a key where one tells them from all others."""
        nodes = tuple(dict.fromkeys(entity.node for entity in entities))
        if not self._contents.foreign_nodes:
            ids = list(dict.fromkeys(entity.id for entity in entities))
            self._identities[nodes] = model.ENTITY, "id", ids
        elif nodes not in self._identities:
            self._identities[nodes] = self._identity(nodes)
        label, key, values = self._identities[nodes]
        if not label:
            return f"({variable} WHERE elementId({variable}) IN {cypher.literal(values)})"
        node, key = f"{variable}:{cypher.name(label)}", cypher.name(key)
        if len(values) == 1:
            return f"({node} {{{key}: {cypher.literal(values[0])}}})"
        return f"({node} WHERE {variable}.{key} IN {cypher.literal(values)})"

    def _identity(self, nodes: tuple[int | None, ...]) -> tuple[str, str, list[Any]]:
        keys = [key for _, key in self._identifying]
        found = self._connection.read(cypher.query("nodes/identities"), nodes=nodes, keys=keys)
        labels = sorted(set.intersection(*(set(row["labels"]) for row in found))) if found else []
        for at, (label, key) in enumerate(self._identifying):
            values = [row["values"][at] for row in found]
            carrier = label or next(iter(labels), "")
            if carrier in labels and all(type(value) in (str, int) for value in values):
                is_unique = label == model.ENTITY or (label, key) in self._contents.unique_keys
                if is_unique or self._names_no_others(carrier, key, values):
                    return carrier, key, values
        return "", "", [row["element"] for row in found]

    def _names_no_others(self, label: str, key: str, values: list[Any]) -> bool:
        read, slots = self._connection.read, {"label": cypher.name(label), "key": cypher.name(key)}
        if (label, key) not in self._is_key:
            query = cypher.query("nodes/is_key", **slots)
            self._is_key[label, key] = read(query, limit=_FEW_NODES)[0]["is_key"]
        query = cypher.query("nodes/namesakes", **slots)
        return self._is_key[label, key] or read(query, values=values)[0]["count"] == len(values)
