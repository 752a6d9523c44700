"""Given features, for any nodes: what a stored run needs in order to place new entities."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcluster.graph.features.columns import incidence
from kgcluster.graph.features.features import Features, Indices
from kgcluster.graph.features.neighbourhood import Layer
from kgcluster.graph.features.ordering import Values
from kgcluster.graph.positions import distinct, positions_in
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

Things = Layer | Values
"""Nodes, or values."""
_REMEMBERED = 512


class Evaluator:
    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._ends = cache(_ends)
        self._named = cache(_named)
        self._links = lru_cache(_REMEMBERED)(self._has)

    def holds(self, concept: Concept) -> NDArray[np.bool_]:
        """Per node, whether the concept is true of it."""
        return self._truth(concept, self._layer)

    def matrix(self, features: Features) -> csr_array:
        order = np.argsort(features.template, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(features.template[order])) + 1)
        rows, columns = [order[:0]], [order[:0]]
        for group in groups if len(features) else ():
            concept = features.templates[features.template[group[0]]].concept
            constants = features.constant[group].tolist()
            if constants[0] is None:
                held, which = np.outer(self.holds(concept), np.full(len(group), True)).nonzero()
            else:
                held, which = self._each(concept, self._layer, constants).nonzero()
            rows.append(held)
            columns.append(group[which])
        shape = len(self._layer), len(features)
        return incidence(np.concatenate(rows), np.concatenate(columns), shape, np.bool_)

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
            case Some(role), Layer() as layer if role in layer.relations:
                return self._links(concept, layer)
            case Is(entity) | Under(entity), Layer() as layer:
                rows, codes, ids = self._named(layer, isinstance(concept, Under))
                truth[rows[codes == ids.code_of(entity.id)]] = True
            case Equals(value), Values() as values:
                truth[np.arange(len(values)) == values.code_of(value)] = True
            case Range() as bounds, Values() as values:
                truth[values.within(bounds)] = True
        return truth

    def _has(self, concept: Some, layer: Layer) -> NDArray[np.bool_]:
        rows = layer.relations[concept.role].rows
        fitting = np.full(len(rows), True)
        for index, filler in enumerate(concept.fillers):
            ends = self._ends(layer, concept.role, index) if filler != ANYTHING else []
            fits = [np.append(self._truth(filler, things), False)[at] for things, at in ends]
            fitting &= np.any(fits, axis=0) if fits else True
        return np.bincount(rows[fitting], minlength=len(layer)) >= concept.at_least

    def _each(self, template: Concept, things: Things, constants: list[Any]) -> csr_array:
        """A column for each constant. The template is a chain of links that ends in one."""
        rows = columns = np.zeros(0, int)
        match template, things:
            case Some(role, fillers, at_least), Layer() as layer if role in layer.relations:
                index = next(at for at, filler in enumerate(fillers) if filler != ANYTHING)
                subjects = layer.relations[role].rows
                counts = sum(
                    incidence(subjects[at >= 0], at[at >= 0], (len(layer), len(ends)))
                    @ self._each(fillers[index], ends, constants)
                    for ends, at in self._ends(layer, role, index)
                )
                return counts >= at_least
            case Is() | Under(), Layer() as layer:
                rows, codes, ids = self._named(layer, isinstance(template, Under))
                columns = _columns(ids, constants)[codes]
            case Equals(), Values() as values:
                rows, columns = np.arange(len(values)), _columns(values, constants)
        found = columns >= 0
        return incidence(rows[found], columns[found], (len(things), len(constants)), np.bool_)


def _ends(layer: Layer, role: Role, index: int) -> list[tuple[Things, Indices]]:
    """The nodes and the values in one argument, each with its position for every fact, or -1."""
    nodes, values = layer.relations[role].arguments[index]
    ends: list[tuple[Things, Indices]] = []
    if nodes is not None:
        ends.append((layer.neighbours, layer.neighbours.rows_of(nodes)))
    if values is not None:
        listed = Values(values)
        ends.append(
            (listed, listed.codes if nodes is None else np.where(nodes < 0, listed.codes, -1))
        )
    return ends


def _named(layer: Layer, with_ancestors: bool) -> tuple[Indices, Indices, Values]:
    """Pairs of a row and the code of the id of its node, or of one above it; and the ids."""
    rows, nodes = np.arange(len(layer)), layer.nodes
    if with_ancestors:
        rows, nodes = np.append(rows, layer.ancestry[0]), np.append(nodes, layer.ancestry[1])
    named = distinct(nodes)
    ids = Values(layer.source.describe(named)[0])
    return rows, ids.codes[positions_in(named, nodes)], ids


def _columns(values: Values, constants: list[Any]) -> Indices:
    """Per distinct value, its position among the constants; else -1."""
    columns = np.full(len(values) + 1, -1)
    columns[[values.code_of(constant) for constant in constants]] = np.arange(len(constants))
    return columns[:-1]
