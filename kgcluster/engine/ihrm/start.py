"""Where a chain begins: too many clusters, by k-means on a truncated SVD.

Merging is easy for the sampler, and finding a split that pays is hard.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgcluster.engine.ihrm.domain import Domain
from kgcluster.engine.tree import Indices

Points = NDArray[np.float32]

_DIMENSIONS = 48
_SAMPLE = 10_000
_CHUNK = 50_000


def describe(domain: Domain, entity_type: int) -> sparse.csr_array:
    """Each entity's attributes and neighbours as one row of 0s and 1s."""
    size = domain.sizes[entity_type]
    parts = [sparse.csr_array((size, 1))]
    parts += [each.bits for each in domain.attributes if each.entity_type == entity_type]
    for relation in domain.relations:
        for pairs in () if relation.partial else relation.pairs_by_value:
            parts += [
                links for end, links in domain.partners(relation, pairs) if end == entity_type
            ]
    return sparse.hstack(parts, format="csr", dtype=np.float32)


def overcluster(rows: sparse.csr_array, centres: int, rng: np.random.Generator) -> Indices:
    """A cluster for each row, out of at most `centres`."""
    points = _embed(rows, rng)
    sample = points[rng.permutation(len(points))[:_SAMPLE]]
    means = _spread_seeds(sample, centres, rng)
    for _ in range(6):
        nearest = _nearest(sample, means)
        members = sparse.csr_array(
            (np.ones(len(sample), np.float32), (nearest, range(len(sample))))
        )
        means = _unit(members @ sample)
    return _nearest(points, means)


def _embed(rows: sparse.csr_array, rng: np.random.Generator) -> Points:
    """Unit vectors in the leading singular directions, found by subspace iteration."""
    rows = sparse.csr_array(rows[:, np.flatnonzero(rows.sum(axis=0))])
    lengths = np.sqrt(np.diff(rows.indptr))
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    basis = rng.standard_normal((rows.shape[0], min(_DIMENSIONS, *rows.shape)), np.float32)
    for _ in range(8):
        basis = _orthonormal(rows @ (rows.T @ basis))
    # Weighting by the singular values lets the directions that hold only noise count for less.
    return _unit(rows @ (rows.T @ basis))


def _orthonormal(columns: Points) -> Points:
    """A basis of the same span, through the small Gram matrix: much faster than QR."""
    values, vectors = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = values > 1e-6 * values.max(initial=0)
    basis: Points = columns @ (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)
    return basis


def _spread_seeds(points: Points, centres: int, rng: np.random.Generator) -> Points:
    """k-means++: draw each seed in proportion to its distance from the earlier ones."""
    seeds = [0]
    distance = np.ones(len(points)) * 2 * points.any(axis=1)
    while len(seeds) < centres:
        distance = np.minimum(distance, 1 - points @ points[seeds[-1]])
        reach = np.cumsum(np.where(distance > 1e-4, distance, 0))
        if reach[-1] == 0:
            break
        seeds.append(int(np.searchsorted(reach, rng.random() * reach[-1], side="right")))
    return points[seeds]


def _nearest(points: Points, means: Points) -> Indices:
    chunks = (points[start : start + _CHUNK] for start in range(0, len(points), _CHUNK))
    return np.concatenate([(chunk @ means.T).argmax(axis=1) for chunk in chunks])


def _unit(points: Points) -> Points:
    scaled: Points = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
    return scaled
