"""`hbam-profile`: bisect into more pieces than wanted, merge them back, and move single rows.

Rows are compared with the feature profile of a cluster, by cosine, and not with its medoid.
"""

import heapq
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgcluster.engine.dependence import features_go_together
from kgcluster.engine.levels import FINE_LEAVES, NO_STRUCTURE, OVERVIEW_LEAVES, WEAK_STRUCTURE, Code
from kgcluster.engine.merging import merge_clusters
from kgcluster.engine.moves import UNPLACED, WeightedRows
from kgcluster.engine.profile_fit import described_fit
from kgcluster.engine.tree import Fit, Floats, Indices, check_request, fewer_clusters
from kgcluster.engine.vectors import (
    Distinct,
    as_bits,
    distinct_rows,
    feature_counts,
    feature_scales,
    unit_vectors,
)
from kgcluster.errors import InputError

PIECES_PER_CLUSTER = 3
MOST_SPARE_PIECES = 200
SPARE_PROFILE_CELLS = 1 << 22
ROUGHLY = 0.04
CLOSELY = 0.001
"""The share of the rows that may still move in the last sweep."""
MOST_TRIALS = 8
TRIAL_WORK = 1 << 20
"""Set bits, over all levels and trials, that splitting may spend on trying again."""
SMALLEST_SAMPLE = 3000
SAMPLE_PER_CLUSTER = 96
SAMPLE_PER_FEATURE = 16

NO_DIFFERENCE = "No structure: no feature tells these entities apart."


def fit_profile(
    matrix: Any,
    weights: Floats | None = None,
    variables: Indices | None = None,
    *,
    k: int | None = None,
    fine: bool = False,
    min_size: int = 1,
    seed: int = 0,
) -> Fit:
    """Cluster the rows of a boolean matrix into at most k leaves.

    Without k, the level is an overview or, if `fine`, the one that describes the data best.
    `weights` scales each feature; `variables` is as for `levels.Code`.
    """
    bits = as_bits(matrix)
    check_request(bits.shape, k)
    if min_size < 1:
        raise InputError(f"The minimum size must be at least 1, not {min_size}.")
    if fine and k:
        raise InputError("The fine level chooses k itself. Ask for one or the other.")
    scales = feature_scales(bits, weights)
    vectors = unit_vectors(bits, scales)
    request = _Request(weights, variables, k, fine, min_size, seed)
    labels, notes = _flat_clusters(bits, vectors, distinct_rows(bits, scales > 0), request)

    profiles = WeightedRows(vectors, np.ones(len(labels))).profiles(labels)
    dendrogram = merge_clusters(profiles, min_size)
    if k and dendrogram.leaf_count < k:
        reason = f"each must have at least {min_size} members" if min_size > 1 else None
        notes += (fewer_clusters(dendrogram.leaf_count, k, reason),)
    return described_fit(vectors, scales, dendrogram, profiles, labels, notes)


class _Request(NamedTuple):
    weights: Floats | None
    variables: Indices | None
    k: int | None
    fine: bool
    min_size: int
    seed: int


def _flat_clusters(
    bits: csr_array,
    vectors: csr_array,
    distinct: Distinct,
    request: _Request,
) -> tuple[Indices, tuple[str, ...]]:
    """A label for each row, and a note if the labels mean nothing."""
    weights, variables, k, fine, min_size, seed = request
    if len(distinct.rows) == 1:
        return distinct.of_row, () if k else (NO_DIFFERENCE,)
    rng = np.random.default_rng(seed)
    most = k or (FINE_LEAVES if fine else OVERVIEW_LEAVES)
    sample = _sample(bits, distinct, most, rng)
    sampled = distinct.rows[sample.positions]
    rows, every = WeightedRows(vectors[sampled], sample.weights), np.arange(len(sampled))
    least_weight = min_size / sample.unit

    labels = _bisected(rows, _pieces(most, rows.features), bits.nnz * sample.share, rng)
    merged = merge_clusters(rows.settle(every, labels, labels.max() + 1, ROUGHLY), least_weight)

    code, leaf = Code(bits[sampled], variables, sample.weights), merged.node_of[labels]
    level = k or code.best_level(merged.parent, leaf, fine)
    if level == 1 and fine:  # very many pieces can hide a weak, coarse structure
        return _flat_clusters(bits, vectors, distinct, request._replace(fine=False))
    notes: tuple[str, ...] = ()
    if merged.leaf_count == 1 and not k:
        notes = (f"No split leaves at least {min_size} members on each side.",)
    elif merged.leaf_count > 1 and k != 1 and not code.finds_structure(merged.parent, leaf):
        if not features_go_together(bits, weights, variables):
            notes = (NO_STRUCTURE,)
        elif not k:
            level, notes = code.weak_level(merged.parent, leaf), (WEAK_STRUCTURE,)

    labels = _ranks(merged.cut(level).node_of)[labels]
    rows.settle(every, labels, labels.max() + 1, CLOSELY, least_weight)
    return _extended(vectors, distinct, sample, labels, min_size), notes


