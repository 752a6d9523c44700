"""All the features of some nodes, from their facts and the features of their neighbours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from kgcluster.errors import LimitError
from kgcluster.graph.features.columns import Columns
from kgcluster.graph.features.conjunctions import conjunctions
from kgcluster.graph.features.features import Feature
from kgcluster.graph.features.lifting import Fillers, Lift
from kgcluster.graph.features.neighbourhood import Layer, Relation
from kgcluster.graph.features.positions import positions_in
from kgcluster.graph.features.terms import are_terms, neighbour_columns, term_columns
from kgcluster.graph.features.values import NAMES, Values, value_columns
from kgcluster.logic.concepts import Instance, Role, depth_of
from kgcluster.logic.terms import Predicate

MAX_SET_BITS = 400_000_000
_SPARE_BITS = 3_000_000
_SPARE_NEIGHBOURS = 30_000
"""How far a label may look beyond what was asked for."""
_DISTINCT_NEIGHBOURS = 3
"""A condition on a neighbour that fewer of them meet would be an id in disguise."""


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
        parts = [self._classes(layer), self._linked(layer, depth, top=True)]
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
        relations = list(_without_repeats(layer))
        near = layer.reached_by(relations)
        sources = [(near, self._named(near, relations))]
        further = self._worth_following(near, relations, depth)
        if further:
            far = layer.reached_by(further)
            deep = self._linked(far, depth - 1)
            least = _DISTINCT_NEIGHBOURS if self.detail.for_labels else 1
            sources.append((far, deep.where(deep.support >= least)))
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

    def _allowed(self, layer: Layer, parts: list[Columns]) -> Columns:
        columns, excluded = Columns.beside(len(layer), parts), layer.source.selection.excluded
        allowed = (template.family not in excluded for template in columns.features.templates)
        return columns.where(columns.features.spread(allowed, bool))

    def _named(self, near: Layer, relations: list[Relation]) -> Columns:
        """What can be said of a neighbour without following its own links."""
        excluded = near.source.selection.excluded
        links = np.zeros(len(near), int)
        for nodes in (nodes for relation in relations for nodes in relation.targets):
            links += np.bincount(positions_in(near.nodes, nodes) + 1, minlength=len(near) + 1)[1:]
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
        return links if len(near.reached_by(links)) <= _SPARE_NEIGHBOURS else []

    def _of(
        self, layer: Layer, relation: Relation, sources: list[tuple[Layer, Columns]], top: bool
    ) -> list[Columns]:
        lift = Lift(relation, len(layer), self.detail.count_step)
        values = list(self._value_fillers(relation, lift, top))
        nodes = [fillers for source in sources for fillers in _node_fillers(relation, *source)]
        if relation.role.key:  # the link itself has the features of its other end
            nodes = []
        if self.detail.for_labels:
            nodes = [fillers for fillers in nodes if fillers.work <= _SPARE_BITS]
        tallies = [(f.position, lift.tallied(_affordable(f))) for f in [*nodes, *values]]
        if nodes and relation.role.arity == 2:
            noun = _most_specific(layer, lift.shared_classes(tallies[0][1]))
            lift.role = replace(lift.role, noun=noun)
        parts = [lift.presence()] if self._presence_matters(lift, values) else []
        for position, tallied in tallies:
            counted = lift.lifted(tallied, position)
            parts.append(counted.at_least(1))
            if not lift.single and (self.detail.for_labels or relation.role.arity > 2):
                parts += lift.counts(_countable(counted))
        if top and self.detail.for_labels and not lift.single and not relation.role.attribute:
            ends = _node_fillers(relation, *sources[0]) if relation.role.key else nodes
            detail = self.detail
            parts.append(conjunctions(lift, [*ends, *values], detail.conditions, detail.joined))
        return parts

    def _value_fillers(self, relation: Relation, lift: Lift, top: bool) -> Iterator[Fillers]:
        role, detail = relation.role, self.detail
        name = role.key or (role.title if role.arity == 2 else "")
        cuts = detail.cuts if top and lift.single else min(detail.cuts, 9)
        subjects = len(relation.rows) if role.key else int(np.count_nonzero(lift.degrees))
        for position, argument in zip(role.others, relation.arguments, strict=True):
            if argument.values is not None:
                values = Values.of(argument.values)
                columns, reason = value_columns(values, name, subjects, cuts, detail.for_labels)
                if reason and name:
                    self.left_out[name] = reason
                if not reason:
                    yield Fillers(position, values.codes, columns)

    def _presence_matters(self, lift: Lift, values: list[Fillers]) -> bool:
        role = lift.role
        if role.key or not role.attribute:
            return not role.key
        if not values:
            return self.left_out.get(role.title) not in (NAMES, "a vector", "row numbers")
        return self.detail.for_labels or not lift.single


def _without_repeats(layer: Layer) -> Iterator[Relation]:
    """Leaves out links that only say again what another says, as an inverse does, or say x = x."""
    seen = set()
    relations = sorted(layer.relations.values(), key=lambda relation: relation.role.position)
    for relation in relations:
        if relation.role.arity == 2 and relation.arguments[0].values is None:
            subjects, targets = layer.nodes[relation.rows], relation.targets[0]
            mixed = (subjects.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)) ^ targets.view(
                np.uint64
            )
            fingerprint = len(targets), int(((mixed >> np.uint64(29)) * mixed).sum())
            if fingerprint in seen or np.array_equal(subjects, targets):
                continue
            seen.add(fingerprint)
        yield relation


def _node_fillers(relation: Relation, layer: Layer, columns: Columns) -> list[Fillers]:
    return [
        Fillers(position, positions_in(layer.nodes, argument.nodes), columns)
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


def _countable(counted: Columns) -> Columns:
    templates = counted.features.templates
    shallow = (depth_of(t.concept) == 1 and t.family != "terms" for t in templates)
    return counted.where(counted.features.spread(shallow, bool))


def _most_specific(layer: Layer, classes: list[Instance]) -> str:
    above = layer.source.knowledge.above
    deepest = max(classes, key=lambda c: len(above(Predicate(c.name, 1))), default=None)
    return deepest.title if deepest else ""
