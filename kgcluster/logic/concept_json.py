"""Concepts as plain JSON, for storing. Entities keep their ids and lose their node numbers."""

import datetime
from dataclasses import astuple
from typing import Any

from kgcluster.logic.concepts import (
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
)
from kgcluster.logic.parser import parse_goal
from kgcluster.logic.printer import body_text
from kgcluster.logic.terms import Entity, Value

_TEMPORAL: dict[str, Any] = {
    kind.__name__: kind for kind in (datetime.date, datetime.datetime, datetime.time)
}


def concept_to_json(concept: Concept) -> list[Any]:
    match concept:
        case Instance(name, title):
            return ["instance", name, title]
        case Is(entity, title):
            return ["is", entity.id, title]
        case Under(entity, title):
            return ["under", entity.id, title]
        case Equals(value):
            return ["equals", value_to_json(value)]
        case Range(low, high):
            return ["range", value_to_json(low), value_to_json(high)]
        case Some(role, fillers, at_least):
            return ["some", list(astuple(role)), list(map(concept_to_json, fillers)), at_least]
        case Goal(body, title):
            return ["goal", body_text(body), title]
        case Lacks(negated):
            return ["not", concept_to_json(negated)]
        case AllOf(parts):
            return ["and", *map(concept_to_json, parts)]
        case AnyOf(parts):
            return ["or", *map(concept_to_json, parts)]


def concept_from_json(stored: list[Any]) -> Concept:
    match stored:
        case ["instance", name, title]:
            return Instance(name, title)
        case ["is", name, title]:
            return Is(Entity(name), title)
        case ["under", name, title]:
            return Under(Entity(name), title)
        case ["equals", value]:
            return Equals(value_from_json(value))
        case ["range", low, high]:
            return Range(value_from_json(low), value_from_json(high))
        case ["some", role, fillers, at_least]:
            return Some(Role(*role), tuple(map(concept_from_json, fillers)), at_least)
        case ["goal", text, title]:
            return Goal(parse_goal(text), title)
        case ["not", negated]:
            return Lacks(concept_from_json(negated))
        case ["and", *parts]:
            return AllOf(tuple(map(concept_from_json, parts)))
        case ["or", *parts]:
            return AnyOf(tuple(map(concept_from_json, parts)))
    raise ValueError(f"not a stored concept: {stored!r}")


def value_to_json(value: Value | None) -> Any:
    if isinstance(value, datetime.date | datetime.time):
        return [type(value).__name__, value.isoformat()]
    return value


def value_from_json(stored: Any) -> Any:
    return _TEMPORAL[stored[0]].fromisoformat(stored[1]) if isinstance(stored, list) else stored
