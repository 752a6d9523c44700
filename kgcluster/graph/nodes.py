"""The names of nodes, in both directions, for loaded entities and the user's own nodes alike."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from neo4j.graph import Node

from kgcluster import cypher
from kgcluster.errors import UnknownNameError, did_you_mean
from kgcluster.graph import model
from kgcluster.graph.anchors import Anchors
from kgcluster.graph.batches import in_chunks
from kgcluster.graph.connection import Connection
from kgcluster.graph.contents import Contents
from kgcluster.logic.terms import Entity, local_name

_SMALL_GRAPH = 20_000
_NAME_KEYS = ("prefLabel", "name", "title", "label")


class Described(NamedTuple):
    """For each node its id; its key, which is what users see; and a readable name.

    A key is the id, a table's id as typed, or `_:` and the element id where no id is unique.
    """

    ids: list[str]
    keys: list[str]
    names: list[str]


class Nodes:
    def __init__(self, connection: Connection, contents: Contents | None = None) -> None:
        self._connection = connection
        self._contents = contents or Contents.of(connection)

    def key_expression(self, variable: str) -> str:
        """Cypher for the id of a node."""
        if not self._contents.foreign_nodes:
            return f"{variable}.id"
        options = [
            f"CASE WHEN {variable}:{cypher.name(label)} THEN {value} END" if label else value
            for label, key in self._identifying
            for value in [f"toStringOrNull({variable}.{cypher.name(key)})"]
        ]
        return f"coalesce({', '.join(options)}, '_:' + elementId({variable}))"

    def describe(self, nodes: Iterable[int]) -> Described:
        wanted = list(map(int, nodes))
        found, ids, keys, names = self._columns([*dict.fromkeys(wanted)], self.key_expression("n"))
        if len(set(ids)) < len(ids):
            uses = Counter(ids)
            shared = [node for node, node_id in zip(found, ids, strict=True) if uses[node_id] > 1]
            elements = dict(zip(*self._columns(shared, "'_:' + elementId(n)")[:2], strict=True))
            keys = list(map(elements.get, found, keys))
        names = [
            (name != "" and _one_name(name)) or key or local_name(node_id)
            for node_id, key, name in zip(ids, keys, names, strict=True)
        ]
        keys = [key or node_id for node_id, key in zip(ids, keys, strict=True)]
        if found == wanted:
            return Described(ids, keys, names)
        by_node = dict(zip(found, zip(ids, keys, names, strict=True), strict=True))
        rows = [by_node.get(node) or (f"_:deleted-{node}",) * 3 for node in wanted]
        return Described(*map(list, zip(*rows, strict=True)))

    def entities(self, nodes: Iterable[int]) -> dict[int, Entity]:
        distinct = list({int(node) for node in nodes})
        ids = self.describe(distinct).ids
        return {node: Entity(node_id, node) for node, node_id in zip(distinct, ids, strict=True)}

    def keys_of(self, nodes: Iterable[Node]) -> dict[str, str]:
        """The key of each of the driver's nodes that is an entity, by its element id."""
        query = cypher.query("nodes/by_element", carrier=self._contents.carrier())
        ((elements, found),) = self._connection.read(
            query, elements=list({n.element_id for n in nodes})
        )
        return dict(zip(elements, self.describe(found).keys, strict=True))

    def find(self, names: Iterable[str]) -> dict[str, list[int]]:
        """The nodes that each name fits best: by id, else by short name, alias or readable name."""
        wanted = set(names)
        if not wanted:
            return {}
        ((ids, nodes),) = self._connection.read(cypher.query("nodes/by_id"), ids=list(wanted))
        found = {name: [node] for name, node in zip(ids, nodes, strict=True)}
        return found | self._by_name(wanted - found.keys(), self._contents.carrier())

    def find_foreign(self, names: Iterable[str]) -> dict[str, list[int]]:
        wanted = set(names) if self._contents.foreign_nodes else set()
        return self._by_name(wanted, self._contents.carrier(loaded=False))

    def one(self, name: str) -> int:
        if nodes := self.find([name]).get(name):
            return self.unambiguous(name, nodes)
        raise UnknownNameError(
            f"No entity is called {name}.{did_you_mean(name, self._some_names())}"
        )

    def unambiguous(self, name: str, nodes: Sequence[int]) -> int:
        if len(nodes) > 1:
            ids, keys, _ = self.describe(nodes)
            options = sorted(ids if len(set(ids)) == len(ids) else keys)
            listed = ", ".join(options[:10]) + (", ..." if len(options) > 10 else "")
            raise UnknownNameError(f"{name} names {len(nodes)} entities. Use one of: {listed}")
        return nodes[0]

    def short_id(self, node_id: str) -> str:
        """The local name of an IRI, if the graph is small enough to know that it is unambiguous."""
        name = local_name(node_id)
        return name if name != node_id and self._short_names.get(name) == 1 else node_id

    @cached_property
    def anchors(self) -> Anchors:
        return Anchors(self._contents, self._identifying)

    @cached_property
    def _identifying(self) -> list[tuple[str, str]]:
        """The (label, property) pairs that may hold a node's id, best first; '' is any label."""
        contents = self._contents
        spelt = {key.lower().replace("_", ""): key for key in sorted(contents.keys)}
        own = {name["token"] for name in contents.names}
        by_label = [
            (label, spelt[f"{label.lower()}id"])
            for label in sorted(set(contents.labels) - own)
            if f"{label.lower()}id" in spelt
        ]
        usual = [("", key) for key in ("uri", "id", "uuid", "name", "title")]
        return [(model.ENTITY, "id"), *contents.unique_keys, *by_label, *usual]

    @cached_property
    def _name_expression(self) -> str:
        contents = self._contents
        if not contents.foreign_nodes:
            return "n.name"
        meanings = {key: local_name(contents.dialect.name(key)) for key in sorted(contents.keys)}
        order = ("prefLabel", "label", "name", "title") if contents.dialect.is_rdf else _NAME_KEYS
        keys = [key for wanted in order for key, meaning in meanings.items() if meaning == wanted]
        options = ", ".join(f"n.{cypher.name(key)}" for key in keys or ["name"])
        return f"CASE WHEN n:{model.ENTITY} THEN n.name ELSE coalesce({options}) END"

    def _columns(self, nodes: list[int], node_id: str) -> list[list[Any]]:
        """Those of the nodes that exist, and their stored ids, keys and names."""
        query = cypher.query(
            "nodes/describe", id=f"coalesce({node_id}, '')", name=self._name_expression
        )
        records = [record for _, record in in_chunks(self._connection, query, np.array(nodes))]
        return [[value for record in records for value in record[at]] for at in range(4)]

    def _by_name(self, names: set[str], carrier: str) -> dict[str, list[int]]:
        if not names:
            return {}
        slots = {"carrier": carrier, "id": self.key_expression("n"), "name": self._name_expression}
        found = self._connection.read(
            cypher.query("nodes/by_name", **slots), names=dict.fromkeys(names, True)
        )
        return {name: sorted(nodes) for name, _, nodes in found}

    @cached_property
    def _some(self) -> list[int]:
        query = cypher.query("nodes/some", carrier=self._contents.carrier())
        return list(self._connection.read(query, limit=_SMALL_GRAPH)[0]["nodes"])

    @cached_property
    def _short_names(self) -> Counter[str]:
        whole_graph = self._some if len(self._some) < _SMALL_GRAPH else []
        return Counter(map(local_name, self.describe(whole_graph).keys))

    def _some_names(self) -> set[str]:
        _, keys, names = self.describe(self._some)
        return {*map(local_name, keys), *names}


def _one_name(name: Any) -> str:
    """Of several names, an English one if n10s kept the language tags, and then the first."""
    if not isinstance(name, list):
        return str(name).removesuffix("@en")
    texts = sorted(map(str, name), key=lambda text: (not text.endswith("@en"), text))
    return _one_name(texts[0]) if texts else ""
