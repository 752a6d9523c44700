"""The syntax of Datalog: terms, literals and rules, all immutable."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias


@dataclass(frozen=True, slots=True)
class Var:
    """A variable. Each `_` of the text gets a name of its own that starts with `_#`."""

    name: str

    @property
    def anonymous(self) -> bool:
        return self.name.startswith("_")


@dataclass(frozen=True, slots=True)
class Entity:
    """A node, by its id or by any name that is unambiguous.

    `node` pins it to a Neo4j node for the length of one command, as its name may be shared.
    """

    id: str
    node: int | None = None


Value: TypeAlias = str | int | float | bool | datetime.date | datetime.time
Constant: TypeAlias = Entity | Value
Term: TypeAlias = Var | Constant


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """`+`, `-`, `*`, `/`, `//` or `mod` on two operands, or `abs` on one."""

    operator: str
    operands: tuple[Expression, ...]


Expression: TypeAlias = Term | Arithmetic


class Predicate(NamedTuple):
    name: str
    arity: int

    def __str__(self) -> str:
        return f"{local_name(self.name)}/{self.arity}"


@dataclass(frozen=True, slots=True)
class Atom:
    name: str
    args: tuple[Term, ...]

    @property
    def predicate(self) -> Predicate:
        return Predicate(self.name, len(self.args))


@dataclass(frozen=True, slots=True)
class Compare:
    """`=`, `!=`, `<`, `<=`, `>` or `>=`. `=` also gives an unbound variable its value."""

    operator: str
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True)
class Not:
    """True when the body has no solution. Variables that occur only here are local to it."""

    body: Body


@dataclass(frozen=True, slots=True)
class Or:
    branches: tuple[Body, ...]


@dataclass(frozen=True, slots=True)
class Aggregate:
    """`result = function { terms : body }`: count, sum, min or max over the distinct tuples.

    All but count read the first term of each tuple.
    """

    result: Var
    function: str
    terms: tuple[Term, ...]
    body: Body


Literal: TypeAlias = Atom | Compare | Not | Or | Aggregate
Body: TypeAlias = tuple[Literal, ...]


class Origin(NamedTuple):
    """Where a rule was stated. Axioms have no line, but `axiom` words them."""

    source: str = ""
    line: int = 0
    axiom: str = ""

    def __str__(self) -> str:
        return f"{self.source}:{self.line}" if self.line else self.source


@dataclass(frozen=True, slots=True)
class Rule:
    head: Atom
    body: Body
    origin: Origin = field(default=Origin(), compare=False)


X = Var("X")
"""The variable that stands for the entity in a class goal, a feature or a label."""


def is_iri(name: str) -> bool:
    return "://" in name or name.startswith("urn:")


def local_name(name: str) -> str:
    """The last part of an IRI. Any other name is its own local name."""
    if not is_iri(name):
        return name
    trimmed = name.rstrip("/#")
    cut = max(trimmed.rfind("#"), trimmed.rfind("/"))
    return trimmed[(cut if cut >= 0 else trimmed.rfind(":")) + 1 :]


def atoms_in(body: Body, monotone: bool = True) -> Iterator[tuple[Atom, bool]]:
    """Every atom at any depth, and whether it stands outside all negations and aggregates."""
    for literal in body:
        match literal:
            case Atom():
                yield literal, monotone
            case Not() | Aggregate():
                yield from atoms_in(literal.body, monotone=False)
            case Or(branches):
                for branch in branches:
                    yield from atoms_in(branch, monotone)


def terms_in(*parts: Literal | Expression) -> Iterator[Term]:
    """Every term at any depth, in reading order, with repeats."""
    for part in parts:
        match part:
            case Atom(_, inner) | Arithmetic(_, inner) | Not(inner):
                yield from terms_in(*inner)
            case Compare(_, left, right):
                yield from terms_in(left, right)
            case Or(branches):
                for branch in branches:
                    yield from terms_in(*branch)
            case Aggregate(result, _, terms, body):
                yield from terms_in(result, *terms, *body)
            case _:
                yield part


def variables_in(*parts: Literal | Expression) -> list[Var]:
    """The distinct variables at any depth, in reading order."""
    return list(dict.fromkeys(term for term in terms_in(*parts) if isinstance(term, Var)))


def rewritten(
    body: Body,
    term: Callable[[Term], Term] = lambda term: term,
    atom: Callable[[Atom], Literal] = lambda atom: atom,
) -> Body:
    """The body with `term` applied to every term, and then `atom` to every atom."""

    def expression(part: Expression) -> Expression:
        if isinstance(part, Arithmetic):
            return replace(part, operands=tuple(map(expression, part.operands)))
        return term(part)

    def literal(part: Literal) -> Literal:
        match part:
            case Atom(name, args):
                return atom(Atom(name, tuple(map(term, args))))
            case Compare(operator, left, right):
                return Compare(operator, expression(left), expression(right))
            case Not(inner):
                return Not(tuple(map(literal, inner)))
            case Or(branches):
                return Or(tuple(tuple(map(literal, branch)) for branch in branches))
            case Aggregate(result, function, terms, inner):
                renamed = term(result)
                assert isinstance(renamed, Var)
                return Aggregate(
                    renamed, function, tuple(map(term, terms)), tuple(map(literal, inner))
                )

    return tuple(map(literal, body))
