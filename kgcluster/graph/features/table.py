"""Entities by features."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.features import Features, Indices

if TYPE_CHECKING:
    from kgcluster.graph.features.neighbourhood import Neighbourhood


@dataclass(frozen=True)
class FeatureTable:
    """Rows are in the order of their keys, and columns in one that node ids play no part in.

    Entities without features keep their rows.
    """

    nodes: NodeIds
    ids: list[str]
    keys: list[str]
    names: list[str]
    matrix: csr_array
    """Boolean, with sorted indices and no stored zeros."""
    features: Features
    notes: tuple[str, ...] = ()
    """Whole sentences for the user."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The attributes whose values give no feature, each with the reason."""
    source: Neighbourhood | None = None
    """The facts that were pulled, from which labels draw further conditions."""

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def counts(self) -> Indices:
        """Per feature, how many entities have it."""
        return np.bincount(self.matrix.indices, minlength=len(self.features))

    @property
    def known(self) -> NDArray[np.bool_]:
        """Per entity, whether it has any feature."""
        return np.asarray(np.diff(self.matrix.indptr) > 0)

    def lacking(self, columns: Indices) -> NDArray[np.bool_]:
        """Per entity, whether it has no value for the attribute that these features code."""
        return ~self.take_features(columns).known

    def take(self, rows: Indices) -> FeatureTable:
        listed = rows.tolist()
        ids, keys, names = ([c[row] for row in listed] for c in (self.ids, self.keys, self.names))
        matrix = self.matrix[rows]
        return replace(self, nodes=self.nodes[rows], ids=ids, keys=keys, names=names, matrix=matrix)

    def take_features(self, columns: Indices) -> FeatureTable:
        matrix = self.matrix[:, columns].sorted_indices()
        return replace(self, matrix=matrix, features=self.features.take(columns))
