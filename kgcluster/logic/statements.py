"""What one source says: facts as columns, rules, and the names by which others may refer to it."""

from __future__ import annotations

import datetime
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from kgcluster.logic.terms import Predicate, Rule, Value

NODE = "node"
TEXT = "text"
NUMBER = "number"
LONG = "long"  # too long for a float, which is what Neo4j makes of an integer in a mixed list
BOOLEAN = "boolean"
TEMPORAL: dict[str, Callable[[str], Value]] = {
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "localdatetime": datetime.datetime.fromisoformat,
    "time": datetime.time.fromisoformat,
    "localtime": datetime.time.fromisoformat,
}
"""The kinds that travel as ISO text. Any kind not named here is text: "@en", or a datatype."""

BLANK_PREFIX = "_:"
"""The start of the key of a node that has no lasting name."""
TERM, GENE = "Term", "Gene"
_EXAMPLES = 5

Plain: TypeAlias = str | int | float | bool
Columns: TypeAlias = list[list[Any]]


class Shape(NamedTuple):
    """A predicate with the kind of each argument. A link's attributes follow as (key, kind)."""

    name: str
    kinds: tuple[str, ...]
    attributes: tuple[tuple[str, str], ...] = ()

    @property
    def predicate(self) -> Predicate:
        return Predicate(self.name, len(self.kinds))

    @property
    def signature(self) -> str:
        return "".join("n" if kind == NODE else "v" for kind in self.kinds)

    @property
    def node_positions(self) -> list[int]:
        return [position for position, kind in enumerate(self.kinds) if kind == NODE]


EXISTS = Shape("", (NODE,))
"""Says no more of an entity than that it exists."""


class Reference(NamedTuple):
    """A table column whose cells may be the ids of entities that another source declares."""

    predicate: str
    position: int
    column: str
    target: str | None = None  # the class, if the user named it
    scope: str | None = None  # the class of the ids if no source declares them


@dataclass
class Declared:
    """The entities whose identity a source fixes. Every other id in it is a loose name."""

    ids: list[str] = field(default_factory=list)
    class_name: str = ""
    id_column: str = ""
    same_as_class: str = ""  # the rows describe entities of this class that exist elsewhere
    keys: dict[str, str] = field(default_factory=dict)
    names: dict[str, tuple[int, str]] = field(default_factory=dict)  # the lowest rank is shown
    aliases: dict[str, list[str]] = field(default_factory=dict)  # the best first
    joins_on_aliases: bool = False
    redirects: dict[str, list[str]] = field(default_factory=dict)  # retired id to its successors
    ontologies: list[str] = field(default_factory=list)  # the names by which it may be imported

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self)).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Declared:
        return cls(**json.loads(data))


@dataclass
class Remark:
    """How often something was skipped or assumed, and its first few places."""

    count: int = 0
    places: list[str] = field(default_factory=list)


@dataclass
class Statements:
    """Each column of a relation has one entry per fact: an id, or a value that JSON can hold."""

    name: str
    format: str = ""
    digest: str = ""
    relations: dict[Shape, Columns] = field(default_factory=dict)
    declared: Declared = field(default_factory=Declared)
    references: list[Reference] = field(default_factory=list)
    column_names: list[str] = field(default_factory=list)
    must_join: bool = False  # whether a low match rate of its loose names stops the load
    rules: list[Rule] = field(default_factory=list)
    hierarchies: list[str] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)
    refused: Sequence[tuple[int, str]] = ()  # clauses that are not Datalog: line and reason
    skipped: dict[str, Remark] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def columns(self, shape: Shape) -> Columns:
        """The relation's columns, to append to."""
        if shape not in self.relations:
            self.relations[shape] = [[] for _ in (*shape.kinds, *shape.attributes)]
        return self.relations[shape]

    def add(self, shape: Shape, *row: Plain) -> None:
        for column, entry in zip(self.columns(shape), row, strict=True):
            column.append(entry)

    def extend(self, shape: Shape, *columns: Sequence[Any]) -> None:
        if columns[0]:
            for column, entries in zip(self.columns(shape), columns, strict=True):
                column.extend(entries)

    def skip(self, reason: str, place: int | str | None = None) -> None:
        """Count something that was not loaded. A number is a line."""
        remark = self.skipped.setdefault(reason, Remark())
        remark.count += 1
        if place is not None and len(remark.places) < _EXAMPLES:
            remark.places.append(f"line {place}" if isinstance(place, int) else place)

    def mentioned(self) -> dict[str, None]:
        return ids_in(self.declared, self.relations)

    def facts_to_bytes(self) -> bytes:
        """All that is needed to resolve the loose names again without the file."""
        return json.dumps([list(self.relations.items()), self.references, self.must_join]).encode()

    @classmethod
    def from_bytes(cls, name: str, facts: bytes, declared: Declared) -> Statements:
        relations, references, must_join = json.loads(facts)
        return cls(
            name,
            relations={
                Shape(predicate, tuple(kinds), tuple(map(tuple, attributes))): columns
                for (predicate, kinds, attributes), columns in relations
            },
            declared=declared,
            references=[Reference(*reference) for reference in references],
            must_join=must_join,
        )


def id_columns(declared: Declared, relations: dict[Shape, Columns]) -> Iterator[list[str]]:
    """The ids that are declared, and those in each position of each relation."""
    yield declared.ids
    for shape, columns in relations.items():
        yield from (columns[position] for position in shape.node_positions)


def ids_in(declared: Declared, relations: dict[Shape, Columns]) -> dict[str, None]:
    """Every id that is declared or stands in a fact, as an ordered set."""
    return dict.fromkeys(chain.from_iterable(id_columns(declared, relations)))


def as_columns(rows: Iterable[Sequence[Any]]) -> Columns:
    return [list(column) for column in zip(*rows, strict=True)]


def plain(value: Value) -> tuple[str, Plain]:
    """The kind of a value, and the form in which statements hold it."""
    if isinstance(value, str):
        return TEXT, str(value)
    if isinstance(value, bool):
        return BOOLEAN, value
    if isinstance(value, float):
        return (NUMBER, value) if value == value else (TEXT, "NaN")
    if isinstance(value, int):
        if abs(value) <= 2**53:
            return NUMBER, value
        return (LONG, value) if -(2**63) <= value < 2**63 else (TEXT, str(value))
    if isinstance(value, datetime.datetime | datetime.time):
        kind = "datetime" if isinstance(value, datetime.datetime) else "time"
        return kind if value.tzinfo else f"local{kind}", value.isoformat()
    return "date", value.isoformat()
