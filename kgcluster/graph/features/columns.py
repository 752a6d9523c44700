"""Some features, and which rows have them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from kgcluster.graph.features.features import Feature, Features, Indices


class Columns(NamedTuple):
    matrix: csr_array
    """Boolean; or, on the way there, how many facts make each feature true."""
    features: Features

    @classmethod
    def of_pairs(cls, size: int, rows: Indices, columns: Indices, features: Features) -> Columns:
        return cls(incidence(rows, columns, (size, len(features)), np.bool_), features)

    @classmethod
    def of_rows(cls, size: int, holders: Sequence[tuple[Feature, Indices]]) -> Columns:
        rows = np.concatenate([np.zeros(0, int), *(held for _, held in holders)])
        columns = np.repeat(np.arange(len(holders)), [len(held) for _, held in holders])
        return cls.of_pairs(size, rows, columns, Features.of(feature for feature, _ in holders))

    @classmethod
    def beside(cls, size: int, parts: Sequence[Columns]) -> Columns:
        parts = [part for part in parts if len(part.features)]
        if len(parts) < 2:
            return parts[0] if parts else cls.of_rows(size, [])
        matrix = hstack([part.matrix for part in parts], format="csr")
        return cls(matrix, Features.joined([part.features for part in parts]))

    @classmethod
    def gathered(cls, size: int, parts: Sequence[tuple[Indices | None, Columns]]) -> Columns:
        """Like `beside`, for parts that have only the given rows; or all, for None."""
        if all(rows is None for rows, _ in parts):
            return cls.beside(size, [part for _, part in parts])
        rows, columns, width = [], [], 0
        for own, (matrix, features) in parts:
            rows.append(np.repeat(np.arange(size) if own is None else own, np.diff(matrix.indptr)))
            columns.append(matrix.indices + width)
            width += len(features)
        features = Features.joined([part.features for _, part in parts])
        return cls.of_pairs(size, np.concatenate(rows), np.concatenate(columns), features)

    @property
    def support(self) -> Indices:
        """Per feature, how many rows have it."""
        return np.bincount(self.matrix.indices, minlength=len(self.features))

    def where(self, kept: NDArray[np.bool_]) -> Columns:
        return self if kept.all() else self.take(np.flatnonzero(kept))

    def take(self, columns: Indices) -> Columns:
        return Columns(self.matrix[:, columns], self.features.take(columns))

    def at_least(self, count: int) -> Columns:
        return Columns(self.matrix >= count, self.features)


def incidence(
    rows: Indices, columns: Indices, shape: tuple[int, int], dtype: Any = np.int32
) -> csr_array:
    """How often each pair occurs."""
    pairs = rows.astype(np.int32), columns.astype(np.int32)
    return csr_array((np.ones(len(rows), dtype), pairs), shape=shape)
