"""What a user can say about the features. The defaults need nothing but a class."""

from collections.abc import Sequence
from dataclasses import dataclass

from kgcluster.errors import InputError

FAMILIES = {
    "classes": "classes, their ancestors, and other unary predicates",
    "attributes": "values, and numbers and dates as thresholds",
    "links": "has some link, has several, has one to a class",
    "neighbours": "has a link to a given node",
    "terms": "has a link to a term of a hierarchy, or to one below it",
    "arguments": "arguments of longer facts, and properties of links",
    "paths": "features of neighbours",
}
MAX_DEPTH = 4


@dataclass(frozen=True)
class FeatureOptions:
    only: Sequence[str] = ()
    """Families and predicates. Given any, the features are those that start with one of them."""
    exclude: Sequence[str] = ()
    """Families, and predicates that no feature may depend on, at any depth."""
    depth: int = 1
    """How many facts in a row a feature may follow."""
    paths: Sequence[str] = ()
    """Add the features of what these lead to, as in "advisor/worksFor"; `^r` goes backwards."""
    under: Sequence[str] = ()
    """Keep to the terms below these, such as one aspect of the Gene Ontology."""
    slim: str | None = None
    """Keep to the terms of the ontology's subset of this name, or to those of a class or goal."""
    ancestors: bool = True
    """Whether a link to a term also counts for the terms above it."""

    def __post_init__(self) -> None:
        if not 1 <= self.depth <= MAX_DEPTH:
            raise InputError(f"The depth must be from 1 to {MAX_DEPTH}, not {self.depth}.")
        for name in ("only", "exclude", "paths", "under"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
