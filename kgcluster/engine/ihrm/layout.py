"""A domain as the flat arrays that the compiled sampler reads.

Every attribute is a set of *features* behind *gates*. An entity passes a gate when the features
behind it apply: its value is known or, for a conditioned concept, it has all the parents. A
relation is seen from each end as a *side*, and each value of a side has a *channel* of counts.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgcluster.engine.ihrm.compiled import Bundle
from kgcluster.engine.ihrm.domain import Domain, Relation
from kgcluster.engine.ihrm.gates import gated
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.tree import Indices

Records = NDArray[Any]
LINK, HIDDEN = 0, 1
"""The listed cells of a relation without values. All its other cells are "no link"."""


def _record(integers: str, floats: str = "") -> np.dtype[Any]:
    fields = [(name, "f8") for name in floats.split()] + [(name, "i4") for name in integers.split()]
    return np.dtype(fields, align=True)


FEATURE = _record("gate slot", "rate")
GATE = _record("type block flags first_feature end_feature first_pool end_pool")
POOL = _record("features slot", "rate")
SIDE = _record("type other_type twin block closed channel levels")
CELL = _record("other side value")


@dataclass(frozen=True)
class Layout(Bundle):
    """All entities share one numbering. The *blocks* are the attributes, then the relations.

    Rare features of one gate and base rate form a *pool*. Each cluster keeps a histogram of their
    counts, from the pool's `slot` on, so that equal counts share the work. A gate's range of
    features holds the others, whose `slot` is -1.
    """

    starts: Indices
    type_of: NDArray[np.int32]
    bit_start: Indices
    bits: NDArray[np.int32]
    """The features of entity i are `bits[bit_start[i]:bit_start[i + 1]]`, sorted by gate."""
    passed_start: Indices
    passed: NDArray[np.int32]
    """Likewise, the gates of flags that it passes."""
    cell_start: Indices
    cells: Records
    """Likewise, its listed cells of all relations."""
    features: Records
    gates: Records
    pools: Records
    sides: Records
    """A side's channels are one per value, then their total. A symmetric side is its own twin."""


def lay_out(domain: Domain, options: IHRMOptions) -> Layout:
    """Flatten a domain."""
    starts = domain.starts
    type_of = np.repeat(np.arange(len(domain.sizes), dtype=np.int32), domain.sizes)
    bits, passed, features, gates = _attributes(domain, options)
    order, pools = _pool(features, gates, np.bincount(bits.indices, minlength=len(features)))
    bits = sparse.csr_array(bits[:, order]).sorted_indices()
    sides = _sides(domain)
    return Layout(
        starts,
        type_of,
        *_rows(bits),
        *_rows(passed),
        *_cells(domain, sides),
        features[order],
        gates,
        pools,
        sides,
    )


def _rows(matrix: sparse.csr_array) -> tuple[Indices, NDArray[np.int32]]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)


def _attributes(
    domain: Domain, options: IHRMOptions
) -> tuple[sparse.csr_array, sparse.csr_array, Records, Records]:
    """The bits and passed gates of all entities, and the records of all features and gates."""
    features, gates = [np.zeros(0, FEATURE)], [np.zeros(0, GATE)]
    bits: list[list[sparse.csr_array]] = []
    passed: list[list[sparse.csr_array]] = []
    for entity_type, size in enumerate(domain.sizes):
        bits.append([sparse.csr_array((size, 0), dtype=np.bool_)])
        passed.append([sparse.csr_array((size, 0), dtype=np.int64)])
        for block, attribute in enumerate(domain.attributes):
            if attribute.entity_type != entity_type:
                continue
            view = gated(attribute, options)
            bits[-1].append(view.bits)
            passed[-1].append(view.passed if attribute.flags else sparse.csr_array((size, 1)))
            features.append(np.zeros(len(view.gate), FEATURE))
            features[-1]["gate"], features[-1]["rate"] = view.gate + sum(map(len, gates)), view.rate
            gates.append(np.zeros(view.passed.shape[1], GATE))
            gates[-1][["type", "block", "flags"]] = entity_type, block, attribute.flags
    return _by_type(bits), _by_type(passed), np.concatenate(features), np.concatenate(gates)


