"""Entities that the user lists by name, in a file or in Python."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from kgcluster.errors import InputError
from kgcluster.graph.facts import NodeIds
from kgcluster.loaders.examples import Listed, read_entities
from kgcluster.logic.terms import Body, Compare, Entity, Or, X

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge

log = logging.getLogger("kgcluster")

EntityList: TypeAlias = str | PathLike[str] | Iterable[str]
"""A file of names or ILP examples, or the names themselves."""
_LEAST_MATCHED = 0.5


class Names(NamedTuple):
    origin: str
    listed: Listed

    @classmethod
    def of(cls, given: EntityList, purpose: str) -> Names:
        if isinstance(given, str | PathLike):
            return cls(str(given), read_entities(given))
        return cls(purpose, Listed(list(dict.fromkeys(map(str, given))), [], set()))


def nodes_named(
    knowledge: Knowledge, names: list[str], origin: str, among: NodeIds | None = None
) -> NodeIds:
    """Warns of names that fit nothing, and stops if most do not. `among` settles ambiguity."""
    if not names:
        raise InputError(f"{origin} lists no entities.")
    allowed = None if among is None else set(among.tolist())
    found = {
        name: knowledge.nodes.unambiguous(name, fitting)
        for name, nodes in knowledge.nodes.find(names).items()
        if (fitting := [node for node in nodes if allowed is None or node in allowed])
    }
    if missing := [name for name in names if name not in found]:
        problem = (
            f"{origin}: {len(missing):,} of {len(names):,} names match no entity"
            f"{'' if among is None else ' of the class'}, such as {', '.join(missing[:3])}."
        )
        if len(found) < _LEAST_MATCHED * len(names):
            raise InputError(f"{problem} List one id, name or synonym on each line.")
        log.warning("%s They are left out.", problem)
    return np.unique(list(found.values()))


def one_of(knowledge: Knowledge, nodes: NodeIds) -> Body:
    """The goal that holds of just these nodes."""
    pairs = sorted(zip(knowledge.nodes.describe(nodes).ids, nodes.tolist(), strict=True))
    return (Or(tuple((Compare("=", X, Entity(*pair)),) for pair in pairs)),)


def narrowed(knowledge: Knowledge, scope: Body, entities: EntityList | None) -> Body:
    """The scope, kept to the listed entities if there is a list."""
    if entities is None:
        return scope
    origin, listed = Names.of(entities, "The list of entities")
    names = listed.names + listed.marked_negative
    return (
        *scope,
        *one_of(knowledge, nodes_named(knowledge, names, origin, knowledge.instances(scope))),
    )
