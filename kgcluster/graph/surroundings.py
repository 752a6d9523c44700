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
from kgcluster.graph.values import plain

_CHUNK = 10_000
_READERS = 2


class Block(NamedTuple):
    """Aligned columns; the first says which of the nodes each row is about."""

    rows: NodeIds
    columns: tuple[NDArray[Any], ...] = ()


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

    def links(
        self, types: Collection[str], incoming: bool, with_properties: bool
    ) -> tuple[dict[str, Block], dict[tuple[str, str], Block]]:
        """The other ends by type; and the ends with their values, by type and property key."""
        links, values, with_values = _Blocks(), _Blocks(), set()
        keys = "keys(link)" if with_properties else "[]"
        query = cypher.query("pull/links", link=_link(types, incoming), keys=keys)
        for start, (link_type, keys, rows, ends) in self._read(query):
            links[link_type].append(Block(ids(rows) + start, (ids(ends),)))
            if not set(keys).issubset(model.LINK_KEYS):
                with_values.add(link_type)
        if with_values:
            query = cypher.query("pull/link_properties", link=_link(with_values, incoming))
            for start, (*name, rows, ends, found) in self._read(query, reserved=model.LINK_KEYS):
                values[tuple(name)].append(Block(ids(rows) + start, (ids(ends), objects(found))))
        return links.joined(), values.joined()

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
