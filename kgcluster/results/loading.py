"""What a load read, skipped and matched, and what an unload removed."""

from dataclasses import asdict, dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Skipped:
    reason: str
    count: int
    examples: list[str]


@dataclass(frozen=True)
class Refused:
    """A clause that is not Datalog."""

    line: int
    reason: str


@dataclass(frozen=True)
class Matched:
    """Of `total` names, `matched` were found in other sources or in the graph."""

    what: str
    matched: int
    total: int
    unmatched_examples: list[str]


@dataclass(frozen=True)
class SourceSummary:
    """`relinked` marks an earlier source whose names now denote other entities."""

    name: str
    format: str
    status: Literal["loaded", "replaced", "unchanged", "relinked"]
    entities: int
    facts: int
    repeats: int
    """How many statements said one of those facts again."""
    rules: int
    predicates: dict[str, int]
    skipped: list[Skipped]
    refused: list[Refused]
    matched: list[Matched]
    notes: list[str]


@dataclass(frozen=True)
class LoadResult:
    sources: list[SourceSummary]
    ignored: dict[str, str]
    """The files of a folder that hold no data, each with the reason."""
    not_followed: list[str]
    """Imports and consulted files that are named in the data and are not loaded."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class UnloadResult:
    sources: list[str]
    entities_removed: int
    entities_kept: int
    """Entities that no source describes any more, but that a run or the user has linked to."""
    relinked: list[SourceSummary]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