class _Sample(NamedTuple):
    positions: Indices
    """Into the distinct rows."""
    weights: Floats
    unit: float
    """How many entities a weight of 1 stands for."""
    share: float


def _sample(bits: csr_array, distinct: Distinct, k: int, rng: np.random.Generator) -> _Sample:
    """Enough distinct rows to see each cluster, and a typical feature, many times.

    This is priority sampling, which keeps the much repeated rows and leaves sums unbiased.
    """
    total = len(distinct.rows)
    size = max(SMALLEST_SAMPLE, SAMPLE_PER_CLUSTER * k, total // 32)
    if size < total:
        counts = np.sort(feature_counts(bits))
        typical = counts[np.searchsorted(counts.cumsum(), bits.nnz / 2)]
        size = max(size, SAMPLE_PER_FEATURE * total // typical)
    if size >= total:
        return _Sample(np.arange(total), distinct.counts, 1.0, total / bits.shape[0])
    priority = distinct.counts / (1 - rng.random(total))
    unit = float(np.partition(priority, -size - 1)[-size - 1])
    chosen = np.flatnonzero(priority > unit)
    weights = np.maximum(distinct.counts[chosen] / unit, 1)
    return _Sample(chosen, weights, unit, size / bits.shape[0])


def _pieces(k: int, features: int) -> int:
    """Spare pieces let merging undo a bad early split, which moving single rows cannot."""
    spare = (PIECES_PER_CLUSTER - 1) * k
    return k + min(spare, MOST_SPARE_PIECES, SPARE_PROFILE_CELLS // features)


def _bisected(
    rows: WeightedRows, pieces: int, set_bits: float, rng: np.random.Generator
) -> Indices:
    """Labels from splitting, again and again, the piece whose split gains most."""
    trials = int(np.clip(TRIAL_WORK / (set_bits * np.log2(2 * pieces) + 1), 1, MOST_TRIALS))
    labels = np.zeros(len(rows.weights), dtype=np.int64)
    splits: list[tuple[float, int, Indices, Indices, Floats]] = []

    def propose(label: int, members: Indices, length: float) -> None:
        if len(members) > 1:
            side, lengths = _best_split(rows, members, trials, rng)
            heapq.heappush(
                splits, (length - lengths[0] - lengths[1], label, members, side, lengths)
            )

    propose(0, np.arange(len(labels)), 0.0)
    for new_label in range(1, min(pieces, len(labels))):
        _, label, members, side, lengths = heapq.heappop(splits)
        labels[members[side == 1]] = new_label
        propose(label, members[side == 0], lengths[0])
        propose(new_label, members[side == 1], lengths[1])
    return labels


def _best_split(
    rows: WeightedRows, members: Indices, trials: int, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """The best of several splits, each grown from two seed rows: the sides, and their lengths."""
    found = []
    for first, offset in rng.random((trials, 2)):
        seed = int(first * len(members))
        side = np.full(len(members), UNPLACED)
        side[seed] = 0
        side[(seed + 1 + int(offset * (len(members) - 1))) % len(members)] = 1
        found.append((side, rows.settle(members, side, 2, ROUGHLY).lengths))
    return max(found, key=lambda split: split[1][0] + split[1][1])


def _extended(
    vectors: csr_array, distinct: Distinct, sample: _Sample, labels: Indices, min_size: int
) -> Indices:
    """Labels for all rows, from those of the sample."""
    if len(labels) == len(distinct.rows):
        return labels[distinct.of_row]
    everywhere = np.full(vectors.shape[0], UNPLACED)
    everywhere[distinct.rows[sample.positions]] = labels
    counts = np.zeros(vectors.shape[0])
    counts[distinct.rows] = distinct.counts
    in_storage_order = np.flatnonzero(counts)
    placed = everywhere[in_storage_order]
    rows = WeightedRows(vectors, counts)
    rows.settle(in_storage_order, placed, labels.max() + 1, CLOSELY, min_size)
    everywhere[in_storage_order] = placed
    return everywhere[distinct.rows][distinct.of_row]


def _ranks(values: Indices) -> Indices:
    return np.unique(values, return_inverse=True)[1]
