"""The links among the entities of a run, as relations."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster.engine.ihrm.domain import Relation
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.tree import Indices
from kgcluster.graph.facts import Facts, NodeIds
from kgcluster.graph.features.table import FeatureTable
from kgcluster.graph.positions import positions_in
from kgcluster.logic.terms import Predicate
from kgcluster.logic.words import words_of
from kgcluster.workflows.relational.levels import Levels

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge

_MOST_LEVELS = 24
_OPINION = re.compile(r"rat(e[sd]?|ings?)|stars?|grade[sd]?|vote[sd]?|(like|review)[sd]?|reviewed")
"""That someone gave no opinion on a thing is not a fact about their taste."""


class Link(NamedTuple):
    """How one relation is read from the facts of a predicate. Stored with a run, as JSON."""

    name: str
    arity: int
    title: str
    ends: Sequence[int]
    """The positions of the source and the target in a fact."""
    types: Sequence[int]
    """Their populations."""
    symmetric: bool = False
    partial: bool = False
    levels: Levels | None = None
    key: str = ""
    """For a property of a link, its name; `title` is then that of the link."""

    @property
    def predicate(self) -> Predicate:
        return Predicate(self.name, self.arity)


class Linked(NamedTuple):
    link: Link
    relation: Relation
    values: NDArray[np.object_]
    """Per pair of a relation with levels, its value as stored."""


class LinkReader:
    """Pulls the facts of some predicates once, and reads relations from them."""

    def __init__(
        self,
        knowledge: Knowledge,
        tables: Sequence[FeatureTable],
        predicates: Collection[Predicate],
    ) -> None:
        self._knowledge, self._tables = knowledge, tables
        self.nodes: NodeIds = np.unique(np.concatenate([table.nodes for table in tables]))
        self._rows = [positions_in(table.nodes, self.nodes) for table in tables]
        self._facts: dict[Predicate, list[Facts]] = {}
        for facts in knowledge.facts_about(self.nodes, predicates) if predicates else ():
            if len(_node_positions(facts)) == 1 and facts.predicate.arity <= 3:
                self._facts.setdefault(facts.predicate, []).append(facts)

    def leads_outside(self, predicate: Predicate) -> bool:
        """Whether some of its links join an entity to a node that is not in the run."""
        return any(
            (positions_in(self.nodes, facts.columns[_node_positions(facts)[0]]) < 0).any()
            for facts in self._facts.get(predicate, ())
        )

    def read(self, link: Link) -> Linked:
        pairs, values = self._pairs(link)
        codes = np.zeros(len(pairs), np.int64) if link.levels is None else link.levels.codes(values)
        pairs, values, codes = pairs[codes >= 0], values[codes >= 0], codes[codes >= 0]
        if link.symmetric:
            pairs = np.sort(pairs, axis=1)
        # Sorted, so that the order of the facts plays no part; of several values, the lowest level.
        keys = self._keys(link, pairs)
        order = np.lexsort((codes, keys))
        order = order[np.diff(keys[order], prepend=-1) > 0]
        source, target = link.types
        relation = Relation(source, target, pairs[order], link.symmetric, partial=link.partial)
        if link.levels is not None:
            relation = replace(relation, values=codes[order], levels=len(link.levels.values))
        return Linked(link, relation, values[order])

    def find(self, predicate: Predicate, options: IHRMOptions) -> list[Linked]:
        """A predicate's relations between any two populations: of its values, and of its links."""
        knowledge, found = self._knowledge, []
        owner, key = knowledge.link_of(predicate) or (predicate, "")
        title = knowledge.title(owner)
        told_symmetric = owner in {knowledge.predicate(name) for name in options.symmetric}
        for ends, types in self._shapes(predicate):
            link = Link(*predicate, title, ends, types)
            pairs, values = self._pairs(link)
            if not len(pairs):
                continue
            undirected = types[0] == types[1] and (
                told_symmetric or self._is_undirected(link, pairs, values)
            )
            link = link._replace(symmetric=undirected)
            if (
                predicate.arity == 3
                and 2 <= len((levels := Levels.of(values)).values) <= _MOST_LEVELS
            ):
                found.append(self.read(link._replace(key=key, levels=levels)))
            if not key:  # a property's link is a predicate of its own
                found.append(self.read(link._replace(partial=options.absent == "unknown")))
        return found

    def _shapes(self, predicate: Predicate) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
        seen = {
            (facts.position, _node_positions(facts)[0]) for facts in self._facts.get(predicate, ())
        }
        for ends in sorted(ends for ends in seen if ends[0] < ends[1]):
            for source, target in np.ndindex(len(self._tables), len(self._tables)):
                yield ends, (source, target)

    def _pairs(self, link: Link) -> tuple[Indices, NDArray[np.object_]]:
        pairs, values = [np.zeros((0, 2), np.int64)], [np.zeros(0, object)]
        (start, end), (source, target) = link.ends, link.types
        for facts in self._facts.get(link.predicate, ()):
            if facts.position != start or _node_positions(facts) != [end]:
                continue
            rows = self._rows[source][facts.rows]
            others = positions_in(self._tables[target].nodes, facts.columns[end])
            kept = (rows >= 0) & (others >= 0) & ((rows != others) | (source != target))
            pairs.append(np.column_stack([rows, others])[kept])
            rest = [column for at, column in facts.columns.items() if at != end]
            values.append(rest[0][kept] if rest else np.full(kept.sum(), None))
        return np.concatenate(pairs), np.concatenate(values)

    def _keys(self, link: Link, pairs: Indices) -> Indices:
        return pairs[:, 0] * len(self._tables[link.types[1]]) + pairs[:, 1]

    def _is_undirected(self, link: Link, pairs: Indices, values: NDArray[np.object_]) -> bool:
        """Whether each link is stored both ways, or once in the order of its ends' keys.

        Read as directed, the second kind would split the entities into early and late keys.
        """
        forth, back = (self._keys(link, ordered) for ordered in (pairs, pairs[:, ::-1]))
        one, other = np.argsort(forth), np.argsort(back)
        if np.array_equal(forth[one], back[other]):
            return link.arity == 2 or bool((values[one] == values[other]).all())
        keys = self._tables[link.types[0]].keys
        by_number = np.argsort(np.argsort([len(key) for key in keys], kind="stable"))
        rising = (np.mean(rank[:, 0] < rank[:, 1]) for rank in (pairs, by_number[pairs]))
        # Links to a parent or a manager may follow the keys too, but there are fewer of those.
        return len(pairs) > 1.2 * len(np.unique(pairs)) and any(share in (0, 1) for share in rising)


