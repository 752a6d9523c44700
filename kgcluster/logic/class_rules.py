"""OWL 2 RL class expressions as the bodies and the heads of rules."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from kgcluster.logic.ontology import MAX_DEPTH, Ontology, is_blank
from kgcluster.logic.terms import Atom, Body, Compare, Constant, Entity, Not, Or, Term, Var
from kgcluster.logic.vocabulary import OWL, RDFS, SAME_AS

_EVERYTHING = (OWL + "Thing", RDFS + "Resource")
_MAX_PARTS = 20_000


class OutsideProfileError(Exception):
    """The expression cannot stand on this side of an OWL 2 RL axiom. Holds its constructor."""


class Consequence(NamedTuple):
    """Where `body` holds, so does `head`; with no head, that is a contradiction."""

    body: Body
    head: Atom | None


class Skipped(NamedTuple):
    construct: str


class Built(NamedTuple):
    """One constructor of a class node, with its operand."""

    node: Entity
    constructor: str
    operand: Constant


ClassExpression = Entity | Built


class ClassRules:
    """Translates the expressions of one axiom, giving each step a variable of its own."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._numbers = count(1)
        self._parts = count()

    def link(self, relation: Entity | None, start: Term, end: Term) -> Atom:
        if relation is not None and not is_blank(relation):
            return Atom(relation.id, (start, end))
        inverse = relation and self._ontology.node(relation, "inverseOf")
        if inverse is None or is_blank(inverse):
            raise OutsideProfileError("a property without a name")
        return Atom(inverse.id, (end, start))

    def condition(self, expression: ClassExpression, x: Var, depth: int = 0) -> Body:
        """What makes `x` an instance, for an expression on the left of SubClassOf."""
        self._require_small(depth)
        if isinstance(expression, Entity):
            if not is_blank(expression):
                self._require_class(expression)
                return () if expression.id in _EVERYTHING else (Atom(expression.id, (x,)),)
            return tuple(
                literal
                for built in self._built(expression)
                for literal in self.condition(built, x, depth + 1)
            )
        node, constructor, operand = expression
        relation = self._ontology.node(node, "onProperty")
        members = self._ontology.nodes(operand)
        match constructor, operand:
            case "intersectionOf", _:
                return tuple(part for m in members for part in self.condition(m, x, depth + 1))
            case "unionOf", _ if members:
                branches = tuple(self.condition(m, x, depth + 1) for m in members)
                return (Or(branches),) if all(branches) else ()
            case "oneOf", _ if items := self._ontology.items(operand):
                return (Or(tuple((Compare("=", x, item),) for item in items)),)
            case "someValuesFrom", Entity():
                y = self._variable()
                return (self.link(relation, x, y), *self.condition(operand, y, depth + 1))
            case "hasValue", _:
                return (self.link(relation, x, operand),)
        raise OutsideProfileError(f"{constructor} in a subclass")

    def consequences(
        self, expression: ClassExpression, x: Var, depth: int = 0
    ) -> Iterator[Consequence | Skipped]:
        """What follows for an instance `x`, for an expression on the right of SubClassOf."""
        try:
            self._require_small(depth)
            if isinstance(expression, Built):
                yield from self._consequences_of(expression, x, depth + 1)
            elif is_blank(expression):
                for built in self._built(expression):
                    yield from self.consequences(built, x, depth + 1)
            elif expression.id == OWL + "Nothing":
                yield Consequence((), None)
            elif expression.id not in _EVERYTHING:
                self._require_class(expression)
                yield Consequence((), Atom(expression.id, (x,)))
        except OutsideProfileError as error:
            yield Skipped(str(error))

    def _consequences_of(self, built: Built, x: Var, depth: int) -> Iterator[Consequence | Skipped]:
        node, constructor, operand = built
        relation = self._ontology.node(node, "onProperty")
        match constructor, operand:
            case "intersectionOf", _:
                for member in self._ontology.nodes(operand):
                    yield from self.consequences(member, x, depth)
            case "complementOf", Entity():
                yield Consequence(self.condition(operand, x, depth), None)
            case "hasValue", _:
                yield Consequence((), self.link(relation, x, operand))
            case "allValuesFrom", Entity():
                y = self._variable()
                step = self.link(relation, x, y)
                for found in self.consequences(operand, y, depth):
                    yield after((step,), found)
            case "maxCardinality" | "maxQualifiedCardinality", 0 | 1 | "0" | "1":
                filler = self._ontology.node(node, "onClass") or Entity(_EVERYTHING[0])
                if self._ontology.node(node, "onDataRange"):
                    raise OutsideProfileError("a datatype")
                y, z = self._variable(), self._variable()
                one, another = (
                    (self.link(relation, x, end), *self.condition(filler, end, depth))
                    for end in (y, z)
                )
                if operand in (0, "0"):
                    yield Consequence(one, None)
                else:
                    yield from same_individual((*one, *another), y, z)
            case _:
                raise OutsideProfileError(f"{constructor} in a superclass")

    def _built(self, node: Entity) -> list[Built]:
        if not (constructors := self._ontology.constructors(node)):
            raise OutsideProfileError("a datatype or an incomplete class expression")
        return [Built(node, *how) for how in constructors]

    def _require_class(self, node: Entity) -> None:
        if self._ontology.is_datatype(node):
            raise OutsideProfileError("a datatype")

    def _require_small(self, depth: int) -> None:
        if depth > MAX_DEPTH or next(self._parts) > _MAX_PARTS:
            raise OutsideProfileError("a class expression that loops or is too large")

    def _variable(self) -> Var:
        return Var(f"Y{next(self._numbers)}")


def after(body: Body, found: Consequence | Skipped) -> Consequence | Skipped:
    """The consequence, under further conditions."""
    return found._replace(body=(*body, *found.body)) if isinstance(found, Consequence) else found


def same_individual(body: Body, y: Var, z: Var) -> Iterator[Consequence]:
    """Two entities that must be one are equal; two values that must be one are a contradiction."""
    yield Consequence((*body, Compare("!=", y, z)), Atom(SAME_AS.name, (y, z)))
    yield Consequence((*body, Compare("<", y, z), Not((Atom(SAME_AS.name, (y, z)),))), None)