def _by_type(columns: list[list[sparse.csr_array]]) -> sparse.csr_array:
    blocks = [sparse.hstack(parts, format="csr", dtype=np.bool_) for parts in columns]
    return sparse.csr_array(blocks[0] if len(blocks) == 1 else sparse.block_diag(blocks, "csr"))


def _pool(features: Records, gates: Records, held: Indices) -> tuple[Indices, Records]:
    """Fill in the slots and the gates' ranges. Returns the features' new order, and the pools."""
    keys = np.column_stack([features["gate"], features["rate"]])
    kinds, kind, members = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    depth = np.ones(len(kinds), np.int64)
    np.maximum.at(depth, kind, held + 1)
    pooled = members > depth  # the histogram is shorter than the list of its features
    slot = np.where(pooled, np.cumsum(depth * pooled) - depth, -1)
    features["slot"] = slot[kind]
    pools = np.zeros(pooled.sum(), POOL)
    pools["features"], pools["slot"], pools["rate"] = (
        members[pooled],
        slot[pooled],
        kinds[pooled, 1],
    )

    rank = 2 * features["gate"] + pooled[kind]
    order = np.argsort(rank, kind="stable")
    numbers = np.arange(len(gates))
    gates["first_feature"] = np.searchsorted(rank[order], 2 * numbers)
    gates["end_feature"] = np.searchsorted(rank[order], 2 * numbers + 1)
    gates["first_pool"] = np.searchsorted(kinds[pooled, 0], numbers)
    gates["end_pool"] = np.searchsorted(kinds[pooled, 0], numbers + 1)
    return order, pools


def _sides(domain: Domain) -> Records:
    sides: list[tuple[int, ...]] = []
    channel = 0
    for block, relation in enumerate(domain.relations, len(domain.attributes)):
        ends = [(relation.source, relation.target), (relation.target, relation.source)]
        twins = [len(sides)] if relation.symmetric else [len(sides) + 1, len(sides)]
        for (own, other), twin in zip(ends, twins, strict=False):
            closed = relation.values is None and not relation.partial
            sides.append((own, other, twin, block, closed, channel, relation.levels))
            channel += relation.levels + 1
    return np.array(sides, SIDE)


def _cells(domain: Domain, sides: Records) -> tuple[Indices, Records]:
    owners, cells = [np.zeros(0, np.int64)], [np.zeros(0, CELL)]
    first_sides = np.unique(sides["block"], return_index=True)[1]
    for side, relation in zip(first_sides, domain.relations, strict=True):
        pairs, values = _listed(relation)
        pairs = pairs + domain.starts[[relation.source, relation.target]]
        for end, seen_from in enumerate((side, sides[side]["twin"])):
            owners.append(pairs[:, end])
            cells.append(np.zeros(len(pairs), CELL))
            cells[-1]["other"], cells[-1]["side"] = pairs[:, 1 - end], seen_from
            cells[-1]["value"] = values
    owner = np.concatenate(owners)
    start = np.cumsum(np.bincount(owner + 1, minlength=domain.starts[-1] + 1))
    return start, np.concatenate(cells).take(np.argsort(owner, kind="stable"))


def _listed(relation: Relation) -> tuple[Indices, Indices]:
    if relation.partial:  # its links count as draws instead
        return relation.pairs[:0], np.zeros(0, np.int64)
    if relation.values is not None:
        return relation.pairs, relation.values
    values = np.repeat([LINK, HIDDEN], [len(relation.pairs), len(relation.hidden)])
    return np.concatenate([relation.pairs, relation.hidden]), values
