"""Reads what is stored on and next to a set of nodes, in a few wide queries."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster import cypher, progress
from kgcluster.graph import model
from kgcluster.graph.connection import Connection, ServerMemoryError
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.positions import positions_in
from kgcluster.graph.values import plain

_CHUNK = 10_000
_READERS = 2
_NODE_BITS = 48


class Block(NamedTuple):
    """Aligned columns; the first says which of the nodes each row is about."""

    rows: NodeIds
    columns: tuple[NDArray[Any], ...] = ()


class Links(NamedTuple):
    ends: dict[str, Block]
    """The nodes at the other end, by type."""
    values: dict[tuple[str, str], Block]
    """Those nodes and the links' values, by type and property key."""


def ids(values: Collection[int]) -> NodeIds:
    return np.fromiter(values, np.int64, len(values))


def objects(values: Collection[Any]) -> NDArray[Any]:
    simple = {str, int, float, bool}.issuperset(map(type, values))
    return np.fromiter(values if simple else map(plain, values), object, len(values))


def in_chunks(
    connection: Connection, query: str, nodes: NodeIds, **parameters: Any
) -> Iterator[tuple[int, Any]]:
    """Each record of a query over `$nodes`, after the offset of its chunk."""

    def read(start: int, end: int) -> list[tuple[int, Any]]:
        try:
            records = connection.read(query, nodes=nodes[start:end].tolist(), **parameters)
            return [(start, record) for record in records]
        except ServerMemoryError:
            if end - start < 2:
                raise
            return read(start, (start + end) // 2) + read((start + end) // 2, end)

    starts = range(0, len(nodes), _CHUNK)
    if len(starts) <= 1:
        yield from read(0, len(nodes)) if starts else ()
        return
    with ThreadPoolExecutor(_READERS) as readers, progress.task("Reading", len(starts)) as advance:
        for found in readers.map(lambda at: read(at, min(at + _CHUNK, len(nodes))), starts):
            yield from found
            advance(1)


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
        known = types & outgoing.ends.keys() if len(self._nodes) > _CHUNK else set()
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
        return in_chunks(self._connection, query, self._nodes, **parameters)


def joined(blocks: list[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    columns = zip(*(block.columns for block in blocks), strict=True)
    return Block(
        np.concatenate([block.rows for block in blocks]), tuple(map(np.concatenate, columns))
    )


class _Blocks(defaultdict[Any, list[Block]]):
    def __init__(self) -> None:
        super().__init__(list)

    def joined(self) -> dict[Any, Block]:
        return {name: joined(blocks) for name, blocks in self.items()}


def _link(types: Collection[str], incoming: bool) -> str:
    link = f"-[link:{cypher.any_of(types)}]-"
    return f"<{link}" if incoming else f"{link}>"
