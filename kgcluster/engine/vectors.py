"""Rows of bits as unit vectors, in which a rare feature counts for more than a common one."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcluster.engine.tree import Floats, Indices

RARITY_POWER = 0.75
"""Full inverse document frequency lets a few rare features outvote all the common ones."""
BLOCK_BITS = 1 << 18


class Distinct(NamedTuple):
    """One row for each pattern of bits, in an order that depends on the patterns alone."""

    rows: Indices
    counts: Floats
    of_row: Indices
    """Per row of the matrix, the position of its pattern in `rows`."""


def as_bits(matrix: Any) -> csr_array:
    """Any matrix as CSR with sorted indices and no stored zeros. One that is so is not copied."""
    bits = csr_array(matrix)
    if not (bits.has_canonical_format and bits.data.all()):
        bits = bits.copy()
        bits.sum_duplicates()
        bits.eliminate_zeros()
    return bits


def feature_counts(bits: csr_array) -> Indices:
    counts = np.zeros(bits.shape[1], dtype=np.int64)
    for _, cells in _blocks(bits):
        counts += np.bincount(bits.indices[cells], minlength=len(counts))
    return counts


def rarity(counts: Indices, rows: int) -> Floats:
    """(1 + ln((rows + 1) / (count + 1))) ^ RARITY_POWER, or 0 for what all rows or none have."""
    scales = (1 + np.log((rows + 1) / (counts + 1))) ** RARITY_POWER
    return np.where((counts > 0) & (counts < rows), scales, 0.0)


def feature_scales(bits: csr_array, weights: Floats | None = None) -> Floats:
    scales = rarity(feature_counts(bits), bits.shape[0])
    return scales if weights is None else scales * weights


def unit_vectors(bits: csr_array, scales: Floats) -> csr_array:
    """Scaled rows of length 1. A last, extra column marks the rows that would have length 0."""
    single = scales.astype(np.float32)
    values = np.empty(bits.nnz, dtype=np.float32)
    lengths = np.empty(bits.shape[0], dtype=np.float32)
    for rows, cells in _blocks(bits):
        scaled = single.take(bits.indices[cells])
        starts = bits.indptr[rows.start : rows.stop + 1]
        lengths[rows] = np.sqrt(_row_sums(scaled * scaled, starts))
        values[cells] = scaled / np.repeat(np.maximum(lengths[rows], 1e-30), np.diff(starts))
    shape = (bits.shape[0], bits.shape[1] + 1)
    vectors = csr_array((values, bits.indices, bits.indptr), shape=shape)
    if lengths.all():
        return vectors
    blank = np.flatnonzero(lengths == 0)
    marks = (np.ones(len(blank), dtype=np.float32), (blank, np.full(len(blank), bits.shape[1])))
    return vectors + csr_array(marks, shape=shape)


def distinct_rows(bits: csr_array, counted: NDArray[np.bool_]) -> Distinct:
    """Rows are the same if they agree on the `counted` features, going by a 64-bit hash."""
    codes = feature_codes(bits.shape[1]) * counted
    hashes = np.empty(bits.shape[0], dtype=np.uint64)
    for rows, cells in _blocks(bits):
        starts = bits.indptr[rows.start : rows.stop + 1]
        hashes[rows] = _row_sums(codes.take(bits.indices[cells]), starts)
    _, first, of_row, counts = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    return Distinct(first, counts.astype(np.float64), of_row)


def exclusive_runs(bits: csr_array) -> Indices:
    """Per feature, a number shared by adjacent ones of which every row has exactly one; else -1."""
    by_column = bits.tocsc()
    runs = np.full(bits.shape[1], -1)
    last = np.full(bits.shape[0], -1)
    start = 0
    for column, rows in enumerate(np.split(by_column.indices, by_column.indptr[1:-1])):
        start = max(start, last[rows].max(initial=-1) + 1)
        last[rows] = column
        if by_column.indptr[column + 1] - by_column.indptr[start] == bits.shape[0]:
            runs[start : column + 1], start = start, column + 1
    return runs


def feature_codes(features: int) -> NDArray[np.uint64]:
    """Fixed random numbers whose wrapping sum identifies a set of features."""
    return np.random.default_rng(0).integers(1, 2**64, size=features, dtype=np.uint64)


def membership(labels: Indices, clusters: int, weights: Floats | None = None) -> csr_array:
    """The clusters-by-rows matrix that sums each cluster's rows when it multiplies a matrix."""
    values = np.ones(len(labels)) if weights is None else weights
    return csr_array((values, (labels, np.arange(len(labels)))), shape=(clusters, len(labels)))


def row_range(matrix: csr_array, rows: slice) -> csr_array:
    """Like `matrix[rows]`, which is slow because it also checks every column."""
    starts = matrix.indptr[rows.start : rows.stop + 1]
    cells = slice(starts[0], starts[-1])
    shape = (len(starts) - 1, matrix.shape[1])
    return csr_array((matrix.data[cells], matrix.indices[cells], starts - starts[0]), shape=shape)


def _blocks(bits: csr_array) -> Iterator[tuple[slice, slice]]:
    """Runs of rows, with their cells, small enough that temporary arrays stay in the cache."""
    rows = bits.shape[0]
    size = max(1, max(BLOCK_BITS, bits.shape[1]) * rows // max(bits.nnz, 1))
    for start in range(0, rows, size):
        stop = min(start + size, rows)
        yield slice(start, stop), slice(bits.indptr[start], bits.indptr[stop])


def _row_sums(values: NDArray[Any], starts: Indices) -> NDArray[Any]:
    filled = np.diff(starts) > 0  # reduceat gives an empty row its neighbour's value
    sums = np.zeros(len(filled), dtype=values.dtype)
    sums[filled] = np.add.reduceat(values, starts[:-1][filled] - starts[0])
    return sums
