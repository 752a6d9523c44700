"""The columns of a feature table, grouped into attributes."""

from __future__ import annotations

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgcluster.engine.ihrm.domain import Attribute
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.tree import Indices, Model
from kgcluster.graph.features.features import Feature, Features
from kgcluster.graph.features.table import FeatureTable
from kgcluster.graph.positions import positions_in
from kgcluster.logic.concepts import Instance, Role, Some, depth_of
from kgcluster.logic.terms import Predicate

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge


_RARE = 0.02
_MOST_RARE_GROUPS = 100


class Reading(IntEnum):
    """How the columns of a group are read."""

    FLAGS = 0
    ANNOTATIONS = 1
    """Flags, but unknown for an entity that has no fact of their kind."""
    CHOICE = 2
    """The last set column is the value, which is unknown if there is none."""
    LADDER = 3
    """Likewise, but to have none is one more value."""
    DRAWS = 4


@dataclass(frozen=True)
class Grouping:
    """Stored with a run, so that later entities are read in the same way."""

    group: Indices
    """Per column of the table; -1 if it is not used."""
    reading: Indices
    """Per group."""
    above: Indices
    """Pairs of a column and one for an ancestor of its class or term."""

    @classmethod
    def of(
        cls,
        knowledge: Knowledge,
        table: FeatureTable,
        used: NDArray[np.bool_],
        options: IHRMOptions,
    ) -> Grouping:
        """Group the `used` columns."""
        features = table.features
        annotating = {role_of(t) for t in features.templates if _is_annotation(t)} - {None}
        keys: dict[tuple[Reading, object], int] = {}
        numbers = [
            keys.setdefault(_key(t, annotating, options), len(keys)) for t in features.templates
        ]
        group = np.where(used, features.spread(numbers, int), -1)
        reading = np.array([key[0] for key in keys], np.int64)
        group, reading = _with_rare_groups_pooled(group, reading, table)
        by_column = table.matrix.tocsc()
        for number in np.intersect1d(
            np.flatnonzero(np.isin(reading, [Reading.CHOICE, Reading.LADDER])), group
        ):
            columns = np.flatnonzero(group == number)
            taken = _last_set(by_column[:, columns].tocsr()).sum(axis=0) > 0
            group[columns[~taken]] = -1
            if taken.sum() == 1:  # the one value that there is says something only by being there
                reading[number] = Reading.FLAGS
        if options.ontology == "enhanced":  # the table has the ancestors' columns already
            return cls(group, reading, np.zeros((0, 2), np.int64))
        return cls(group, reading, _above(knowledge, features))

    @classmethod
    def from_model(cls, model: Model) -> Grouping:
        return cls(*(model[field.name] for field in fields(cls)))

    def to_model(self) -> Model:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def attributes(self, matrix: sparse.csr_array, entity_type: int) -> list[Attribute]:
        by_column, size = matrix.tocsc(), len(self.group)
        ancestry = sparse.csr_array(
            (np.ones(len(self.above), np.bool_), tuple(self.above.T)), shape=(size, size)
        )
        attributes = []
        for reading, columns in self._groups():
            bits = sparse.csr_array(by_column[:, columns].tocsr())
            has_any = np.diff(bits.indptr) > 0
            if reading in (Reading.FLAGS, Reading.ANNOTATIONS):
                known = has_any if reading == Reading.ANNOTATIONS else None
                attributes.append(
                    Attribute(entity_type, bits, True, known, ancestry[columns][:, columns])
                )
                continue
            if reading != Reading.DRAWS:
                bits = _last_set(bits)
            if reading == Reading.LADDER:
                bits = sparse.hstack([bits, sparse.csr_array(~has_any[:, None])], format="csr")
            attributes.append(Attribute(entity_type, bits, flags=False))
        return attributes

    @property
    def origins(self) -> Indices:
        """Per column of the attributes, the table's column c; or ~c for the lack of it."""
        parts = [
            np.append(columns, ~columns[0]) if reading == Reading.LADDER else columns
            for reading, columns in self._groups()
        ]
        return np.concatenate([np.zeros(0, np.int64), *parts])

    def _groups(self) -> list[tuple[int, Indices]]:
        numbers = np.unique(self.group[self.group >= 0])
        return [(self.reading[number], np.flatnonzero(self.group == number)) for number in numbers]


def _with_rare_groups_pooled(
    group: Indices, reading: Indices, table: FeatureTable
) -> tuple[Indices, Indices]:
    """Each group costs every entity a step of each sweep, so very many rare ones become one."""
    commonest = np.zeros(len(reading) + 1, np.int64)  # the last is for -1
    np.maximum.at(commonest, group, table.counts)
    rare = (commonest[:-1] > 0) & (commonest[:-1] < _RARE * len(table))
    rare &= ~np.isin(reading, [Reading.ANNOTATIONS, Reading.DRAWS])
    if rare.sum() <= _MOST_RARE_GROUPS:
        return group, reading
    pooled = np.where(np.append(rare, False)[group], len(reading), group)
    return pooled, np.append(reading, Reading.FLAGS)


def _key(
    feature: Feature, annotating: set[Role | None], options: IHRMOptions
) -> tuple[Reading, object]:
    role = role_of(feature)
    if role in annotating:
        return Reading.ANNOTATIONS, role
    if feature.kind in ("exclusive", "threshold"):
        return Reading.CHOICE, (feature.attribute, feature.kind)
    if feature.kind == "count":
        return Reading.LADDER, feature.attribute
    drawn = feature.family == "neighbours" and options.absent == "unknown"
    return Reading.DRAWS if drawn else Reading.FLAGS, (feature.family, role)


def role_of(feature: Feature) -> Role | None:
    """The one fact that a feature follows, if it follows just one."""
    concept = feature.concept
    return concept.role if isinstance(concept, Some) and depth_of(concept) == 1 else None


def _is_annotation(feature: Feature) -> bool:
    """A link to a term, or one of several values of an attribute."""
    several = feature.family == "attributes" and feature.kind == "plain"
    return feature.kind == "term" or several


def _last_set(bits: sparse.csr_array) -> sparse.csr_array:
    filled = np.diff(bits.indptr) > 0
    last = bits.sorted_indices().indices[bits.indptr[1:][filled] - 1]
    starts = np.append(0, np.cumsum(filled))
    return sparse.csr_array((np.ones(len(last), np.bool_), last, starts), shape=bits.shape)


def _above(knowledge: Knowledge, features: Features) -> Indices:
    """Strict ancestors among the features. Those that are each above the other are left out."""
    pairs: set[tuple[int, int]] = set()
    for template in np.unique(features.template[features.attributes("term") >= 0]):
        columns = np.flatnonzero(features.template == template)
        rows, ancestors = knowledge.ancestors(features.node[columns])
        found = positions_in(features.node[columns], ancestors)
        pairs.update(zip(columns[rows[found >= 0]], columns[found[found >= 0]], strict=True))
    concepts = features.spread((template.concept for template in features.templates), object)
    classes = {Predicate(c.name, 1): at for at, c in enumerate(concepts) if isinstance(c, Instance)}
    for predicate, column in classes.items():
        pairs.update((column, classes[up]) for up in knowledge.above(predicate) if up in classes)
    return np.array(sorted(p for p in pairs if p[::-1] not in pairs), np.int64).reshape(-1, 2)