def without_repeats(found: Iterable[Linked]) -> list[Linked]:
    """Of relations that say the same, as a link and its inverse do, only the first."""
    kept: dict[tuple[object, ...], Linked] = {}
    for linked in found:
        relation = linked.relation
        values = b"" if relation.values is None else relation.values.tobytes()
        back = relation.pairs[np.lexsort(relation.pairs.T), ::-1]
        if (relation.target, relation.source, back.tobytes(), values) not in kept:
            kept.setdefault(
                (relation.source, relation.target, relation.pairs.tobytes(), values), linked
            )
    return list(kept.values())


def without_unasked(found: Sequence[Linked], options: IHRMOptions) -> list[Linked]:
    """Of a rating, only the value counts: not its time, nor by default that it was given at all."""
    valued = [each.link for each in found if each.link.levels is not None]
    by_key = {link.title for link in valued if _is_opinion(link.key)}
    unknown = {
        (link.title, *sorted(link.types))
        for link in valued
        if options.absent == "unknown"
        or (options.absent is None and _is_opinion(f"{link.title} {link.key}"))
    }

    def counts(link: Link) -> bool:
        if link.levels is None:
            return (link.title, *sorted(link.types)) not in unknown
        return link.title not in by_key or _is_opinion(link.key)

    return [each for each in found if counts(each.link)]


def _is_opinion(name: str) -> bool:
    return any(_OPINION.fullmatch(word.lower()) for word in words_of(name))


def _node_positions(facts: Facts) -> list[int]:
    return [at for at, column in facts.columns.items() if column.dtype != object]
