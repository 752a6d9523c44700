"""Run several chains side by side."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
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
from kgcluster.engine.tree import Indices
from kgcluster.errors import InputError

_Result = TypeVar("_Result")
States = tuple[int, ...] | None
"""For HRM, the number of states of each entity type. None is IHRM."""

_CENTRES = 128
_DRAWS = 3


def fit(domain: Domain, options: IHRMOptions, states: States, seed: int) -> list[Sample]:
    """The peak that each chain ends on, most probable first."""
    layout = lay_out(domain, options)
    jobs = [(domain, layout, options, states, (seed, chain)) for chain in range(options.chains)]
    peaks = sorted(in_parallel("Sampling", _peak, jobs), key=lambda peak: -peak.log_joint)
    return peaks


def in_parallel(
    description: str, work: Callable[..., _Result], jobs: list[tuple[object, ...]]
) -> list[_Result]:
    """Run the jobs on threads, or on the joblib backend that the caller has configured."""
    results = []
    with threadpool_limits(1), progress.task(description, len(jobs)) as advance:
        parallel = Parallel(n_jobs=-1, prefer="threads", return_as="generator")
        for result in parallel(delayed(work)(*job) for job in jobs):
            results.append(result)
            advance(1)
    return results


def burnt_in(
    domain: Domain, layout: Layout, options: IHRMOptions, states: States, seed: tuple[int, ...]
) -> Chain:
    """A chain that has run for `options.sweeps`, with its priors fitted along the way."""
    rng = np.random.default_rng(seed)
    chain = Chain(domain, layout, options, _first_clusters(domain, states, rng), rng)
    for _ in range(3):  # merging under unfitted priors would ruin the start
        chain.refit_priors()
    for done in range(1, options.sweeps + 1):
        chain.sweep()
        if done % 3 == 0:
            chain.refit_priors()
            if done >= GREEDY_FROM:
                chain.merge_greedily()
            chain.tidy()
        if states and done == (options.sweeps + 1) // 2:
            chain.limit_states(states)
        if 3 * done > options.sweeps:
            chain.split_merge()
    return chain

GREEDY_FROM = 6

def _first_clusters(domain: Domain, states: States, rng: np.random.Generator) -> Indices:
    clusters = []
    with threadpool_limits(1):  # so that rounding never depends on the number of cores
        for own, size in enumerate(domain.sizes):
            wanted = states[own] if states else 0
            centres = min(max(min(_CENTRES, size // 2), 2 * wanted, 1), MAX_CLUSTERS)
            clusters.append(overcluster(describe(domain, own), centres, rng))
    return np.concatenate(clusters)


def draws(chain: Chain) -> list[Sample]:
    """A few states of a chain that is burnt in, under fixed priors."""
    samples = []
    for _ in range(_DRAWS):
        chain.sweep()
        chain.split_merge()
        chain.sweep()
        samples.append(chain.sample())
    return samples


def _peak(
    domain: Domain, layout: Layout, options: IHRMOptions, states: States, seed: tuple[int, ...]
) -> Sample:
    """Run a chain, then climb to the nearest peak: a draw has stray entities that a report should not."""
    chain = burnt_in(domain, layout, options, states, seed)
    for _ in range(10):
        chain.sweep(BEST)
        if not chain.merge_greedily():
            break
    chain.sweep(BEST)
    return chain.sample()
