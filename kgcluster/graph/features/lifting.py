"""From features of a relation's arguments to features of its subjects, by sparse products.

subjects × fillers  @  fillers × features  =  subjects × features, counting facts
"""

from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgcluster.graph.features.columns import Columns, incidence
from kgcluster.graph.features.features import Feature, Features, Indices
from kgcluster.graph.features.neighbourhood import Relation
from kgcluster.logic.concepts import Role, Some, Under, depth_of, some

_COUNTS = [2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 75]
_COUNTS += [step * 10**power for power in range(2, 7) for step in (1, 2, 5)]
_COUNT_WEIGHT = 0.7
_STEP_WEIGHT = 0.5
_RARE = 0.02
CATEGORIES = 12
"""A link that picks one of so few nodes is an attribute in all but name."""
_FAMILY_THROUGH_A_LINK = {"classes": "links"}


class Fillers(NamedTuple):
    """Features of the things that stand in one position of a relation."""

    position: int
    codes: Indices
    """Per fact, its row in `columns`; -1 if it has none."""
    columns: Columns

    @property
    def work(self) -> int:
        """How many steps lifting these takes, which bounds the size of the result."""
        starts, codes = self.columns.matrix.indptr, self.codes[self.codes >= 0]
        return int(starts[1:].take(codes).sum() - starts.take(codes).sum())


class Lift:
    """A rare relation gets rows for its `subjects` alone, as there may be thousands like it."""

    def __init__(self, relation: Relation, size: int, count_step: float) -> None:
        self.role: Role = relation.role
        self.subjects: Indices | None = None
        self.rows, self.size = relation.rows, size
        if len(relation.rows) < _RARE * size:
            self.subjects, self.rows = np.unique(relation.rows, return_inverse=True)
            self.size = len(self.subjects)
        self._count_step = count_step
        self._attribute = f"{self.role.name}/{self.role.arity}:{self.role.position}"

    @cached_property
    def degrees(self) -> Indices:
        return np.bincount(self.rows, minlength=self.size)

    @cached_property
    def single(self) -> bool:
        """Whether no subject is in two facts."""
        return bool(self.degrees.max() == 1)

    def presence(self) -> Columns:
        """Has some; has at least n."""
        feature = Feature(some(self.role), family_of(self.role), "count", self._attribute)
        counted = Columns(csr_array(self.degrees[:, None]), Features.of([feature]))
        return Columns.beside(self.size, [counted.at_least(1), *self.counts(counted)])

    def tallied(self, fillers: Fillers) -> Columns:
        """Per subject and feature of the fillers, the number of facts whose filler has it."""
        rows, codes = self.rows, fillers.codes
        if codes.min() < 0:
            rows, codes = rows[codes >= 0], codes[codes >= 0]
        matrix, features = fillers.columns
        return Columns(incidence(rows, codes, (self.size, matrix.shape[0])) @ matrix, features)

    def lifted(self, tallied: Columns, position: int) -> Columns:
        """The features that say something, as features of the subjects, still counting facts."""
        features, support = tallied.features, tallied.support
        vacuous = (tallied.matrix.sum(axis=0) == len(self.rows)) & ~features.have_constants
        roots = features.spread((isinstance(t.concept, Under) for t in features.templates), bool)
        roots &= (features.height == 0) & (2 * support >= np.count_nonzero(self.degrees))
        rare = support < np.where(features.node >= 0, 2, 1)
        kept = tallied.where(~(vacuous | roots | rare))
        few = (self.single or self.role.arity > 2) and int(
            (kept.features.node >= 0).sum()
        ) <= CATEGORIES
        renamed = kept.features.with_templates(lambda inner: self._through(inner, position, few))
        return Columns(kept.matrix, renamed)

    def counts(self, counted: Columns) -> list[Columns]:
        """At least n, for each n at which a good share of those with some drop out."""
        found = []
        matrix, previous = counted.matrix, counted.support
        step = np.maximum(self._count_step * previous, 1)
        for count in _COUNTS:
            if not matrix.nnz or count > matrix.data.max():
                break
            support = np.bincount(matrix.indices[matrix.data >= count], minlength=len(previous))
            kept = (previous - support >= step) & (support >= np.maximum(step / 2, 2))
            previous = np.where(kept, support, previous)
            if kept.any():
                columns = counted.where(kept).at_least(count)
                features = columns.features.with_templates(partial(_at_least, count))
                found.append(Columns(columns.matrix, features))
        return found

    def _through(self, inner: Feature, position: int, few_nodes: bool) -> Feature:
        family, weight = _FAMILY_THROUGH_A_LINK.get(inner.family, inner.family), inner.weight
        category = few_nodes and family == "neighbours"
        weight = 1.0 if category else weight
        if depth_of(inner.concept):
            family, weight = "paths", weight * _STEP_WEIGHT
        elif self.role.arity > 2 and (category or family in ("attributes", "links")):
            family = "arguments"
        kind = inner.kind if self.single or inner.kind == "term" else "plain"
        attribute = f"{self._attribute}>{position} {inner.attribute}"
        concept = some(self.role, inner.concept, argument=position)
        return Feature(concept, family, kind, attribute, weight)


def family_of(role: Role) -> str:
    return "arguments" if role.arity > 2 else "attributes" if role.attribute else "links"


def _at_least(count: int, feature: Feature) -> Feature:
    assert isinstance(feature.concept, Some)
    concept = replace(feature.concept, at_least=count)
    return feature._replace(concept=concept, weight=feature.weight * _COUNT_WEIGHT)
