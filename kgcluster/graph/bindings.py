"""Where the facts of a predicate are found in a graph. A predicate is a union of bindings.

A signature has one letter per argument: `n` for a node, `v` for a value.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from kgcluster.logic.terms import Entity

NODE, VALUE = "n", "v"
COORDINATES = {"cartesian": ("x", "y"), "wgs-84": ("longitude", "latitude")}


@dataclass(frozen=True)
class Binding:
    """`token` is the label, relationship type or property key. `flipped` swaps two arguments."""

    token: str = ""
    flipped: bool = field(default=False, kw_only=True)
    stored_as: ClassVar[str] = ""

    @property
    def signature(self) -> str:
        return self.stored_as[::-1] if self.flipped else self.stored_as

    def flip(self, flipped: bool = True) -> Self:
        return replace(self, flipped=not self.flipped) if flipped else self


@dataclass(frozen=True)
class Label(Binding):
    """`(x:token)`"""

    stored_as = "n"


@dataclass(frozen=True)
class Marker(Binding):
    """`(x)-[:token]->()`: a class that is derived, or stated of a node that we did not load."""

    stored_as = "n"


@dataclass(frozen=True)
class Typed(Binding):
    """`(x)-[:token]->(target)`: rdf:type as a link."""

    target: Entity = field(kw_only=True)
    stored_as = "n"


@dataclass(frozen=True)
class Link(Binding):
    """`(x)-[:token]->(y)`"""

    stored_as = "nn"


@dataclass(frozen=True)
class Walk(Binding):
    """A path of `steps`, which all point the same way: one or more, or none if `reflexive`."""

    steps: frozenset[Link] = frozenset()
    reflexive: bool = False
    stored_as = "nn"


@dataclass(frozen=True)
class Property(Binding):
    """Each value of `x.token`, on nodes that fit the label expression `carrier`.

    Unless the key is `reserved`, any entity fits, so `carrier` only narrows a scan. With a
    `coordinate`, the values are that coordinate of the points under the key.
    """

    carrier: str = ""
    reserved: bool = False
    coordinate: str = ""
    stored_as = "nv"


@dataclass(frozen=True)
class LinkProperty(Binding):
    """Each value of `key` on `(x)-[:token]->(y)`."""

    key: str = ""
    stored_as = "nnv"


@dataclass(frozen=True)
class InCluster(Binding):
    """The ids of the stored clusters that hold `x`."""

    stored_as = "nv"


@dataclass(frozen=True)
class _Tuples(Binding):
    kinds: str = ""

    @property
    def signature(self) -> str:
        return self.kinds[::-1] if self.flipped else self.kinds


@dataclass(frozen=True)
class FactNode(_Tuples):
    """`(:token)`, with a link to each entity argument and a property for each value."""


@dataclass(frozen=True)
class Given(_Tuples):
    """The rows of the query parameter `$token`, with entities as node ids."""


@dataclass(frozen=True)
class Listed(_Tuples):
    """The first argument is a list of rows, and the others are the entries of one of them."""


@dataclass(frozen=True)
class Pinned(Binding):
    """The nodes that some constants name."""

    targets: tuple[Entity, ...] = ()
    stored_as = "n"


@dataclass(frozen=True)
class Reached(Binding):
    """The nodes that a walk leads to from the node that a constant names."""

    walk: Walk = field(kw_only=True)
    start: Entity = field(kw_only=True)
    stored_as = "n"


def first_steps(bindings: Iterable[Binding]) -> Iterator[Binding]:
    """The same, for when one end does not matter: a path then exists just if a step does."""
    for binding in bindings:
        if isinstance(binding, Walk) and not binding.reflexive:
            yield from (step.flip(binding.flipped) for step in sorted(binding.steps, key=repr))
        else:
            yield binding
