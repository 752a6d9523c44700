"""All the features of some nodes, from their facts and the features of their neighbours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from kgcluster.errors import LimitError
from kgcluster.graph.features.columns import Columns
from kgcluster.graph.features.conjunctions import conjunctions
from kgcluster.graph.features.features import Feature, Indices
from kgcluster.graph.features.lifting import CATEGORIES, Fillers, Lift
from kgcluster.graph.features.neighbourhood import Layer, Relation
from kgcluster.graph.features.ordering import Values
from kgcluster.graph.features.terms import are_terms, neighbour_columns, term_columns
from kgcluster.graph.features.values import NAMES, ROW_NUMBERS, VECTOR, value_columns
from kgcluster.graph.positions import distinct
from kgcluster.logic.concepts import Instance, Range, Role, Some, Under, depth_of, parts_of
from kgcluster.logic.terms import Predicate

MAX_SET_BITS = 400_000_000
_SPARE_BITS = 3_000_000
_SPARE_LINKS = 60
_SPARE_TEMPLATES = 20_000
_SPARE_NEIGHBOURS = 30_000
"""How far a label may look beyond what was asked for."""
_DISTINCT_NEIGHBOURS = 3
"""A condition on a neighbour that fewer of them meet would be an id in disguise."""


_Part = tuple[Indices | None, Columns]


@dataclass(frozen=True)
class Detail:
    """Distances need few, even features. Labels pick from many, and can use finer ones."""

    cuts: int = 5
    count_step: float = 0.25
    spare_depth: int = 0
    """How many further facts to follow where that is cheap."""
    conditions: int = 0
    joined: int = 0
    """Among how many conditions to join how many under one link."""
    detours: bool = True
    """Whether to go back along the link just taken, or to look behind a category or a longer fact.
    Such conditions can be exact, but they are hard to read, and often list nodes in disguise."""

    @property
    def for_labels(self) -> bool:
        return self.conditions > 0


@dataclass
class Builder:
    detail: Detail
    left_out: dict[str, str] = field(default_factory=dict)

    def columns(self, layer: Layer) -> Columns:
        selection = layer.source.selection
        depth = selection.options.depth + self.detail.spare_depth
        linked = self._linked(layer, depth, top=True)  # first, as its pull brings the classes too
        parts = [self._classes(layer), linked]
        for path in selection.paths:
            along = self._along(layer, path)
            depths = along.features.spread(depth_of(t.concept) for t in along.features.templates)
            parts.append(along.where(depths > depth))
        columns = Columns.beside(len(layer), parts)
        return columns.where(selection.allows(columns.features))

    def _classes(self, layer: Layer) -> Columns:
        wanted = "classes" not in layer.source.selection.excluded
        classes = layer.classes.items() if wanted else ()
        holders = [(Feature(c, "classes", attribute=c.name), rows) for c, rows in classes]
        return Columns.of_rows(len(layer), holders)

    def _linked(self, layer: Layer, depth: int, top: bool = False) -> Columns:
        """The features that follow from 1 to `depth` facts."""
        relations = layer.telling_relations
        near = layer.reached_by(relations)
        sources = [(near, self._named(near, relations))]
        further = self._worth_following(near, relations, depth)
        if further:
            far = layer.reached_by(further)
            deep = self._linked(far, depth - 1)
            sources.append((far, _spare(deep, len(further)) if self.detail.for_labels else deep))
        followed = {relation.role for relation in further}
        parts = [
            part
            for relation in relations
            for part in self._of(layer, relation, sources[: 1 + (relation.role in followed)], top)
        ]
        return self._allowed(layer, parts)

    def _along(self, layer: Layer, path: Sequence[Role]) -> Columns:
        if not path:
            return self._linked(layer, 1)
        if (relation := layer.relations.get(path[0])) is None:
            return Columns.of_rows(len(layer), [])
        far = layer.reached_by([relation])
        sources = [(far, self._classes(far)), (far, self._along(far, path[1:]))]
        return self._allowed(layer, self._of(layer, relation, sources, top=False))

    def _allowed(self, layer: Layer, parts: list[_Part]) -> Columns:
        columns, excluded = Columns.gathered(len(layer), parts), layer.source.selection.excluded
        allowed = (template.family not in excluded for template in columns.features.templates)
        return columns.where(columns.features.spread(allowed, bool))

    def _named(self, near: Layer, relations: list[Relation]) -> Columns:
        """What can be said of a neighbour without following its own links."""
        excluded = near.source.selection.excluded
        ends = (near.rows_of(nodes) for relation in relations for nodes in relation.targets)
        links = np.bincount(np.concatenate([[-1], *ends]) + 1, minlength=len(near) + 1)[1:]
        parts = [self._classes(near)]
        if len(near) and "neighbours" not in excluded:
            parts.append(neighbour_columns(near, links))
        if len(near) and "terms" not in excluded:
            parts.append(term_columns(near))
        return Columns.beside(len(near), parts)

    def _worth_following(self, near: Layer, links: list[Relation], depth: int) -> list[Relation]:
        links = [link for link in links if link.targets]
        if depth <= 1 or "paths" in near.source.selection.excluded or not links:
            return []
        if not self.detail.for_labels:
            return links
        # What there is to say of a term is said by its place in the hierarchy.
        terms = near.nodes[are_terms(near)]
        links = [link for link in links if np.isin(link.targets, terms).mean() < 0.5]
        if not self.detail.detours:
            links = [link for link in links if link.role.arity == 2]
            links = [link for link in links if len(near.reached_by([link])) > CATEGORIES]
        cheap = len(links) <= _SPARE_LINKS and len(near.reached_by(links)) <= _SPARE_NEIGHBOURS
        return links if cheap else []

    def _of(
        self, layer: Layer, relation: Relation, sources: list[tuple[Layer, Columns]], top: bool
    ) -> list[_Part]:
        role, detail = relation.role, self.detail
        lift = Lift(relation, len(layer), detail.count_step)
        values = list(self._value_fillers(relation, lift, top))
        nodes = [fillers for source in sources for fillers in _node_fillers(relation, *source)]
        if detail.for_labels:
            nodes = [fillers for fillers in nodes if fillers.work <= _SPARE_BITS]
        if nodes and (role.arity == 2 or role.key):
            category = lift.single and len(distinct(*relation.targets)) <= CATEGORIES
            lift.role = replace(role, noun=_noun(layer, nodes[0]), category=category)
        elif role.attribute and not values:
            lift.role = replace(role, noun=role.title)
        parts = [lift.presence()] if self._presence_matters(lift, values, nodes) else []
        # For a property of a link, the link itself has the features of the other end.
        for fillers in values if role.key else [*nodes, *values]:
            tallied = self._direct(lift.tallied(_affordable(fillers)), role)
            counted = lift.lifted(tallied, fillers.position)
            parts.append(counted.at_least(1))
            if not lift.single and (detail.for_labels or role.arity > 2):
                parts += lift.counts(self._countable(counted))
        if top and detail.for_labels and not lift.single and not role.attribute:
            direct = [
                fillers._replace(columns=self._direct(fillers.columns, role)) for fillers in nodes
            ]
            parts.append(conjunctions(lift, [*direct, *values], detail.conditions, detail.joined))
        return [(lift.subjects, part) for part in parts if len(part.features)]

    def _countable(self, counted: Columns) -> Columns:
        """Counts beyond each of many thresholds would all but repeat the plain count."""
        skipped = Under if self.detail.for_labels else Under | Range
        wanted = (
            depth_of(t.concept) == 1
            and not any(isinstance(p, skipped) for p in parts_of(t.concept))
            for t in counted.features.templates
        )
        return counted.where(counted.features.spread(wanted, bool))

    def _direct(self, columns: Columns, role: Role) -> Columns:
        if self.detail.detours:
            return columns
        onward = (
            not (isinstance(t.concept, Some) and t.concept.role.reverses(role))
            for t in columns.features.templates
        )
        return columns.where(columns.features.spread(onward, bool))

    def _value_fillers(self, relation: Relation, lift: Lift, top: bool) -> Iterator[Fillers]:
        role, detail = relation.role, self.detail
        name = role.key or (role.title if role.arity == 2 else "")
        cuts = detail.cuts if top and lift.single else min(detail.cuts, 9)
        subjects = len(relation.rows) if role.key else int(np.count_nonzero(lift.degrees))
        for position, argument in zip(role.others, relation.arguments, strict=True):
            if argument.values is not None:
                values = Values(argument.values)
                columns, reason = value_columns(values, name, subjects, cuts, detail.for_labels)
                # A point has no features of its own, but its coordinates are attributes too.
                if reason and name and not hasattr(values.distinct[0], "srid"):
                    self.left_out[name] = reason
                if not reason:
                    yield Fillers(position, values.codes, columns)

    def _presence_matters(self, lift: Lift, values: list[Fillers], nodes: list[Fillers]) -> bool:
        role = lift.role
        if role.key or not role.attribute:
            return not role.key and not (role.arity == 2 and nodes and _only_annotates(nodes[0]))
        if not values:
            return self.left_out.get(role.title) not in (NAMES, VECTOR, ROW_NUMBERS)
        return self.detail.for_labels or not lift.single


def _spare(deep: Columns, links: int) -> Columns:
    """The features of neighbours that a label may use: the shallower ones, if there are many."""
    deep = deep.where(deep.support >= _DISTINCT_NEIGHBOURS)
    depths = np.array([depth_of(template.concept) for template in deep.features.templates], int)
    affordable = np.bincount(depths).cumsum() * links <= _SPARE_TEMPLATES
    return deep.where(deep.features.spread(affordable[depths], bool))


def _node_fillers(relation: Relation, layer: Layer, columns: Columns) -> list[Fillers]:
    return [
        Fillers(position, layer.rows_of(argument.nodes), columns)
        for position, argument in zip(relation.role.others, relation.arguments, strict=True)
        if argument.nodes is not None
    ]


def _affordable(fillers: Fillers) -> Fillers:
    if fillers.work > MAX_SET_BITS:
        raise LimitError(
            f"These features would set more than {MAX_SET_BITS:,} bits. Lower --depth, or "
            "--exclude the relations that lead to nodes with very many links."
        )
    return fillers


def _only_annotates(fillers: Fillers) -> bool:
    """Whether it leads only to terms. Having one says as little as lying under the root."""
    matrix, features = fillers.columns
    terms = features.attributes("term") >= 0
    return bool(terms.any() and np.append(matrix @ terms, False)[fillers.codes].all())


def _noun(layer: Layer, fillers: Fillers) -> str:
    """The most specific class that all the fillers belong to, if any."""
    features, above = fillers.columns.features, layer.source.knowledge.above
    are_classes = features.spread(
        (isinstance(t.concept, Instance) for t in features.templates), bool
    )
    rows = distinct(fillers.codes)
    ends = Columns(fillers.columns.matrix[rows], features)
    shared = features.take(np.flatnonzero(are_classes & (ends.support == len(rows)))).templates
    classes = [feature.concept for feature in shared if isinstance(feature.concept, Instance)]
    deepest = max(classes, key=lambda c: len(above(Predicate(c.name, 1))), default=None)
    return deepest.title if deepest else ""
