"""Which facts become attributes, and which relations."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kgcluster.engine.ihrm.domain import Domain, Relation
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.tree import Model
from kgcluster.errors import InputError, LimitError
from kgcluster.graph.features.table import FeatureTable
from kgcluster.graph.positions import positions_in
from kgcluster.logic.terms import Predicate
from kgcluster.workflows.relational.attributes import Grouping, role_of
from kgcluster.workflows.relational.levels import Levels
from kgcluster.workflows.relational.links import (
    Link,
    Linked,
    LinkReader,
    without_repeats,
    without_unasked,
)

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge

MAX_RELATIONS = 500


@dataclass(frozen=True)
class Schema:
    """Links between the entities of the tables are relations. All other features are attributes."""

    groupings: Sequence[Grouping]
    links: Sequence[Link]

    def domain(self, tables: Sequence[FeatureTable], relations: Sequence[Relation]) -> Domain:
        attributes = (
            attribute
            for own, (grouping, table) in enumerate(zip(self.groupings, tables, strict=True))
            for attribute in grouping.attributes(table.matrix, own)
        )
        return Domain(tuple(map(len, tables)), tuple(attributes), tuple(relations))

    def domain_now(self, knowledge: Knowledge, tables: Sequence[FeatureTable]) -> Domain:
        """The domain of a stored schema, from the links as they are today."""
        reader = LinkReader(knowledge, tables, {link.predicate for link in self.links})
        return self.domain(tables, [reader.read(link).relation for link in self.links])

    def to_models(self) -> list[Model]:
        links = np.frombuffer(json.dumps(self.links).encode(), np.uint8)
        return [grouping.to_model() | {"links": links} for grouping in self.groupings]

    @classmethod
    def from_models(cls, models: Sequence[Model]) -> Schema:
        stored = (Link(*fields) for fields in json.loads(models[0]["links"].tobytes()))
        links = [link._replace(levels=link.levels and Levels(*link.levels)) for link in stored]
        return cls([Grouping.from_model(model) for model in models], links)


def read_domain(
    knowledge: Knowledge,
    tables: Sequence[FeatureTable],
    options: IHRMOptions,
    first: Sequence[Linked] = (),
) -> tuple[Schema, Domain]:
    """The model of some feature tables. The relations `first` come before the tables' own."""
    predicates = _linking(tables)
    reader = LinkReader(knowledge, tables, predicates)
    found = [linked for predicate in predicates for linked in reader.find(predicate, options)]
    kept = without_repeats([*first, *without_unasked([*first, *found], options)])
    if len(kept) > MAX_RELATIONS:
        raise LimitError(
            f"These entities are joined by {len(kept):,} relations, and the limit is "
            f"{MAX_RELATIONS}. Choose some with --only or --exclude, or use hbam-profile."
        )
    modelled = {linked.link.predicate for linked in found}
    groupings = [
        Grouping.of(knowledge, table, _beyond(table, modelled, reader), options) for table in tables
    ]
    schema = Schema(groupings, [linked.link for linked in kept])
    return schema, schema.domain(tables, [linked.relation for linked in kept])


def states_of(method: str, k: int | Sequence[int] | None, classes: int) -> tuple[int, ...] | None:
    """The states of each class. Given a number of clusters, IHRM is HRM."""
    if k is None:
        if method == "hrm":
            raise InputError("hrm needs the number of clusters: give --k, or use --method ihrm.")
        return None
    sizes = tuple(k) if isinstance(k, Sequence) else (k,)
    if len(sizes) not in (1, classes):
        raise InputError("Give --k once, or once for each class.")
    return sizes * (classes // len(sizes))


def _linking(tables: Sequence[FeatureTable]) -> list[Predicate]:
    """The links that the features follow, and their properties.

    Going by the features means that `--only` and `--exclude` hold for relations too.
    """
    roles = {
        role
        for table in tables
        if table.source is None or "neighbours" not in table.source.selection.excluded
        for role in map(role_of, table.features.templates)
        if role is not None and not role.attribute
    }
    return sorted({role.predicate for role in roles if role.arity <= 3})


def _beyond(table: FeatureTable, modelled: set[Predicate], reader: LinkReader) -> NDArray[np.bool_]:
    """Per column, whether it says something that the relations do not."""
    features, roles = table.features, list(map(role_of, table.features.templates))
    outward = {predicate for predicate in modelled if reader.leads_outside(predicate)}
    apart = features.spread((r is None or r.predicate not in modelled for r in roles), bool)
    partly = features.spread((r is not None and r.predicate in outward for r in roles), bool)
    return np.where(partly, positions_in(reader.nodes, features.node) < 0, apart)
