"""The most specific concept of an entity: all its facts, and those of its neighbours."""

from functools import cached_property

import numpy as np

from kgcluster.graph.features.columns import Columns
from kgcluster.graph.features.features import Feature
from kgcluster.graph.features.lifting import family_of
from kgcluster.graph.features.neighbourhood import Argument, Layer
from kgcluster.graph.features.ordering import kind_of
from kgcluster.graph.features.terms import term_columns
from kgcluster.logic.concepts import ANYTHING, Concept, Equals, Is, Role, Some, all_of, conjuncts
from kgcluster.logic.statements import BLANK_PREFIX
from kgcluster.logic.terms import Entity

_LINKS = 50
_FURTHER_LINKS = 8
"""Of one relation, at the entity and beyond it. Leaving out the rest makes the concept more
general, not wrong."""


class SpecificConcepts:
    def __init__(self, layer: Layer, depth: int, named: bool = False) -> None:
        self._layer = layer
        self._depth = depth
        self._named = named
        self._known: dict[int, Concept] = {}

    def of(self, row: int) -> Concept:
        if row not in self._known:
            layer = self._layer
            classes = [concept for concept, rows in layer.classes.items() if row in rows]
            links = self._links(row) if self._depth else []
            parts = [*self._names(row), *classes, *links]
            self._known[row] = all_of(parts if self._named else filter(self._is_wanted, parts))
        return self._known[row]

    def _is_wanted(self, part: Concept) -> bool:
        """Classes, attributes and links are told apart; a link is taken with all behind it."""
        family = "classes" if not isinstance(part, Some) else family_of(part.role)
        selection = self._layer.source.selection
        families = {family, *(("neighbours", "terms", "paths") if family == "links" else ())}
        wanted = (selection.wants(Feature(part, name)) for name in families - selection.excluded)
        return any(wanted)

    @cached_property
    def _further(self) -> "SpecificConcepts":
        return SpecificConcepts(self._layer.neighbours, self._depth - 1, named=True)

    @cached_property
    def _terms(self) -> Columns:
        return term_columns(self._layer)

    def _names(self, row: int) -> list[Concept]:
        if not self._named:
            return []
        excluded = self._layer.source.selection.excluded
        matrix, features = self._terms
        columns = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
        deepest_first = sorted(columns, key=lambda column: (-features.height[column], column))
        terms = [features[column].concept for column in deepest_first if features.height[column]]
        node = self._layer.nodes[row : row + 1]
        id_, key, name = self._layer.source.describe(node)[:, 0]
        itself = Is(Entity(id_, int(node[0])), name)
        if len(columns):
            return [] if "terms" in excluded else terms
        return [] if key.startswith(BLANK_PREFIX) or "neighbours" in excluded else [itself]

    def _links(self, row: int) -> list[Some]:
        links = []
        for role, rows, arguments in self._layer.telling_relations:
            facts = np.flatnonzero(rows == row).tolist()
            facts.sort(key=lambda fact: [self._key(argument, fact) for argument in arguments])
            for fact in facts[: _FURTHER_LINKS if self._named else _LINKS]:
                fillers = (_onward(self._filler(argument, fact), role) for argument in arguments)
                links.append(Some(role, tuple(fillers)))
        return links

    def _key(self, argument: Argument, fact: int) -> str:
        if argument.values is not None and argument.values[fact] is not None:
            return repr(argument.values[fact])
        return self._ids[int(argument.nodes[fact])] if argument.nodes is not None else ""

    @cached_property
    def _ids(self) -> dict[int, str]:
        nodes = self._layer.neighbours.nodes
        return dict(zip(nodes.tolist(), self._layer.source.describe(nodes)[0], strict=True))

    def _filler(self, argument: Argument, fact: int) -> Concept:
        if argument.nodes is not None and argument.nodes[fact] >= 0:
            node = argument.nodes[fact : fact + 1]
            return self._further.of(int(self._layer.neighbours.rows_of(node)[0]))
        value = None if argument.values is None else argument.values[fact]
        return Equals(value) if value is not None and kind_of(value) else ANYTHING


def _onward(filler: Concept, arrived_by: Role) -> Concept:
    """Without the links that lead straight back, which would unfold the same facts again."""
    return all_of(
        part
        for part in conjuncts(filler)
        if not (isinstance(part, Some) and part.role.reverses(arrived_by))
    )
