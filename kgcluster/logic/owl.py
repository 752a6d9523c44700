"""Concepts as OWL class expressions: in Manchester syntax, and as RDF.

OWL has no longer facts, so `p(a, b, c)` is read as an individual with the properties `p_arg1`,
`p_arg2` and `p_arg3`. A term of a hierarchy is read as a class, as in OBO ontologies. A goal
becomes a class that is named by its title.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from kgcluster.logic.concepts import (
    ANYTHING,
    AllOf,
    AnyOf,
    Concept,
    Equals,
    Goal,
    Instance,
    Is,
    Lacks,
    Range,
    Role,
    Some,
    Under,
    all_of,
    parts_of,
)
from kgcluster.logic.terms import Entity, Value, local_name
from kgcluster.logic.vocabulary import OWL, RDFS, XSD

if TYPE_CHECKING:
    from rdflib import Graph, URIRef
    from rdflib.term import Node

_PLAIN = re.compile(r"[^\W\d][\w.:-]*")
_KEYWORDS = re.compile("and|or|not|some|only|value|min|max|exactly|inverse|that|Self")
_DATATYPES = {datetime.datetime: "dateTime", datetime.date: "date", datetime.time: "time"}


def manchester(concept: Concept) -> str:
    """As in "Female and (hasSibling some (hasChild some Thing))"."""
    match concept := _binary(concept):
        case Instance(name) | Under(Entity(name)) | Goal(title=name):
            return _name(name)
        case Is(entity):
            return f"{{{_name(entity.id)}}}"
        case Equals(value):
            return f"{{{_literal(value)}}}"
        case Range():
            facets = ", ".join(f"{sign} {_literal(bound)}" for sign, _, bound in _facets(concept))
            return f"xsd:{_datatype(concept)}[{facets}]"
        case Some(role, fillers, at_least):
            name = f"inverse {_name(role.name)}" if role.position else _name(role.name)
            if at_least == 1 and isinstance(fillers[0], Is | Equals):
                return f"{name} value {manchester(fillers[0])[1:-1]}"
            literal = role.attribute and fillers[0] == ANYTHING
            filler = "rdfs:Literal" if literal else _nested(fillers[0])
            return f"{name} {'some' if at_least == 1 else f'min {at_least}'} {filler}"
        case Lacks(negated):
            return f"not {_nested(negated)}"
        case AllOf(parts):
            return " and ".join(map(_nested, parts)) or "Thing"
        case AnyOf(parts):
            return " or ".join(map(_nested, parts))
    raise AssertionError(concept)


def class_expression(graph: Graph, concept: Concept, iri_of: Callable[[str], URIRef]) -> Node:
    """Adds the concept's triples to the graph, and returns the node that stands for it."""
    from rdflib import RDF, BNode, Literal, URIRef
    from rdflib.collection import Collection

    def blank(kind: str | None, **properties: Node) -> Node:
        node = BNode()
        if kind:
            graph.add((node, RDF.type, URIRef(kind)))
        for name, value in properties.items():
            graph.add((node, URIRef((XSD if name.endswith("clusive") else OWL) + name), value))
        return node

    def listed(items: Iterable[Node]) -> Node:
        return Collection(graph, BNode(), list(items)).uri

    def restriction(role: Role, filler: Concept, at_least: int) -> Node:
        link: Node = iri_of(role.name)
        graph.add(
            (link, RDF.type, URIRef(f"{OWL}{'Datatype' if role.attribute else 'Object'}Property"))
        )
        properties = {"onProperty": blank(None, inverseOf=link) if role.position else link}
        literal = role.attribute and filler == ANYTHING
        if at_least == 1 and isinstance(filler, Is | Equals):
            properties["hasValue"] = constant(filler)
        else:
            key = "onDataRange" if role.attribute else "onClass"
            node = URIRef(RDFS + "Literal") if literal else expression(filler)
            properties["someValuesFrom" if at_least == 1 else key] = node
        if at_least > 1:
            count = Literal(at_least, datatype=XSD + "nonNegativeInteger")
            properties["minQualifiedCardinality"] = count
        return blank(OWL + "Restriction", **properties)

    def constant(named: Is | Equals) -> Node:
        return iri_of(named.entity.id) if isinstance(named, Is) else Literal(named.value)

    def expression(part: Concept) -> Node:
        kind = RDFS + "Datatype" if _is_data(part) else OWL + "Class"
        match part := _binary(part):
            case Instance(name) | Under(Entity(name)) | Goal(title=name):
                return iri_of(name)
            case Is() | Equals():
                return blank(kind, oneOf=listed([constant(part)]))
            case Range():
                facets = (blank(None, **{key: Literal(at)}) for _, key, at in _facets(part))
                datatype = URIRef(XSD + _datatype(part))
                return blank(kind, onDatatype=datatype, withRestrictions=listed(facets))
            case Some(role, fillers, at_least):
                return restriction(role, fillers[0], at_least)
            case Lacks(negated):
                return blank(kind, complementOf=expression(negated))
            case AllOf(()):
                return URIRef(OWL + "Thing")
            case AllOf(parts):
                return blank(kind, intersectionOf=listed(map(expression, parts)))
            case AnyOf(parts):
                return blank(kind, unionOf=listed(map(expression, parts)))
        raise AssertionError(part)

    return expression(concept)


def _binary(concept: Concept) -> Concept:
    if not isinstance(concept, Some) or concept.role.arity == 2:
        return concept
    role = concept.role
    arguments = (
        Some(Role(f"{role.name}_arg{position + 1}", attribute=_is_data(filler)), (filler,))
        for position, filler in zip(role.others, concept.fillers, strict=True)
        if filler != ANYTHING
    )
    fact = Role(f"{role.name}_arg{role.position + 1}", position=1)
    return Some(fact, (all_of(arguments),), concept.at_least)


def _is_data(concept: Concept) -> bool:
    first = next((p for p in parts_of(concept) if not isinstance(p, AllOf | AnyOf)), None)
    return isinstance(first, Equals | Range)


def _nested(concept: Concept) -> str:
    compound = isinstance(concept, Some | Lacks | AllOf | AnyOf) and concept != ANYTHING
    return f"({manchester(concept)})" if compound else manchester(concept)


def _facets(bounds: Range) -> list[tuple[str, str, Value]]:
    sides = (">=", "minInclusive", bounds.low), ("<", "maxExclusive", bounds.high)
    return [(sign, facet, bound) for sign, facet, bound in sides if bound is not None]


def _datatype(bounds: Range) -> str:
    return _DATATYPES.get(type(_facets(bounds)[0][2]), "decimal")


def _name(name: str) -> str:
    short = local_name(name)
    return (
        short if _PLAIN.fullmatch(short) and not _KEYWORDS.fullmatch(short) else _quoted(short, "'")
    )


def _literal(value: Value) -> str:
    match value:
        case str():
            return _quoted(value, '"')
        case datetime.date() | datetime.time():
            return f'"{value.isoformat()}"^^xsd:{_DATATYPES[type(value)]}'
    return repr(value).lower()


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote
