"""What the model sees: entity types, their attributes, and the relations between them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgcluster.engine.tree import Indices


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

    def cells(self, relation: Relation) -> int:
        """The number of pairs about which a relation says something."""
        if relation.values is not None:
            return len(relation.pairs)
        sizes = np.array(self.sizes)[:, None]
        possible = relation.pairs_between(sizes[relation.source], sizes[relation.target])
        return int(possible[0, 0]) // (1 + relation.symmetric) - len(relation.hidden)


def link_matrix(
    relation: Relation, pairs: Indices, shape: tuple[int, int], weights: NDArray[np.floating] | None = None
) -> sparse.csr_array:
    """Some pairs of a relation as a source-by-target matrix, mirrored if it is symmetric."""
    data = np.ones(len(pairs)) if weights is None else weights
    matrix = sparse.csr_array((data, (pairs[:, 0], pairs[:, 1])), shape=shape)
    return sparse.csr_array(matrix + matrix.T) if relation.symmetric else matrix
