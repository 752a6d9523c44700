"""The label, type or property key that stands for each predicate, recorded as `KgName` nodes."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple

from kgcluster import cypher
from kgcluster.errors import LimitError
from kgcluster.graph import model
from kgcluster.graph.batches import chunks
from kgcluster.graph.connection import Connection
from kgcluster.logic.statements import Shape
from kgcluster.logic.terms import local_name

Storage = Literal["label", "link", "property", "fact", "marker"]
LABELS_KEY, RANK_KEY, ROW_KEY = "_labels", "_rank", "_row"

_SPACES = {"label": "label", "fact": "label", "link": "type", "marker": "type", "property": "key"}
_LONGEST = 120
_MOST_TYPES = 65_000
_OUR_PREFIX = re.compile(f"{model.OWN_PREFIX}|{model.INFERRED_PREFIX}")


class Meaning(NamedTuple):
    storage: Storage
    predicate: str
    signature: str
    kind: str = ""  # of a property's values; or "foreign", for a link at a node of the user


@dataclass
class _Entry:
    token: str
    sources: set[int] = field(default_factory=set)


class Tokens:
    """A new token differs from every label and type in use, so no query of the user changes."""

    def __init__(self, connection: Connection, retracted: Collection[int]) -> None:
        self._connection = connection
        self._entries = {
            Meaning(*record["meaning"]): _Entry(record["token"], set(record["sources"]))
            for record in connection.read(cypher.query("ingest/tokens"))
        }
        self._before = {meaning: set(entry.sources) for meaning, entry in self._entries.items()}
        self._retracted = set(retracted)
        self._stated: dict[Meaning, set[int]] = {}
        (in_use,) = connection.read(cypher.query("ingest/tokens_in_use"))
        self._taken = {
            "label": {*in_use["labels"], *model.OWN_LABELS},
            "type": set(in_use["types"]),
            "key": {*model.ENTITY_KEYS, LABELS_KEY, RANK_KEY},
        }
        for meaning, entry in self._entries.items():
            self._taken[_SPACES[meaning.storage]].add(entry.token)

    def token(self, storage: Storage, shape: Shape, source: int, foreign: bool = False) -> str:
        kind = shape.kinds[1] if storage == "property" else "foreign" if foreign else ""
        meaning = Meaning(storage, shape.name, shape.signature, kind)
        if meaning not in self._entries:
            self._entries[meaning] = _Entry(self._fresh(meaning))
        self._stated.setdefault(meaning, set()).add(source)
        return self._entries[meaning].token

    def of_retracted(self, *storages: Storage) -> list[str]:
        """The tokens under which the retracted sources may have written."""
        return [
            self._entries[meaning].token
            for meaning, sources in self._before.items()
            if meaning.storage in storages and sources & self._retracted
        ]

    def of_others(self) -> set[str]:
        """The tokens under which a source that stays may already have stated the same fact."""
        before = self._before.items()
        return {self._entries[meaning].token for meaning, old in before if old - self._retracted}

    def kinds(self, storage: Storage) -> dict[str, str]:
        """Our tokens of this storage, each with its kind."""
        return {entry.token: m.kind for m, entry in self._entries.items() if m.storage == storage}

    def reserve(self) -> None:
        """Record the new tokens before any data uses them, so that a repair finds that data."""
        self._save({m: self._entries[m].sources | new for m, new in self._stated.items()})

    def release(self) -> None:
        """Forget the tokens that only the retracted sources used."""
        self._save(
            {
                meaning: (entry.sources - self._retracted) | self._stated.get(meaning, set())
                for meaning, entry in self._entries.items()
            }
        )

    def _save(self, sources: dict[Meaning, set[int]]) -> None:
        rows = []
        for meaning, now in sources.items():
            entry = self._entries[meaning]
            if now != entry.sources:
                entry.sources = now
                rows.append({**meaning._asdict(), "token": entry.token, "_sources": sorted(now)})
        for chunk in chunks(rows):
            self._connection.write(cypher.query("ingest/save_tokens"), names=chunk)

    def _fresh(self, meaning: Meaning) -> str:
        taken = self._taken[_SPACES[meaning.storage]]
        if taken is self._taken["type"] and len(taken) >= _MOST_TYPES:
            raise LimitError(f"The graph would pass the limit of {_MOST_TYPES:,} kinds of link.")
        stem = local_name(meaning.predicate).replace("\0", "")[:_LONGEST].strip() or "unnamed"
        if _OUR_PREFIX.match(stem):
            stem = f"_{stem}"
        if meaning.storage == "marker" or meaning.kind == "foreign":
            stem = model.OWN_PREFIX + ("_" if stem.isupper() else "") + stem  # KG_ARG1 is ours
        elif meaning.kind.startswith("@"):
            stem += "_" + meaning.kind[1:_LONGEST]
        numbered = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        token = next(candidate for candidate in numbered if candidate not in taken)
        taken.add(token)
        return token
