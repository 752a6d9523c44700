"""`hbam-profile` and `hbam` as scikit-learn estimators."""

import warnings
from abc import abstractmethod
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from kgcluster.engine.hbam import Search, fit_hbam
from kgcluster.engine.placing import place
from kgcluster.engine.tree import Fit, Indices
from kgcluster.engine.vectors import exclusive_runs
from kgcluster.errors import InputError
from kgcluster.estimators.base import BitClusterer, checked_matrix, seed_of


class _TreeClusterer(BitClusterer):
    """After `fit`: `labels_`, `n_clusters_`, `medoid_indices_`, and the whole `tree_`."""

    n_clusters: int | None

    def fit(self, X: Any, y: object = None) -> Self:
        bits = checked_matrix(self, X, reset=True)
        try:
            self.tree_, self._model = self._fit(bits)
        except InputError as error:
            raise ValueError(str(error)) from None
        self.labels_ = self.tree_.labels
        self.n_clusters_ = len(self.tree_.leaves)
        self.medoid_indices_ = self.tree_.medoid[self.tree_.leaves]
        if self.n_clusters_ < (self.n_clusters or 0):
            warnings.warn(" ".join(self.tree_.notes), stacklevel=2)
        return self

    def predict(self, X: Any) -> Indices:
        """The cluster of each row, without fitting again."""
        bits = checked_matrix(self, X, reset=False)
        return np.searchsorted(self.tree_.leaves, place(self._model, bits).leaf)

    def _variables(self, bits: csr_array) -> Indices | None:
        """One-hot columns exclude each other, which the choice of k must not take for structure."""
        return exclusive_runs(bits) if self.n_clusters is None else None

    @abstractmethod
    def _fit(self, bits: csr_array) -> Fit: ...


class ProfileHBAM(_TreeClusterer):
    """Clusters of rows with like feature profiles; rare features count for more.

    Without `n_clusters`, their number is that of an overview or, if `fine`, the one that describes
    the data best. It is 1 if the data has no structure.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        fine: bool = False,
        min_size: int = 1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.fine = fine
        self.min_size = min_size
        self.random_state = random_state

    def _fit(self, bits: csr_array) -> Fit:
        from kgcluster.engine.profile import fit_profile  # only this method needs numba

        return fit_profile(
            bits,
            variables=self._variables(bits),
            k=self.n_clusters,
            fine=self.fine,
            min_size=self.min_size,
            seed=seed_of(self.random_state),
        )


class HBAM(_TreeClusterer):
    """Hierarchical bisecting around medoids, as published.

    It stops at `n_clusters`, or when no cluster's mean inner distance is above `threshold`.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        threshold: float | None = None,
        p: float = 1,
        unique_names: bool = False,
        max_iter: int = 100,
        search: Search = "alternate",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.threshold = threshold
        self.p = p
        self.unique_names = unique_names
        self.max_iter = max_iter
        self.search = search
        self.random_state = random_state

    def _fit(self, bits: csr_array) -> Fit:
        return fit_hbam(
            bits,
            self._variables(bits),
            k=self.n_clusters,
            threshold=self.threshold,
            p=self.p,
            unique_names=self.unique_names,
            max_iterations=self.max_iter,
            search=self.search,
            seed=seed_of(self.random_state),
        )
