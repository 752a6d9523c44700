"""The names in the options, resolved against the graph."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kgcluster.errors import InputError, UnknownNameError
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.features import Feature, Features
from kgcluster.graph.features.options import FAMILIES, FeatureOptions
from kgcluster.logic.concepts import Instance, Role, Some
from kgcluster.logic.terms import Atom, Predicate, X, is_iri

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge

_FAMILY = "family:"


@dataclass(frozen=True)
class Selection:
    options: FeatureOptions = field(default_factory=FeatureOptions)
    only: frozenset[Predicate | str] = frozenset()
    excluded: frozenset[Predicate | str] = frozenset()
    """Predicates, and the names of families."""
    paths: tuple[tuple[Role, ...], ...] = ()
    under: NodeIds | None = None
    slim: NodeIds | None = None

    @classmethod
    def of(cls, knowledge: Knowledge, options: FeatureOptions) -> Selection:
        under = [knowledge.nodes.one(name) for name in options.under]
        return cls(
            options,
            _resolved(knowledge, options.only),
            _resolved(knowledge, options.exclude),
            tuple(_path(knowledge, path) for path in options.paths),
            np.unique(under) if under else None,
            None if options.slim is None else _slim(knowledge, options.slim),
        )

    def allows(self, features: Features) -> NDArray[np.bool_]:
        """Per feature of the entities themselves, whether `only` lets it stand."""
        return features.spread(map(self.wants, features.templates), bool)

    def wants(self, feature: Feature) -> bool:
        if not self.only or feature.family in self.only:
            return True
        match feature.concept:
            case Instance(name):
                return Predicate(name, 1) in self.only
            case Some(role):
                return role.predicate in self.only
        return False


def _resolved(knowledge: Knowledge, names: Iterable[str]) -> frozenset[Predicate | str]:
    found: set[Predicate | str] = set()
    for name in names:
        family = name.removeprefix(_FAMILY)
        try:
            found.update(*map(knowledge.dependents, knowledge.predicates_named(name)))
        except UnknownNameError as error:
            if family not in FAMILIES:
                raise UnknownNameError(f"{error} The families are {', '.join(FAMILIES)}.") from None
            found.add(family)
    return frozenset(found)


def _path(knowledge: Knowledge, text: str) -> tuple[Role, ...]:
    steps = text.split() if is_iri(text) else text.split("/")
    return tuple(
        Role(knowledge.predicate(step.strip("^ "), 2).name, 2, int(step.strip().startswith("^")))
        for step in steps
    )


def _slim(knowledge: Knowledge, name: str) -> NodeIds:
    terms = np.zeros(0, int)
    if any(predicate == Predicate("subset", 2) for predicate in knowledge.predicates()):
        terms = knowledge.instances((Atom("subset", (X, name)),))
    if not len(terms):
        terms = knowledge.instances(knowledge.scope(name))
    if not len(terms):
        raise InputError(f"The slim {name} has no terms.")
    return terms
