"""Given features, for any nodes: what a stored run needs in order to place new entities."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from kgcluster.graph.features.columns import incidence
from kgcluster.graph.features.features import Features
from kgcluster.graph.features.neighbourhood import Layer
from kgcluster.graph.features.positions import distinct, positions_in
from kgcluster.graph.features.values import Values, kind_of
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
)

Things = Layer | list[Any]
"""Nodes, or values."""


class Evaluator:
    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._values: Callable[[Layer, Role, int], Values | None] = cache(_values_at)

    def holds(self, concept: Concept) -> NDArray[np.bool_]:
        """Per node, whether the concept is true of it."""
        return self._truth(concept, self._layer)

    def matrix(self, features: Features) -> csr_array:
        if not len(features):
            return csr_array((len(self._layer), 0), dtype=np.bool_)
        order = np.argsort(features.template, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(features.template[order])) + 1)
        blocks = []
        for columns in groups:
            concept = features.templates[features.template[columns[0]]].concept
            constants = features.constant[columns].tolist()
            block = self._each(concept, self._layer, None if constants[0] is None else constants)
            blocks.append(block.tocsc())
        return hstack(blocks, format="csc")[:, np.argsort(order)].tocsr()

    def _truth(self, concept: Concept, things: Things) -> NDArray[np.bool_]:
        truth = np.full(len(things), False)
        match concept, things:
            case AllOf(parts), _:
                return ~self._truth(AnyOf(tuple(map(Lacks, parts))), things)
            case AnyOf(parts), _:
                for part in parts:
                    truth |= self._truth(part, things)
            case Lacks(negated), _:
                return ~self._truth(negated, things)
            case Instance(), Layer() as layer:
                truth[layer.classes.get(concept, [])] = True
            case Goal(body), Layer() as layer:
                return np.isin(layer.nodes, layer.source.knowledge.instances(body))
            case Range() as bounds, list(values):
                truth[:] = [_within(value, bounds) for value in values]
            case Is() | Under() | Equals() | Some(), _:
                truth[self._each(concept, things, None).nonzero()[0]] = True
        return truth

    def _each(self, concept: Concept, things: Things, constants: list[Any] | None) -> csr_array:
        """A column for each constant in place of the concept's own; one column if None."""
        width = 1 if constants is None else len(constants)
        match concept, things:
            case Some(role), Layer() as layer if role in layer.relations:
                return self._some(concept, layer, constants)
            case Is(entity) | Under(entity), Layer() as layer:
                rows, nodes = np.arange(len(layer)), layer.nodes
                if isinstance(concept, Under):
                    rows, nodes = map(
                        np.concatenate, zip((rows, nodes), layer.ancestry, strict=True)
                    )
                named = distinct(nodes)
                columns = _columns(
                    layer.source.describe(named)[0].tolist(), constants or [entity.id]
                )
                columns = columns[positions_in(named, nodes)]
            case Equals(value), list(values):
                rows = np.arange(len(values))
                columns = _columns(_typed(values), _typed(constants or [value]))
            case Is() | Under() | Equals() | Some(), _:
                rows = columns = np.zeros(0, int)
            case _:
                return csr_array(self._truth(concept, things)[:, None])
        found = columns >= 0
        return incidence(rows[found], columns[found], (len(things), width), np.bool_)

    def _some(self, concept: Some, layer: Layer, constants: list[Any] | None) -> csr_array:
        relation = layer.relations[concept.role]
        facts = np.arange(len(relation.rows))
        holding = None
        for index, (filler, argument) in enumerate(
            zip(concept.fillers, relation.arguments, strict=True)
        ):
            if filler == ANYTHING:
                continue
            sides: list[tuple[Things, NDArray[np.int64]]] = []
            is_node = np.full(len(facts), False) if argument.nodes is None else argument.nodes >= 0
            if argument.nodes is not None:
                sides.append(
                    (layer.neighbours, positions_in(layer.neighbours.nodes, argument.nodes))
                )
            if (values := self._values(layer, concept.role, index)) is not None:
                sides.append((values.distinct, np.where(is_node, -1, values.codes)))
            per_fact = sum(
                incidence(facts[at >= 0], at[at >= 0], (len(facts), len(things)), np.bool_)
                @ self._each(filler, things, constants)
                for things, at in sides
            )
            holding = per_fact if holding is None else holding * per_fact
        if holding is None:
            holding = csr_array(np.full((len(facts), 1), True))
        counts = incidence(relation.rows, facts, (len(layer), len(facts))) @ holding
        return counts >= concept.at_least


def _values_at(layer: Layer, role: Role, index: int) -> Values | None:
    values = layer.relations[role].arguments[index].values
    return None if values is None else Values.of(values)


def _typed(values: list[Any]) -> list[tuple[Any, bool]]:
    return [(value, isinstance(value, bool)) for value in values]


def _columns(found: list[Any], wanted: list[Any]) -> NDArray[np.int64]:
    column = {constant: at for at, constant in enumerate(wanted)}
    return np.array([column.get(constant, -1) for constant in found], dtype=int)


def _within(value: Any, bounds: Range) -> bool:
    low, high = bounds.low, bounds.high
    if kind_of(value) != kind_of(high if low is None else low):
        return False
    return bool((low is None or low <= value) and (high is None or value < high))
