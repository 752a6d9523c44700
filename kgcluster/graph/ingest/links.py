"""Links and fact nodes. Each exists once, and lists the sources that state it."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, repeat
from operator import itemgetter
from typing import Any

from kgcluster import cypher, progress
from kgcluster.graph import model
from kgcluster.graph.batches import ROWS, batched, chunks, send_all
from kgcluster.graph.connection import Connection
from kgcluster.graph.ingest.layout import Layout, Rows
from kgcluster.graph.ingest.tokens import ROW_KEY, Tokens
from kgcluster.graph.values import plain
from kgcluster.logic.statements import NODE, TEMPORAL

Properties = tuple[tuple[str, Any], ...]
Link = tuple[int, int, Properties]
Group = tuple[str, Properties, tuple[int, ...]]  # type, attributes, sources


class Links:
    """A link can exist already only under a `shared` token, and never at one of the `new_nodes`."""

    def __init__(
        self, connection: Connection, nodes: dict[str, int], new_nodes: set[int], shared: set[str]
    ) -> None:
        self._connection, self._nodes = connection, nodes
        self._new_nodes, self._shared = new_nodes, shared

    def write(self, layout: Layout) -> None:
        stored = (*layout.links.values(), *layout.markers.values(), *layout.facts.values())
        total = sum(len(rows.columns[0]) for each in stored for rows in each if rows.columns)
        with progress.task("Writing links", total) as advance:
            self._create_links(self._new_links(layout), advance)
            for token, each in layout.facts.items():
                self._write_facts(token, each, advance)

    def _new_links(self, layout: Layout) -> Iterator[tuple[Group, int, int]]:
        for token, each in (*layout.links.items(), *layout.markers.items()):
            links: dict[Link, tuple[int, ...]] = {}
            for rows in each:
                only: tuple[int, ...] = (rows.source,)
                stated = dict.fromkeys(self._links(rows), only)
                for link in stated.keys() & links.keys():
                    stated[link] = tuple(sorted({*links[link], rows.source}))
                links |= stated
            if token in self._shared:
                self._join_links(token, links)
            for (start, end, attributes), sources in links.items():
                yield (token, attributes, sources), start, end

    def _links(self, rows: Rows) -> Iterable[Link]:
        _, shape, columns = rows
        starts = map(self._nodes.__getitem__, columns[0])
        if len(columns) == 1:
            (record,) = self._connection.write(cypher.query("ingest/class_node"), name=shape.name)
            return zip(starts, repeat(record["node"]), repeat(()))
        ends = map(self._nodes.__getitem__, columns[1])
        if not shape.attributes:
            return zip(starts, ends, repeat(()))
        keyed = sorted(
            [(_attribute_key(key), value) for value in _values(kind, column)]
            for (key, kind), column in zip(shape.attributes, columns[2:], strict=True)
        )
        return zip(starts, ends, zip(*keyed, strict=True), strict=True)

    def _join_links(self, token: str, links: dict[Link, tuple[int, ...]]) -> None:
        """Add our sources to the links that exist already, and take those out of `links`."""
        new = self._new_nodes
        restated: dict[tuple[int, ...], list[int]] = {}
        for pairs in chunks(sorted({(a, b) for a, b, _ in links if a not in new and b not in new})):
            starts, ends = (list(set(nodes)) for nodes in zip(*pairs, strict=True))
            query = cypher.query("ingest/find_links")
            (record,) = self._connection.read(query, starts=starts, ends=ends, type=token)
            for id, start, end, properties in record["links"]:
                before = properties.pop("_sources")
                attributes = tuple(sorted((key, _native(v)) for key, v in properties.items()))
                if added := links.pop((start, end, attributes), None):
                    restated.setdefault(tuple(sorted({*before, *added})), []).append(id)
        for sources, ids in restated.items():
            for batch in chunks(ids):
                query = cypher.query("ingest/set_link_sources")
                self._connection.write(query, ids=batch, sources=sources)

    def _create_links(
        self, links: Iterable[tuple[Group, int, int]], advance: progress.Advance
    ) -> None:
        def create(batch: Sequence[tuple[Group, int, int]]) -> list[int]:
            groups = []
            for (token, attributes, sources), members in groupby(batch, itemgetter(0)):
                _, starts, ends = zip(*members, strict=True)
                groups.append((token, dict(attributes, _sources=sources), starts, ends))
            match groups:
                case [(token, {"_sources": sources, **attributes}, starts, ends)] if (
                    len(batch) == ROWS and not attributes
                ):
                    query = cypher.query("ingest/create_plain_links", type=cypher.name(token))
                    self._connection.write(query, starts=starts, ends=ends, sources=sources)
                case _:
                    self._connection.write(cypher.query("ingest/create_links"), groups=groups)
            return [len(batch)]

        def size(link: tuple[Group, int, int]) -> int:
            return _size(link[0][1]) if link[0][1] else 0

        for counts in send_all(batched(links, size), create, writers=2):
            advance(sum(counts))

    def _write_facts(self, token: str, each: list[Rows], advance: progress.Advance) -> None:
        facts: dict[str, tuple[dict[str, Any], list[int]]] = {}
        for source, shape, columns in each:
            for row in zip(*columns, strict=True) if columns else [()]:
                key = _row_key(shape.kinds, row)
                if key not in facts:
                    facts[key] = self._fact(key, shape.kinds, row)
                facts[key][0]["_sources"].append(source)
        if token in self._shared:
            self._join_facts(token, facts)
        types = [model.argument_type(position) for position in each[0].shape.node_positions]

        def create(batch: Sequence[tuple[dict[str, Any], list[int]]]) -> list[int]:
            query = cypher.query("ingest/create_facts")
            self._connection.write(query, label=token, types=types, rows=batch)
            return [len(batch)]

        def size(fact: tuple[dict[str, Any], list[int]]) -> int:
            return _size(fact[0].items()) + 300 * len(types)

        for counts in send_all(batched(facts.values(), size), create):
            advance(sum(counts))

    def _fact(
        self, key: str, kinds: Sequence[str], row: Sequence[Any]
    ) -> tuple[dict[str, Any], list[int]]:
        properties: dict[str, Any] = {ROW_KEY: key, "_sources": []}
        nodes = []
        for position, (kind, entry) in enumerate(zip(kinds, row, strict=True)):
            if kind == NODE:
                nodes.append(self._nodes[entry])
            else:
                properties[model.argument_key(position)] = _values(kind, [entry])[0]
        return properties, nodes

    def _join_facts(self, token: str, facts: dict[str, tuple[dict[str, Any], list[int]]]) -> None:
        for keys in chunks(list(facts), 20 * ROWS):
            query = cypher.query("ingest/find_facts", label=cypher.name(token))
            changes = [
                (node, sorted({*sources, *facts.pop(key)[0]["_sources"]}))
                for node, key, sources in self._connection.read(query, keys=keys)[0]["facts"]
            ]
            for batch in chunks(changes):
                self._connection.write(cypher.query("ingest/set_fact_sources"), rows=batch)


def retract_links(connection: Connection, tokens: Tokens, sources: Collection[int]) -> None:
    """Take the sources off their links and facts, and delete those that no other states."""
    for what, stored in (
        ("links", tokens.of_retracted("link", "marker")),
        ("facts", tokens.of_retracted("fact")),
    ):

        def retract(batch: Sequence[int], what: str = what) -> list[int]:
            connection.write(cypher.query(f"ingest/retract_{what}"), ids=batch, sources=[*sources])
            return [len(batch)]

        query = cypher.query(f"ingest/stated_{what}")
        with progress.task(f"Removing {what}") as advance:
            while stored and (
                ids := connection.read(query, tokens=stored, sources=[*sources])[0]["ids"]
            ):
                for counts in send_all(chunks(ids), retract):
                    advance(sum(counts))
    if tokens.of_retracted("marker"):
        connection.write(cypher.query("ingest/delete_unused_classes"))


def _row_key(kinds: Sequence[str], row: Sequence[Any]) -> str:
    """Equal for equal facts. As in Cypher, 1 is 1.0."""
    entries = [int(e) if isinstance(e, float) and e.is_integer() else e for e in row]
    return hashlib.blake2b(json.dumps([kinds, entries]).encode(), digest_size=10).hexdigest()


def _values(kind: str, column: list[Any]) -> list[Any]:
    return list(map(TEMPORAL[kind], column)) if kind in TEMPORAL else column


def _native(value: Any) -> Any:
    """A stored attribute in the form in which it was sent."""
    if isinstance(value, list):
        return tuple(value)
    return plain(value)


def _attribute_key(name: str) -> str:
    return f"{name}_" if name in model.LINK_KEYS else name[:200]


def _size(properties: Iterable[tuple[str, Any]]) -> int:
    return sum(50 + (len(value) if isinstance(value, str) else 0) for _, value in properties)
