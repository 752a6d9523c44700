"""Nearest neighbours by the cosine of `vectors.unit_vectors`, and predictions from them."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse

from kgcluster.engine.tree import Floats, Indices
from kgcluster.engine.vectors import as_bits, feature_scales, unit_vectors

BLOCK_CELLS = 1 << 22
CLOSENESS_POWER = 2
PRIOR_VOTE = 0.1
"""The weight of the overall mean, as a share of the nearest neighbour's. It also orders the
targets that no neighbour has."""


class Neighbours(NamedTuple):
    rows: Indices
    similarity: Floats
    compared: int
    """How many rows had to be looked at."""


def nearest(bits: csr_array, scales: Floats, leaf: Indices, row: int, count: int) -> Neighbours:
    """The rows most like one row, best first, among those that share a feature with it.

    Exact, yet it skips leaves: no row x can have a cosine with q above ‖q restricted to the
    features that occur in x's leaf‖, by Cauchy and Schwarz.
    """
    query = unit_vectors(bits[[row]], scales).toarray()[0, :-1]
    wanted = np.flatnonzero(query)
    shared = bits[:, wanted].tocoo()
    occurs = np.zeros((leaf.max() + 1, len(wanted)), dtype=np.bool_)
    occurs[leaf[shared.row], shared.col] = True
    bounds = np.sqrt(occurs @ query[wanted].astype(np.float64) ** 2)
    candidate = np.bincount(shared.row, minlength=len(leaf)) > 0
    candidate[row] = False

    rows, similarity, compared = np.zeros(0, dtype=np.int64), np.zeros(0), 0
    for node in np.argsort(-bounds, kind="stable"):
        if bounds[node] == 0 or (len(rows) == count and bounds[node] + 1e-5 < similarity[-1]):
            break
        members = np.flatnonzero(candidate & (leaf == node))
        cosines = unit_vectors(bits[members], scales)[:, :-1] @ query.astype(np.float64)
        compared += len(members)
        rows, similarity = np.r_[rows, members], np.r_[similarity, cosines.round(6).clip(max=1)]
        best = np.lexsort((rows, -similarity))[:count]
        rows, similarity = rows[best], similarity[best]
    return Neighbours(rows, similarity, compared)


def predict_knn(
    known: Any, targets: Any, queries: Any, weights: Floats | None = None, k: int = 15
) -> Floats:
    """Per query and target, the mean of the target over the k nearest known rows.

    Nearer rows count for more. `targets` has a row for each known row; for boolean targets the
    result is a probability. A query that shares no feature with any row gets the overall mean.
    """
    known = as_bits(known)
    targets = (csr_array if issparse(targets) else np.asarray)(targets, dtype=np.float64)
    scales = feature_scales(known, weights)
    by_feature = unit_vectors(known, scales)[:, :-1].T.tocsr()
    asked = unit_vectors(as_bits(queries), scales)[:, :-1]
    overall = targets.sum(axis=0) / max(known.shape[0], 1)

    predicted = np.tile(overall, (asked.shape[0], 1))
    if not known.shape[0]:
        return predicted
    size = max(1, BLOCK_CELLS // known.shape[0])
    for start in range(0, asked.shape[0], size):
        votes = _votes((asked[start : start + size] @ by_feature).toarray(), k)
        voted = votes @ targets
        total = (voted.toarray() if issparse(voted) else voted) + PRIOR_VOTE * overall
        predicted[start : start + size] = total / (votes.sum(axis=1)[:, None] + PRIOR_VOTE)
    return predicted


def _votes(cosines: Floats, k: int) -> csr_array:
    """Weights of the k nearest, and of all that tie with the last, so that order plays no part."""
    k = min(k, cosines.shape[1])
    top = np.partition(cosines, -k, axis=1)[:, -k:]
    queries, rows = np.nonzero(cosines >= np.maximum(top[:, :1] - 1e-6, 1e-9))
    # Inverse distance, softened so that an identical row does not silence all the others.
    similarity, best = cosines[queries, rows].astype(np.float64), top.max(axis=1)[queries]
    weight = (similarity / best * (1.1 - best) / (1.1 - similarity)) ** CLOSENESS_POWER
    return csr_array((weight, (queries, rows)), shape=cosines.shape)
