"""The choices that settle what a file leaves open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

Format = Literal[
    "datalog",
    "turtle",
    "trig",
    "ntriples",
    "nquads",
    "rdfxml",
    "jsonld",
    "obo",
    "gaf",
    "table",
    "edges",
    "triples",
    "groups",
]


class LoadOptions(TypedDict, total=False):
    """The keywords of `KnowledgeGraph.load`. docs/input-formats.md explains each."""

    format: Format | None
    encoding: str | None
    skip_bad: bool
    keep_unmatched: bool
    hierarchies: Sequence[str]
    context: str | None
    class_name: str | None
    id_column: str | None
    merge_rows: bool
    delimiter: str | None
    header: bool | None
    columns: Sequence[str]
    missing: Sequence[str] | None
    decimal: str | None
    dates: str | None
    types: Mapping[str, str]
    split: Mapping[str, str]
    references: Mapping[str, str]
    from_column: str | None
    to_column: str | None
    relation: str | None
    undirected: bool
    aspects: Sequence[str]
    evidence: Sequence[str]
    without_evidence: Sequence[str]


@dataclass(frozen=True)
class Options:
    """`LoadOptions` with the defaults filled in."""

    format: Format | None = None
    encoding: str | None = None
    skip_bad: bool = False
    keep_unmatched: bool = False
    hierarchies: Sequence[str] = ()
    context: str | None = None
    class_name: str | None = None
    id_column: str | None = None
    merge_rows: bool = False
    delimiter: str | None = None
    header: bool | None = None
    columns: Sequence[str] = ()
    missing: Sequence[str] | None = None
    decimal: str | None = None
    dates: str | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    split: Mapping[str, str] = field(default_factory=dict)
    references: Mapping[str, str] = field(default_factory=dict)
    from_column: str | None = None
    to_column: str | None = None
    relation: str | None = None
    undirected: bool = False
    aspects: Sequence[str] = ()
    evidence: Sequence[str] = ()
    without_evidence: Sequence[str] = ()
