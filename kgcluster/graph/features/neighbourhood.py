"""The facts around some nodes. Each is pulled once, when it is first needed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster.graph.facts import Facts, NodeIds
from kgcluster.graph.features.features import Indices
from kgcluster.graph.features.selection import Selection
from kgcluster.graph.positions import distinct, locator, positions_in
from kgcluster.logic.concepts import Instance, Role
from kgcluster.logic.terms import Predicate

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge


class Argument(NamedTuple):
    """One position of a relation: per fact, a node or else a value."""

    nodes: NodeIds | None
    """-1 where there is a value; None if there are only values."""
    values: NDArray[np.object_] | None
    """None where there is a node; None if there are only nodes."""


class Relation(NamedTuple):
    """The distinct facts of one role. Fact i is about row `rows[i]` of a layer."""

    role: Role
    rows: Indices
    arguments: list[Argument]

    @property
    def targets(self) -> list[NodeIds]:
        return [argument.nodes for argument in self.arguments if argument.nodes is not None]


class Neighbourhood:
    def __init__(
        self,
        knowledge: Knowledge,
        selection: Selection,
        predicates: Collection[Predicate] | None = None,
    ) -> None:
        self.knowledge = knowledge
        self.selection = selection
        self._predicates = predicates
        self._pulled: list[tuple[NodeIds, list[Facts]]] = []
        self._classified: list[tuple[NodeIds, list[Facts]]] = []
        self._described = np.zeros(0, int)
        self._descriptions = np.zeros((3, 0), dtype=object)

    def facts(self, nodes: NodeIds, unary: bool) -> list[Facts]:
        """The classes of the nodes, or their other facts. A predicate may come in several parts."""
        store = self._classified if unary else self._pulled
        missing = nodes
        for known, _ in store:
            missing = missing[positions_in(known, missing) < 0]
        if len(missing):
            self._pull(missing, unary)
        return [part for known, facts in store for part in _about(nodes, known, facts)]

    def describe(self, nodes: NodeIds) -> NDArray[np.object_]:
        """Three rows: the ids, the keys and the names."""
        missing = nodes[positions_in(self._described, nodes) < 0]
        if len(missing):
            described = np.array(list(self.knowledge.nodes.describe(missing)), dtype=object)
            self._described = np.concatenate([self._described, missing])
            self._descriptions = np.hstack([self._descriptions, described])
        return self._descriptions[:, positions_in(self._described, nodes)]

    def _pull(self, nodes: NodeIds, unary: bool) -> None:
        without = {name for name in self.selection.excluded if isinstance(name, Predicate)}
        wanted = self._predicates
        if unary:
            candidates = self.knowledge.predicates() if wanted is None else wanted
            wanted = [predicate for predicate in candidates if predicate.arity == 1]
        facts = self.knowledge.facts_about(nodes, wanted, without=without)
        if not unary:
            self._pulled.append((nodes, [part for part in facts if part.columns]))
        new = nodes
        for known, _ in self._classified:
            new = new[positions_in(known, new) < 0]
        classes = [part for part in facts if not part.columns]
        self._classified.append((new, _about(new, nodes, classes)))


class Layer:
    """Some distinct nodes, and what is known about them, in an order that ids play no part in."""

    def __init__(self, source: Neighbourhood, nodes: NodeIds) -> None:
        self.source = source
        self.nodes = nodes

    @cached_property
    def rows_of(self) -> Callable[[NodeIds], Indices]:
        """Gives the row of each of some nodes; -1 if it has none."""
        return locator(self.nodes)

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def classes(self) -> dict[Instance, Indices]:
        grouped = self._grouped(unary=True)
        title = self.source.knowledge.title
        return {
            Instance(predicate.name, title(predicate)): np.concatenate([p.rows for p in parts])
            for (predicate, _), parts in grouped.items()
        }

    @cached_property
    def relations(self) -> dict[Role, Relation]:
        grouped = self._grouped(unary=False)
        positions = Counter(predicate for predicate, _ in grouped)
        relations = (self._relation(parts, positions[p] > 1) for (p, _), parts in grouped.items())
        return {relation.role: relation for relation in relations}

    @cached_property
    def telling_relations(self) -> list[Relation]:
        """Without links that only repeat another, as a stored inverse does, or that say x = x."""
        kept: dict[object, Relation] = {}
        sizes = Counter(len(relation.rows) for relation in self.relations.values())
        for relation in sorted(self.relations.values(), key=lambda link: link.role.position):
            role, rows, arguments = relation
            if role.arity > 2 or arguments[0].values is not None:
                kept[role] = relation
            elif len(rows) > len(self) or (self.nodes[rows] != relation.targets[0]).any():
                unique = sizes[len(rows)] == 1
                key = role if unique else _fingerprint(self.nodes[rows], relation.targets[0])
                kept.setdefault(key, relation)
        return list(kept.values())

    @cached_property
    def neighbours(self) -> Layer:
        return self.reached_by(self.relations.values())

    @cached_property
    def ancestry(self) -> tuple[Indices, NodeIds]:
        """Pairs of a row and a node above it."""
        rows, above = self.source.knowledge.ancestors(self.nodes)
        return rows, above

    def reached_by(self, relations: Collection[Relation]) -> Layer:
        return Layer(self.source, distinct(*(n for link in relations for n in link.targets)))

    def _grouped(self, unary: bool) -> dict[tuple[Predicate, int], list[Facts]]:
        grouped = defaultdict(list)
        for part in self.source.facts(self.nodes, unary):
            grouped[part.predicate, part.position].append(part)
        return dict(sorted(grouped.items()))

    def _relation(self, parts: list[Facts], numbered: bool) -> Relation:
        knowledge = self.source.knowledge
        predicate, position = parts[0].predicate, parts[0].position
        arguments = [
            _argument([part.columns[at] for part in parts]) for at in sorted(parts[0].columns)
        ]
        link, key = knowledge.link_of(predicate) or (predicate, "")
        attribute = len(arguments) == 1 and arguments[0].nodes is None
        rows = _joined([part.rows for part in parts])
        several = attribute and len(distinct(rows)) < len(rows)
        role = Role(
            *predicate,
            position,
            knowledge.title(link),
            key,
            attribute=attribute,
            several=several,
            numbered=numbered,
        )
        return Relation(role, rows, arguments)


def _about(nodes: NodeIds, known: NodeIds, facts: list[Facts]) -> list[Facts]:
    """Of the facts about `known`, those about `nodes`, with rows that count among these."""
    if np.array_equal(nodes, known):
        return [part for part in facts if len(part.rows)]
    new_row = positions_in(nodes, known)
    found = []
    for predicate, position, rows, columns in facts if (new_row >= 0).any() else ():
        rows = new_row[rows]
        if (kept := rows >= 0).any():
            columns = {at: column[kept] for at, column in columns.items()}
            found.append(Facts(predicate, position, rows[kept], columns))
    return found


def _fingerprint(subjects: NodeIds, targets: NodeIds) -> tuple[int, int]:
    """Of a set of pairs, in any order."""
    mixed = subjects.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) ^ targets.view(np.uint64)
    return len(mixed), int(((mixed >> np.uint64(29)) * mixed).sum())


def _argument(parts: list[NDArray[Any]]) -> Argument:
    are_values = [part.dtype == object for part in parts]
    pairs = list(zip(parts, are_values, strict=True))
    nodes = [np.full(len(part), -1) if values else part for part, values in pairs]
    if not any(are_values):
        return Argument(_joined(nodes), None)
    values = [part if values else np.full(len(part), None) for part, values in pairs]
    return Argument(None if all(are_values) else _joined(nodes), _joined(values))


def _joined(parts: list[NDArray[Any]]) -> NDArray[Any]:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
