"""The chances of unknown values and links, averaged over several chains.

More samples of one chain add little, as it stays near one peak. Chains that differ add much.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgcluster.engine.ihrm.domain import Attribute, Domain
from kgcluster.engine.ihrm.fitting import Sampler, Seed, in_parallel
from kgcluster.engine.ihrm.sample import Sample
from kgcluster.engine.tree import Floats, Indices

_CHAINS = 8
_DRAWS = 3
_CHECKED_CELLS = 200_000
_INDIFFERENT = 1e9
"""A prior so strong that all clusters look alike in its block."""


class Member(NamedTuple):
    """One chain of an ensemble."""

    samples: list[Sample]
    fit: Floats
    """The chance that it gives to some known cells of the target, each entity left out in turn."""


@dataclass(frozen=True)
class AttributeEnsemble:
    """Predicts attribute 0 of a domain."""

    target: Attribute
    members: Sequence[Member]
    weights: Floats

    @classmethod
    def fit_each(cls, samplers: Sequence[Sampler], seed: int) -> list["AttributeEnsemble"]:
        """An ensemble for each sampler. Most chains see only half of the other attributes and
        relations, so that each forms other clusters; they count by how well they predict.
        """
        chains = samplers[0].options.chains or _CHAINS
        jobs = [
            (sampler, view, (seed, number, chain))
            for number, sampler in enumerate(samplers)
            for chain, view in enumerate(_views(sampler.domain, chains, (seed, number)))
        ]
        members = in_parallel("Sampling", _attribute_chain, jobs)
        groups = [members[start : start + chains] for start in range(0, len(jobs), chains)]
        return [
            cls(sampler.domain.attributes[0], group, _stack(group))
            for sampler, group in zip(samplers, groups, strict=True)
        ]

    def chances(self, rows: Indices) -> Floats:
        """Entities by columns. Neither counts nor base rates grow from a term to one below it,
        so nor do these chances.
        """
        base = self.target.base_rates
        total = np.tile(base, (len(rows), 1))
        for member, weight in zip(self.members, self.weights, strict=True):
            for sample in member.samples:
                held, trials = _pseudo_counts(self.target, sample)
                lifts = sample.chances[self.target.entity_type][rows] @ (held / trials - base)
                total += weight / len(member.samples) * lifts
        return total


@dataclass(frozen=True)
class RelationEnsemble:
    """Predicts the relations of a domain."""

    domain: Domain
    samples: Sequence[Sample]

    @classmethod
    def fit_each(cls, samplers: Sequence[Sampler], seed: int) -> list["RelationEnsemble"]:
        chains = samplers[0].options.chains or _CHAINS
        jobs = [
            (sampler, (seed, number, chain))
            for number, sampler in enumerate(samplers)
            for chain in range(chains)
        ]
        drawn = in_parallel("Sampling", _relation_chain, jobs)
        return [
            cls(sampler.domain, [s for chain in drawn[at * chains :][:chains] for s in chain])
            for at, sampler in enumerate(samplers)
        ]

    def factors(self, number: int, worth: Floats) -> tuple[Floats, Floats]:
        """Matrices whose product, sources by targets, is the expected worth of each pair's value.

        Without values, the two are a link and none, so a worth of (1, 0) gives a link's chance.
        """
        ends = list(self._ends(number, worth))
        base = np.mean([base for base, _, _ in ends])
        sources = np.hstack([lifts for _, lifts, _ in ends]) / len(ends)
        targets = np.hstack([chances.toarray() for _, _, chances in ends])
        return np.insert(sources, 0, base, axis=1), np.insert(targets, 0, 1, axis=1).T

    def expected(self, number: int, worth: Floats, pairs: Indices) -> Floats:
        """The same for some pairs only."""
        total = np.zeros(len(pairs))
        for base, lifts, chances in self._ends(number, worth):
            targets = chances[pairs[:, 1]].tocoo()
            lifted = lifts[pairs[targets.row, 0], targets.col] * targets.data
            total += base + np.bincount(targets.row, lifted, len(pairs))
        return total / len(self.samples)

    def _ends(self, number: int, worth: Floats) -> Iterator[tuple[float, Floats, csr_array]]:
        """Per sample: the prior's worth; what each source adds to it towards each cluster of
        targets; and each target's chance of being in that cluster.
        """
        relation = self.domain.relations[number]
        for sample in self.samples:
            base = float(worth @ sample.means[number])
            lifts = np.tensordot(worth, sample.block_rates(self.domain, number), 1) - base
            yield base, sample.chances[relation.source] @ lifts, sample.chances[relation.target]


def _views(domain: Domain, chains: int, seed: Seed) -> list[Domain]:
    """The whole domain twice; then attribute 0 with random halves of the rest, in pairs."""
    rng = np.random.default_rng(np.array(seed).astype(np.uint64))
    target, *others = domain.attributes
    sources = len(others) + len(domain.relations)
    views = [domain] * 2
    while len(views) < chains:
        half = rng.permutation(sources) % 2 == 0
        for seen in (half, ~half) if sources > 1 else (half,):
            attributes = [each for each, kept in zip(others, seen, strict=False) if kept]
            relations = [
                r for r, kept in zip(domain.relations, seen[len(others) :], strict=True) if kept
            ]
            views.append(Domain(domain.sizes, (target, *attributes), tuple(relations)))
    return views[:chains]


def _relation_chain(sampler: Sampler, seed: Seed) -> list[Sample]:
    return sampler.burnt_in(seed, fine=True).draws(_DRAWS)


def _attribute_chain(sampler: Sampler, view: Domain, seed: Seed) -> Member:
    chain = replace(sampler, domain=view).burnt_in(seed, fine=True)
    samples = chain.draws(_DRAWS)
    blind = chain.priors.strength.copy()
    blind[0] = _INDIFFERENT
    chain.set_priors(replace(chain.priors, strength=blind))
    unaided = replace(chain.sample(), strength=samples[-1].strength)
    return Member(samples, _left_out_fit(view.attributes[0], unaided))


def _left_out_fit(target: Attribute, sample: Sample) -> Floats:
    known = np.flatnonzero(target.trials)
    rows = known[:: 1 + len(known) * target.bits.shape[1] // _CHECKED_CELLS]
    truth, base = target.bits[rows].toarray(), target.base_rates
    chances, homes = (
        sample.chances[target.entity_type][rows],
        sample.clusters[target.entity_type][rows],
    )
    held, trials = _pseudo_counts(target, sample)
    rates = held / trials
    without_it = (held[homes] - truth) / (trials[homes] - target.trials[rows, None])
    at_home = sample.chance_at_home(target.entity_type)[rows, None]
    predicted = base + chances @ (rates - base) + at_home * (without_it - rates[homes])
    fit: Floats = (
        np.where(truth, predicted, 1 - predicted).ravel() if target.flags else predicted[truth]
    )
    return fit


def _pseudo_counts(target: Attribute, sample: Sample) -> tuple[Floats, Floats]:
    """Per cluster, how often each column is held, and in how many trials; the prior included."""
    members, strength = sample.members(target.entity_type).T, sample.strength[0]
    held = (members @ target.bits).toarray() + strength * target.base_rates
    return held, (members @ target.trials + strength)[:, None]


def _stack(members: Sequence[Member]) -> Floats:
    """The mixture of the chains that best predicts the known cells, by EM with a mild prior."""
    fits = np.maximum([member.fit for member in members], 1e-12)
    weights = np.full(len(fits), 1 / len(fits))
    for _ in range(100):
        weights = weights * (fits @ (1 / (weights @ fits))) + 1
        weights /= weights.sum()
    return weights
