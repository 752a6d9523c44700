"""IHRM and HRM as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, triu

from kgcluster.engine.ihrm import placing
from kgcluster.engine.ihrm.domain import Attribute, Domain, Relation
from kgcluster.engine.ihrm.options import IHRMOptions, Prior
from kgcluster.engine.tree import Indices
from kgcluster.engine.vectors import as_bits, exclusive_runs
from kgcluster.errors import InputError
from kgcluster.estimators.base import BitClusterer, checked_matrix, seed_of


class IHRM(BitClusterer):
    """The infinite hidden relational model or, given `n_clusters`, the finite one.

    After `fit`: `labels_`, `n_clusters_`, `probabilities_` (sparse, rows by clusters), `agreement_`
    (the mean adjusted Rand index of two chains) and, with links, `block_probabilities_`.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        alpha: float | None = None,
        prior: Prior = "fitted",
        strength: float | None = None,
        link_strength: float | None = None,
        chains: int = 4,
        sweeps: int = IHRMOptions.sweeps,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.prior = prior
        self.strength = strength
        self.link_strength = link_strength
        self.chains = chains
        self.sweeps = sweeps
        self.random_state = random_state

    def fit(self, X: Any, y: object = None, links: Any = None) -> Self:
        """`links` is a square matrix, nonzero where one row is linked to another."""
        from kgcluster.engine.ihrm.fitting import Sampler  # only fitting needs numba
        from kgcluster.engine.ihrm.verdict import verdict

        bits = checked_matrix(self, X, reset=True)
        self._runs = exclusive_runs(bits)
        domain = self._domain(bits, () if links is None else (_relation(links, bits.shape[0]),))
        settings = self.get_params()
        states = settings.pop("n_clusters")
        seed = seed_of(settings.pop("random_state"))
        try:
            self._options = IHRMOptions(**settings)
            sampler = Sampler(domain, self._options, None if states is None else (states,))
        except InputError as error:
            raise ValueError(str(error)) from None
        (best, *_), self.agreement_, _ = verdict(sampler, seed)
        self.labels_, self.probabilities_ = best.clusters[0], best.chances[0]
        self.n_clusters_ = int(self.labels_.max()) + 1
        self.block_probabilities_ = None if links is None else best.block_rates(domain, 0)[0]
        self._rates = placing.fitted_rates(self._domain(bits), self._options, best, 0)
        return self

    def predict(self, X: Any) -> Indices:
        """The likeliest cluster of each row, by its features alone."""
        domain = self._domain(checked_matrix(self, X, reset=False))
        return placing.place(self._rates | placing.observed(domain, self._options, (), 0)).leaf

    def _domain(self, bits: csr_array, relations: tuple[Relation, ...] = ()) -> Domain:
        """A run of one-hot columns is one categorical attribute. All other columns are flags."""
        by_column = bits.astype(np.bool_).tocsc()
        attributes = (
            Attribute(0, csr_array(by_column[:, self._runs == run]), flags=run < 0)
            for run in np.unique(self._runs).tolist()
        )
        return Domain((bits.shape[0],), tuple(attributes), relations)


def _relation(links: Any, rows: int) -> Relation:
    linked = as_bits(links).astype(np.bool_)
    if linked.shape != (rows, rows):
        raise ValueError(f"links must have the shape {(rows, rows)}, not {linked.shape}.")
    symmetric = not (linked != linked.T).nnz
    pairs = np.column_stack((triu(linked) if symmetric else linked).nonzero()).astype(np.int64)
    return Relation(0, 0, pairs[pairs[:, 0] != pairs[:, 1]], symmetric)
