"""The schedule of a chain, and several chains side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from kgcluster import progress
from kgcluster.engine.ihrm.chain import Chain
from kgcluster.engine.ihrm.domain import Domain
from kgcluster.engine.ihrm.layout import Layout, lay_out
from kgcluster.engine.ihrm.moves import BEST
from kgcluster.engine.ihrm.options import MAX_CLUSTERS, IHRMOptions
from kgcluster.engine.ihrm.sample import Sample
from kgcluster.engine.ihrm.start import describe, overcluster
from kgcluster.errors import InputError

_Result = TypeVar("_Result")
Seed = tuple[int, ...]

_CHAINS = 4
_CENTRES = 128
_ROUND = 3
"""Sweeps between one fit of the priors, with greedy merges, and the next."""


@dataclass(frozen=True)
class Sampler:
    """A domain, and how to fit it."""

    domain: Domain
    options: IHRMOptions
    states: tuple[int, ...] | None = None
    """For HRM, the number of states of each entity type. None is IHRM."""

    def __post_init__(self) -> None:
        for states in self.states or ():
            if not 1 <= states <= MAX_CLUSTERS:
                raise InputError(
                    f"The number of clusters must be from 1 to {MAX_CLUSTERS}, not {states}."
                )

    @cached_property
    def _prepared(self) -> tuple[Domain, Layout]:
        domain = self.domain.with_partners_as_draws()
        return domain, lay_out(domain, self.options)

    def fit(self, seed: int) -> list[Sample]:
        """The peak that each chain ends on, most probable first."""
        chains = range(self.options.chains or _CHAINS)
        peaks = in_parallel("Sampling", self._peak, [((seed, chain),) for chain in chains])
        return sorted(peaks, key=lambda peak: -peak.log_joint)

    def undivided(self) -> Sample:
        """The model of no structure: one cluster of each type."""
        clusters = np.zeros(sum(self.domain.sizes), np.int64)
        chain = Chain(*self._prepared, self.options, clusters, np.random.default_rng(0))
        if self.states:
            chain.limit_states(self.states)
        for _ in range(2 * _ROUND):
            chain.refit_priors()
        chain.refit_alpha()
        return chain.sample()

    def burnt_in(self, seed: Seed, fine: bool = False) -> Chain:
        """A chain that has run for `options.sweeps`, with its priors fitted along the way.

        Fitted from the start, α keeps many small clusters alive. That is `fine`: it makes for a
        worse report, and better predictions.
        """
        rng, sweeps = np.random.default_rng(np.array(seed).astype(np.uint64)), self.options.sweeps
        chain = Chain(*self._prepared, self.options, self._first_clusters(rng), rng)
        for _ in range(_ROUND):  # merging under unfitted priors would ruin the start
            chain.refit_priors()
        if fine:
            chain.refit_alpha()
        for done in range(1, sweeps + 1):
            chain.sweep()
            if done % _ROUND == 0:
                chain.refit_priors()
                chain.merge_greedily()
                chain.tidy()
                if fine or 2 * done > sweeps:
                    chain.refit_alpha()
            if self.states and done == (sweeps + 1) // 2:
                chain.limit_states(self.states)
            if 3 * done > sweeps:
                chain.split_merge()
        return chain

    def _first_clusters(self, rng: np.random.Generator) -> np.ndarray:
        clusters = []
        with threadpool_limits(1):  # so that rounding never depends on the number of cores
            for own, size in enumerate(self.domain.sizes):
                wanted = 2 * self.states[own] if self.states else 1
                centres = min(max(min(_CENTRES, size // 2), wanted), MAX_CLUSTERS)
                clusters.append(overcluster(describe(self._prepared[0], own), centres, rng))
        return np.concatenate(clusters)

    def _peak(self, seed: Seed) -> Sample:
        """Run a chain, then climb: a single draw has strays that a report should not show."""
        chain = self.burnt_in(seed)
        for _ in range(10):
            chain.sweep(BEST)
            chain.refit_alpha()
            if not chain.merge_greedily():
                break
        chain.sweep(BEST)
        return chain.sample()


def in_parallel(
    description: str, work: Callable[..., _Result], jobs: Sequence[tuple[object, ...]]
) -> list[_Result]:
    """Run the jobs on threads, or on the joblib backend that the caller has configured."""
    results = []
    with threadpool_limits(1), progress.task(description, len(jobs)) as advance:
        parallel = Parallel(n_jobs=-1, prefer="threads", return_as="generator")
        for result in parallel(delayed(work)(*job) for job in jobs):
            results.append(result)
            advance(1)
    return results
