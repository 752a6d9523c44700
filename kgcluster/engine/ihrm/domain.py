"""What the model sees: entity types, their attributes, and the relations between them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgcluster.engine.tree import Floats, Indices


@dataclass(frozen=True)
class Attribute:
    """Columns of one entity type that share a prior strength.

    Flags are independent yes-or-no columns. Otherwise each set bit is one draw from the cluster's
    distribution over the columns, so an empty row is unknown.
    """

    entity_type: int
    bits: sparse.csr_array
    flags: bool = True
    known: NDArray[np.bool_] | None = None
    """For flags, the entities whose row counts; all of them if None."""
    above: sparse.csr_array | None = None
    """For flags, [f, g] says that g is a strict ancestor of f. `bits` includes the ancestors."""

    @property
    def trials(self) -> Indices:
        """Per entity, its number of draws; for flags, 1 if they are known."""
        known = np.ones(self.bits.shape[0]) if self.known is None else self.known
        return np.array(known if self.flags else np.diff(self.bits.indptr), np.int64)

    @property
    def base_rates(self) -> Floats:
        """Per column, its smoothed frequency among the known."""
        held = np.bincount(self.bits.indices, minlength=self.bits.shape[1]) + 0.5
        rates: Floats = held / (self.trials.sum() + 1 if self.flags else held.sum())
        return rates

    def hiding(self, rows: Indices) -> Attribute:
        """The attribute with nothing known about these entities."""
        known = np.ones(self.bits.shape[0], np.bool_) if self.known is None else self.known.copy()
        known[rows] = False
        bits = sparse.csr_array(self.bits.multiply(known[:, None]))
        bits.eliminate_zeros()
        return replace(self, bits=bits, known=known)

    def most_specific(self) -> sparse.csr_array:
        """The bits that no other bit of their row implies."""
        if self.above is None:
            return self.bits
        return sparse.csr_array(self.bits > self.bits @ self.above)


def _no_pairs() -> Indices:
    return np.empty((0, 2), np.int64)


@dataclass(frozen=True)
class Relation:
    """Distinct pairs (source, target), each numbered within its type; none joins one to itself.

    Without `values`, every other pair is known not to be linked, unless it is `hidden`. With them,
    each pair takes one of `levels` values, and every other pair is unknown.
    """

    source: int
    target: int
    pairs: Indices
    symmetric: bool = False
    """If so, each pair is listed in one direction only."""
    values: Indices | None = None
    levels: int = 2
    hidden: Indices = field(default_factory=_no_pairs)
    partial: bool = False
    """Without values: the links are only some of those that exist, so no absence is evidence."""

    @property
    def pairs_by_value(self) -> list[Indices]:
        """The pairs with each value; without values, one list of all the links."""
        if self.values is None:
            return [self.pairs]
        return [self.pairs[self.values == value] for value in range(self.levels)]

    def pairs_between(self, sources: Indices, targets: Indices) -> Indices:
        """The ordered pairs of distinct entities between clusters of the given sizes."""
        pairs = np.outer(sources, targets)
        return pairs - np.diag(sources) if self.source == self.target else pairs


@dataclass(frozen=True)
class Domain:
    sizes: tuple[int, ...]
    """Per entity type, the number of entities."""
    attributes: tuple[Attribute, ...] = ()
    relations: tuple[Relation, ...] = ()

    @property
    def starts(self) -> Indices:
        """Where each type begins when all entities are numbered in one sequence; then the end."""
        return np.cumsum([0, *self.sizes])

    def links(self, relation: Relation, pairs: Indices) -> sparse.csr_array:
        """Some pairs of a relation as a source-by-target matrix, mirrored if it is symmetric."""
        shape = self.sizes[relation.source], self.sizes[relation.target]
        matrix = sparse.csr_array((np.ones(len(pairs), np.bool_), tuple(pairs.T)), shape=shape)
        return sparse.csr_array(matrix + matrix.T) if relation.symmetric else matrix

    def partners(self, relation: Relation, pairs: Indices) -> list[tuple[int, sparse.csr_array]]:
        """The same pairs as seen from each end: its entity type, and its entities by partners."""
        links = self.links(relation, pairs)
        ends = [(relation.source, links), (relation.target, sparse.csr_array(links.T))]
        return ends[:1] if relation.symmetric else ends

    def with_partners_as_draws(self) -> Domain:
        """Adds what a partial relation does say: each of its links is the draw of a partner."""
        drawn = (
            Attribute(entity_type, partners, flags=False)
            for relation in self.relations
            if relation.partial
            for entity_type, partners in self.partners(relation, relation.pairs)
        )
        return replace(self, attributes=(*self.attributes, *drawn))

    def cells(self, relation: Relation) -> int:
        """The number of pairs about which a relation says something."""
        if relation.values is not None:
            return len(relation.pairs)
        sizes = np.array(self.sizes)[:, None]
        possible = relation.pairs_between(sizes[relation.source], sizes[relation.target])
        return int(possible[0, 0]) // (1 + relation.symmetric) - len(relation.hidden)
