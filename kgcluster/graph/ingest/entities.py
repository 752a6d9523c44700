"""Entity nodes. Each keeps every source's claim; its labels and values are their union.

`_said` holds a claim as JSON for each of `_sources`. A node with one source is its own claim, so
there `_said` holds only the rank of its name, if any, which saves writing every value twice.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from datetime import date, time
from typing import Any

from kgcluster import cypher, progress
from kgcluster.graph.batches import batched, chunks, send_all
from kgcluster.graph.connection import Connection
from kgcluster.graph.ingest.layout import Claim
from kgcluster.graph.ingest.tokens import LABELS_KEY, RANK_KEY, Tokens
from kgcluster.logic.statements import BOOLEAN, LONG, NUMBER, TEMPORAL, TEXT, Plain, plain
from kgcluster.logic.terms import local_name

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
_NAMING = ("name", "_key")
Row = list[Any]


class Entities:
    def __init__(self, connection: Connection, tokens: Tokens) -> None:
        self._connection = connection
        self._labels, self._kinds = tokens.kinds("label").keys(), tokens.kinds("property")
        self._temporal = {k: TEMPORAL[kind] for k, kind in self._kinds.items() if kind in TEMPORAL}
        self.nodes: dict[str, int] = {}
        self.new_nodes: set[int] = set()

    def write(self, by_source: dict[int, dict[str, Claim]], retracted: Collection[int]) -> None:
        """Replace the retracted sources' claims by these, and note each entity's node."""
        claims: dict[str, dict[int, Claim]] = {}
        while by_source:
            source, of_source = by_source.popitem()
            for id, claim in of_source.items():
                claims.setdefault(id, {})[source] = claim
        is_first = not self._read("count_entities")["count"]
        if not is_first:
            self._index()
            for id in self._stated_by(retracted) if retracted else ():
                claims.setdefault(id, {})
        with progress.task("Writing entities", len(claims)) as advance:
            changes = () if is_first else self._changes(claims, set(retracted), advance)
            for _ in send_all(batched(changes, _size), self._update):
                pass
            fresh = (self._row(id, said) for id, said in claims.items() if id not in self.nodes)
            for created in send_all(batched(fresh, _size), self._create, writers=2):
                self.nodes.update(created)
                self.new_nodes.update(node for _, node in created)
                advance(len(created))
            if is_first:  # an index is built faster at once than entry by entry
                self._index()

    def _index(self) -> None:
        self._connection.write(cypher.query("ingest/unique_ids"))

    def _stated_by(self, sources: Collection[int]) -> Iterator[str]:
        after = ""
        while ids := self._read("stated_entities", sources=list(sources), after=after)["ids"]:
            yield from ids
            after = ids[-1]

    def _changes(
        self, claims: dict[str, dict[int, Claim]], retracted: set[int], advance: progress.Advance
    ) -> Iterator[Row]:
        """An update for each node that exists and whose claims change."""
        for found in send_all(chunks(list(claims), 5_000), self._find):
            for node, labels, properties in found:
                id = properties["id"]
                self.nodes[id] = node
                old = self._stored_claims(labels, properties)
                new = {source: old[source] for source in old.keys() - retracted} | claims[id]
                if new != old:
                    yield self._change(node, self._row(id, old), self._row(id, new))
            advance(len(found))

    def _find(self, ids: Sequence[str]) -> list[Any]:
        return list(self._read("find_entities", ids=ids)["found"])

    def _stored_claims(self, labels: list[str], properties: dict[str, Any]) -> dict[int, Claim]:
        sources, said = properties["_sources"], properties.get("_said")
        if isinstance(said, list):
            return dict(zip(sources, map(json.loads, said), strict=True))
        claim: Claim = {key: properties[key] for key in ("_key", "_aliases") if key in properties}
        for key in properties.keys() & self._kinds.keys():
            if values := _as_stated(properties[key], self._kinds[key]):
                claim[key] = values if len(values) > 1 else values[0]
        if classes := sorted(self._labels & labels):
            claim[LABELS_KEY] = classes
        if said is not None and "name" in properties:
            claim |= {"name": properties["name"], RANK_KEY: said}
        return {sources[0]: claim}

    def _read(self, query: str, **parameters: Any) -> Any:
        return self._connection.read(cypher.query(f"ingest/{query}"), **parameters)[0]

    def _row(self, id: str, claims: dict[int, Claim]) -> Row:
        """The properties and labels of a node of which the sources say this."""
        sources = sorted(claims)
        properties = dict(claims[sources[0]]) if len(sources) == 1 else _union(claims.values())
        labels = properties.pop(LABELS_KEY, [])
        rank = properties.pop(RANK_KEY, None)
        for key in properties.keys() & self._temporal.keys() if self._temporal else ():
            value, read = properties[key], self._temporal[key]
            properties[key] = list(map(read, value)) if isinstance(value, list) else read(value)
        if "name" not in properties:
            properties["name"] = properties.get("_key") or local_name(id)
        properties["id"] = id
        properties["_sources"] = sources
        properties["_said"] = rank if len(sources) == 1 else [_encode(claims[s]) for s in sources]
        return [properties, labels]

    @staticmethod
    def _change(node: int, old: Row, new: Row) -> Row:
        """Only what the sources stated is touched; what the user added to our node stays."""
        properties = dict.fromkeys(old[0]) | new[0]
        if not new[0]["_sources"]:  # a run or the user may still link to it
            properties |= {key: old[0].get(key) for key in _NAMING}
        return [properties, new[1], node, [label for label in old[1] if label not in new[1]]]

    def _create(self, rows: Sequence[Row]) -> list[tuple[str, int]]:
        (record,) = self._connection.write(cypher.query("ingest/create_entities"), rows=rows)
        return list(zip((row[0]["id"] for row in rows), record["nodes"], strict=True))

    def _update(self, rows: Sequence[Row]) -> list[Any]:
        return self._connection.write(cypher.query("ingest/update_entities"), rows=rows)


def _size(row: Row) -> int:
    """Roughly in bytes. The server spends about as much on a property as on 50 characters."""
    size = 50 * len(row[0])
    for value in row[0].values():
        if type(value) is str:
            size += len(value)
        elif type(value) is list and type(value[0] if value else 0) is str:
            size += sum(map(len, value))
    return size


def _as_stated(stored: Any, kind: str) -> list[Plain]:
    """The values of a property that are of its kind. Any other was put there by the user."""
    several = stored if isinstance(stored, list) else [stored]
    native = (value.to_native() if hasattr(value, "to_native") else value for value in several)
    typed = (plain(value) for value in native if isinstance(value, str | int | float | date | time))
    expected = kind if kind in (NUMBER, LONG, BOOLEAN, *TEMPORAL) else TEXT
    return [value for its_kind, value in typed if its_kind == expected]


def _union(claims: Collection[Claim]) -> Claim:
    """The same whatever the order of the sources."""
    stated = [claim for claim in claims if claim]
    if len(stated) == 1:
        return dict(stated[0])
    values: dict[str, set[Any]] = {}
    for claim in stated:
        for key, value in claim.items():
            values.setdefault(key, set()).update(value if isinstance(value, list) else (value,))
    merged: Claim = {}
    for key, several in values.items():
        is_list = key in (LABELS_KEY, "_aliases") or (len(several) > 1 and key not in _NAMING)
        merged[key] = sorted(several) if is_list else min(several)
    if "name" in merged:
        merged["name"] = min((c[RANK_KEY], c["name"]) for c in stated if "name" in c)[1]
    return merged


def remove_unstated(connection: Connection) -> tuple[int, int]:
    """Delete the entities that no source states and nobody links to. Counts deleted and kept."""
    nodes = connection.read(cypher.query("ingest/unstated_entities"))[0]["nodes"]

    def delete(batch: Sequence[int]) -> list[int]:
        return [connection.write(cypher.query("ingest/delete_entities"), nodes=batch)[0]["deleted"]]

    deleted = sum(map(sum, send_all(chunks(nodes), delete)))
    return deleted, len(nodes) - deleted
