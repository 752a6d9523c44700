"""Concepts: the tree-shaped descriptions that features and labels are made of.

A concept is true or false of one entity or value, under the closed-world reading. Each carries the
words that name its parts, so it reads the same after it has been stored; they play no part in
equality.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from kgcluster.logic.terms import Body, Entity, Predicate, Value, atoms_in


@dataclass(frozen=True, slots=True)
class Role:
    """A predicate as seen from one of its arguments. Position 1 of a link is its inverse."""

    name: str
    arity: int = 2
    position: int = 0
    title: str = field(default="", compare=False)
    key: str = field(default="", compare=False)
    """For a property of a link, its name; `title` is then that of the link."""
    noun: str = field(default="", compare=False)
    """The class of whatever is at the other end, if there is one such class. An attribute
    whose values are never named, such as a fax number, is its own noun."""
    attribute: bool = field(default=False, compare=False)
    """Whether the other end is a value."""
    several: bool = field(default=False, compare=False)
    """Whether it is an attribute of which an entity can have several values."""
    category: bool = field(default=False, compare=False)
    """Whether it picks one of a few nodes, and so reads like an attribute."""
    numbered: bool = field(default=False, compare=False)
    """Whether the position has to be said, as the same entities also stand in another."""

    @property
    def predicate(self) -> Predicate:
        return Predicate(self.name, self.arity)

    def reverses(self, other: Role) -> bool:
        return self.predicate == other.predicate and self.position != other.position

    @property
    def others(self) -> list[int]:
        return [position for position in range(self.arity) if position != self.position]


@dataclass(frozen=True, slots=True)
class Instance:
    """Belongs to a class: a unary predicate holds."""

    name: str
    title: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Is:
    entity: Entity
    title: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Under:
    """Is the term, or lies below it in a hierarchy."""

    entity: Entity
    title: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Equals:
    value: Value
    truth: bool = field(init=False, repr=False)
    """Keeps `true` apart from 1, which Python holds equal."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "truth", isinstance(self.value, bool))


@dataclass(frozen=True, slots=True)
class Range:
    """low <= value < high. Either bound may be absent."""

    low: Value | None = None
    high: Value | None = None


@dataclass(frozen=True, slots=True)
class Some:
    """Is in `at_least` facts whose other arguments, in order, satisfy the fillers."""

    role: Role
    fillers: tuple[Concept, ...]
    at_least: int = 1


@dataclass(frozen=True, slots=True)
class Goal:
    """Any goal in X, such as a member of the user's own committee."""

    body: Body
    title: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Lacks:
    concept: Concept


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple[Concept, ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple[Concept, ...]


Concept: TypeAlias = Instance | Is | Under | Equals | Range | Some | Goal | Lacks | AllOf | AnyOf

ANYTHING = AllOf(())


def some(
    role: Role, filler: Concept = ANYTHING, at_least: int = 1, argument: int | None = None
) -> Some:
    """A restriction on one argument, by default the first of the others."""
    chosen = role.others[0] if argument is None else argument
    return Some(role, tuple(filler if at == chosen else ANYTHING for at in role.others), at_least)


def conjuncts(concept: Concept) -> tuple[Concept, ...]:
    return concept.parts if isinstance(concept, AllOf) else (concept,)


def all_of(concepts: Iterable[Concept]) -> Concept:
    parts = tuple(dict.fromkeys(part for concept in concepts for part in conjuncts(concept)))
    return parts[0] if len(parts) == 1 else AllOf(parts)


def any_of(concepts: Iterable[Concept]) -> Concept:
    nested = (c.parts if isinstance(c, AnyOf) else (c,) for c in concepts)
    parts = tuple(dict.fromkeys(part for group in nested for part in group))
    return parts[0] if len(parts) == 1 else AnyOf(parts)


def parts_of(concept: Concept) -> Iterator[Concept]:
    """The concept and all that is inside it."""
    yield concept
    match concept:
        case Some(fillers=inner) | AllOf(inner) | AnyOf(inner):
            for part in inner:
                yield from parts_of(part)
        case Lacks(negated):
            yield from parts_of(negated)


def with_leaves(concept: Concept, change: Callable[[Concept], Concept]) -> Concept:
    """The concept with `change` applied to each part that has no parts of its own."""
    match concept:
        case Some(role, fillers, at_least):
            return Some(role, tuple(with_leaves(part, change) for part in fillers), at_least)
        case AllOf(parts) | AnyOf(parts):
            return replace(concept, parts=tuple(with_leaves(part, change) for part in parts))
        case Lacks(negated):
            return Lacks(with_leaves(negated, change))
    return change(concept)


def predicates_of(concept: Concept) -> set[Predicate]:
    read: set[Predicate] = set()
    for part in parts_of(concept):
        match part:
            case Instance(name):
                read.add(Predicate(name, 1))
            case Some(role):
                read.add(role.predicate)
            case Goal(body):
                read.update(atom.predicate for atom, _ in atoms_in(body))
    return read


def depth_of(concept: Concept) -> int:
    """The longest chain of facts that the concept follows."""
    match concept:
        case Some(fillers=fillers):
            return 1 + max(map(depth_of, fillers))
        case AllOf(parts) | AnyOf(parts):
            return max(map(depth_of, parts), default=0)
        case Lacks(negated):
            return depth_of(negated)
    return 0
