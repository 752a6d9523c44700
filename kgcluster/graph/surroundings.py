"""Reads what is stored on and next to a set of nodes, in a few wide queries."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from kgcluster import cypher
from kgcluster.graph import batches, model
from kgcluster.graph.connection import Connection
from kgcluster.graph.facts import Block, NodeIds, ids, joined, objects
from kgcluster.graph.positions import positions_in

_NODE_BITS = 48


class Links(NamedTuple):
    ends: dict[str, Block]
    """The nodes at the other end, by type."""
    values: dict[tuple[str, str], Block]
    """Those nodes and the links' values, by type and property key."""


class Surroundings:
    def __init__(self, connection: Connection, nodes: NodeIds) -> None:
        self._connection = connection
        self._nodes = nodes

    def labels(self) -> dict[str, Block]:
        blocks = _Blocks()
        for start, (labels, rows) in self._read(cypher.query("pull/labels")):
            for label in labels:
                blocks[label].append(Block(ids(rows) + start))
        return blocks.joined()

    def properties(self, keys: Collection[str]) -> dict[str, Block]:
        blocks = _Blocks()
        wanted = {"keys": dict.fromkeys(keys, True), "reserved": model.ENTITY_KEYS}
        for start, (key, rows, values) in self._read(cypher.query("pull/properties"), **wanted):
            blocks[key].append(Block(ids(rows) + start, (objects(values),)))
        return blocks.joined()

    def links(self, types: Collection[str], incoming: bool, with_properties: bool) -> Links:
        if not types:
            return Links({}, {})
        links, values, with_values = _Blocks(), _Blocks(), set()
        query = cypher.query(
            "pull/links",
            link=_link(types, incoming),
            keys="collect(DISTINCT keys(link))" if with_properties else "[]",
            by_type=", type(link) AS type" if len(types) > 1 else "",
        )
        for start, (pairs, keys, *grouped) in self._read(query, width=1 << _NODE_BITS):
            (link_type,), packed = grouped or types, ids(pairs)
            if pairs:
                ends = packed & ((1 << _NODE_BITS) - 1)
                links[link_type].append(Block((packed >> _NODE_BITS) + start, (ends,)))
            if not set().union(*keys).issubset(model.LINK_KEYS):
                with_values.add(link_type)
        if with_values:
            query = cypher.query("pull/link_properties", link=_link(with_values, incoming))
            for start, (*name, rows, ends, found) in self._read(query, reserved=model.LINK_KEYS):
                values[tuple(name)].append(Block(ids(rows) + start, (ids(ends), objects(found))))
        return Links(links.joined(), values.joined())

    def incoming(self, types: set[str], outgoing: Links, with_properties: bool) -> Links:
        """Where all links of a type start at these nodes, as in a network, none is read twice."""
        known = types & outgoing.ends.keys() if len(self._nodes) > batches.ROWS else set()
        if known:
            query = cypher.query("pull/link_count", types=cypher.any_of(known))
            pulled = sum(len(outgoing.ends[link_type].rows) for link_type in known)
            known = known if self._connection.read(query)[0]["count"] == pulled else set()
        ends, values = self.links(types - known, True, with_properties)
        ends |= {name: self._reversed(outgoing.ends[name]) for name in known}
        values |= {
            k: self._reversed(block) for k, block in outgoing.values.items() if k[0] in known
        }
        return Links(ends, values)

    def _reversed(self, links: Block) -> Block:
        ends, *values = links.columns
        rows = positions_in(self._nodes, ends)
        kept = np.flatnonzero(rows >= 0)
        return Block(rows[kept], (self._nodes[links.rows[kept]], *(v[kept] for v in values)))

    def fact_arguments(self) -> dict[tuple[str, str], Block]:
        """For fact nodes: each argument by label and link type or key, with node ids as rows."""
        blocks = _Blocks()
        for _, (labels, argument, facts, values) in self._read(cypher.query("pull/fact_arguments")):
            column = ids(values) if argument.startswith(model.OWN_PREFIX) else objects(values)
            for label in set(labels) - {model.FACT}:
                blocks[label, argument].append(Block(ids(facts), (column,)))
        return blocks.joined()

    def _read(self, query: str, **parameters: Any) -> Iterator[tuple[int, Any]]:
        return batches.in_chunks(self._connection, query, self._nodes, **parameters)


class _Blocks(defaultdict[Any, list[Block]]):
    def __init__(self) -> None:
        super().__init__(list)

    def joined(self) -> dict[Any, Block]:
        return {name: joined(blocks) for name, blocks in self.items()}


def _link(types: Collection[str], incoming: bool) -> str:
    link = f"-[link:{cypher.any_of(types)}]-"
    return f"<{link}" if incoming else f"{link}>"
