"""The sampler against the exact posterior of models small enough to enumerate."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass

import numba
import numpy as np
import pytest
from scipy import sparse

from kgcluster.engine.ihrm import moves
from kgcluster.engine.ihrm.chain import Chain
from kgcluster.engine.ihrm.domain import Attribute, Domain, Relation
from kgcluster.engine.ihrm.gates import gated
from kgcluster.engine.ihrm.layout import lay_out
from kgcluster.engine.ihrm.options import IHRMOptions

DRAWS = 200_000


@dataclass
class Case:
    domain: Domain
    states: tuple[int, ...] | None = None
    ontology: str = "enhanced"

    @property
    def options(self):
        return IHRMOptions(alpha=1.3, strength=1.5, link_strength=1.2, ontology=self.ontology)

    def chain(self, clusters):
        layout = lay_out(self.domain, self.options)
        chain = Chain(self.domain, layout, self.options, clusters, np.random.default_rng(1))
        if self.states:
            chain.limit_states(self.states)
        return chain


def bits(*rows):
    return sparse.csr_array(np.array([[char == "1" for char in row] for row in rows]))


def pairs(text):
    return np.array([[int(char) for char in pair] for pair in text.split()])


# Concept 2 has the parents 0 and 1, and concept 3 has the parent 2.
ABOVE = bits("0000", "0000", "1100", "1110")
CONCEPTS = Attribute(0, bits("1111", "1110", "1100", "1000", "0100", "0000"), above=ABOVE)
FLAGS = Attribute(0, bits("110", "100", "110", "000", "011", "001")).hiding(np.array([3]))
RARE = Attribute(
    0, sparse.csr_array(np.tile(bits("10", "10", "01", "01", "00", "00").toarray(), 2))
)
CHOICE = Attribute(0, bits("100", "100", "010", "000", "001", "001"), flags=False)
DRAWN = Attribute(0, bits("1100", "1110", "0100", "0000", "0011", "0001"), flags=False)
RATED = np.array([0, 0, 1, 2, 2, 1, 0])

CASES = {
    "flags, some unknown, some pooled": Case(Domain((6,), (FLAGS, RARE))),
    "categories and draws": Case(Domain((6,), (CHOICE, DRAWN))),
    "most specific concepts": Case(Domain((6,), (CONCEPTS,)), ontology="specific"),
    "conditioned concepts": Case(Domain((6,), (CONCEPTS,)), ontology="conditioned"),
    "directed links": Case(
        Domain((6,), (), (Relation(0, 0, pairs("01 10 12 34 45 53 03"), hidden=pairs("02 21 54")),))
    ),
    "symmetric links": Case(
        Domain((6,), (), (Relation(0, 0, pairs("01 02 12 34 45"), True, hidden=pairs("35 14")),))
    ),
    "directed and symmetric values": Case(
        Domain(
            (6,),
            (),
            (
                Relation(0, 0, pairs("01 10 12 34 43 53 03"), False, RATED, 3),
                Relation(0, 0, pairs("01 02 12 34 45 35 05"), True, RATED, 3),
            ),
        )
    ),
    "two types": Case(
        Domain(
            (4, 4),
            (Attribute(1, bits("10", "10", "01", "00")),),
            (
                Relation(0, 1, pairs("00 01 10 11 22 33"), hidden=pairs("23")),
                Relation(1, 0, pairs("00 01 12 13 20 32 33"), False, RATED, 3),
            ),
        )
    ),
    "HRM": Case(Domain((6,), (FLAGS,), (Relation(0, 0, pairs("01 12 34 45")),)), states=(4,)),
}


def partitions(size):
    """Each partition once, with clusters numbered in order of appearance."""
    found = [()]
    for _ in range(size):
        found = [(*head, k) for head in found for k in range(max(head, default=-1) + 2)]
    return found


def log_dirichlet(counts, prior):
    terms = sum(math.lgamma(c + a) - math.lgamma(a) for c, a in zip(counts, prior, strict=True))
    return terms + math.lgamma(sum(prior)) - math.lgamma(sum(prior) + sum(counts))


def log_prior(clusters, alpha, states):
    sizes = list(Counter(clusters).values())
    if states is None:
        ways = sum(math.log(alpha) + math.lgamma(size) for size in sizes)
        return ways + math.lgamma(alpha) - math.lgamma(alpha + len(clusters))
    if len(sizes) > states:
        return -math.inf
    labellings = math.log(math.perm(states, len(sizes)))
    return labellings + log_dirichlet(
        sizes + [0] * (states - len(sizes)), [alpha / states] * states
    )


def log_attribute(case, attribute, clusters):
    dense, strength = attribute.bits.toarray(), case.options.strength
    rate = gated(attribute, case.options).rate
    above = (
        np.zeros((len(rate),) * 2, bool) if attribute.above is None else attribute.above.toarray()
    )
    if case.ontology == "specific":
        dense = np.array(
            [[row[f] and not above[row, f].any() for f in range(len(row))] for row in dense]
        )
    total = 0.0
    for k in set(clusters):
        rows = dense[
            [
                i
                for i, c in enumerate(clusters)
                if c == k and (attribute.known is None or attribute.known[i])
            ]
        ]
        if not attribute.flags:
            total += log_dirichlet(rows.sum(axis=0), strength * rate)
            continue
        for f, p in enumerate(rate):
            column = [
                row[f] for row in rows if case.ontology != "conditioned" or row[above[f]].all()
            ]
            total += log_dirichlet(
                [sum(column), len(column) - sum(column)], [strength * p, strength * (1 - p)]
            )
    return total


def log_relation(case, relation, clusters):
    sources, targets = clusters[relation.source], clusters[relation.target]
    listed = list(map(tuple, relation.pairs.tolist()))
    if relation.values is not None:
        cells = dict(zip(listed, relation.values, strict=True))
    else:
        cells = {
            (i, j): int((i, j) not in listed)
            for i in range(len(sources))
            for j in range(len(targets))
            if (i != j or relation.source != relation.target)
            and (i < j or not relation.symmetric)
            and [i, j] not in relation.hidden.tolist()
        }
    mean = np.bincount(list(cells.values()), minlength=relation.levels) + 0.5
    blocks = {}
    for (i, j), value in cells.items():
        block = (sources[i], targets[j])
        blocks.setdefault(
            tuple(sorted(block)) if relation.symmetric else block, [0] * relation.levels
        )[value] += 1
    prior = case.options.link_strength * mean / mean.sum()
    return sum(log_dirichlet(counts, prior) for counts in blocks.values())


def log_joints(case):
    """log p(clusters, data) of every partition, straight from the definition."""
    domain, found = case.domain, {}
    for clusters in itertools.product(*map(partitions, domain.sizes)):
        states = case.states or [None] * len(clusters)
        found[sum(clusters, ())] = (
            sum(log_prior(z, case.options.alpha, k) for z, k in zip(clusters, states, strict=True))
            + sum(log_attribute(case, a, clusters[a.entity_type]) for a in domain.attributes)
            + sum(log_relation(case, r, clusters) for r in domain.relations)
        )
    return found


@numba.njit
def trace(step, thinning, layout, priors, state, rng, out):
    order = np.arange(out.shape[1])
    scratch = np.zeros((len(order), 1), np.int16), np.zeros((len(order), 1))
    members, homes, blocks = order.copy(), order.copy(), np.zeros(len(priors.strength))
    for draw in range(len(out)):
        if step == 0:
            moves.sweep(layout, priors, state, order, np.int64(moves.DRAW), rng, *scratch)
        else:
            for own in range(len(state.span)):
                moves.split_merge(layout, priors, state, own, thinning, rng, members, homes, blocks)
        for entity in order:
            out[draw, entity] = state.cluster[entity]


def renumbered(clusters, starts):
    parts = (clusters[a:b] for a, b in itertools.pairwise(starts))
    return tuple(list(dict.fromkeys(part)).index(k) for part in parts for k in part)


@pytest.mark.parametrize("name", CASES)
def test_log_joint_matches_the_definition(name):
    case = CASES[name]
    for clusters, expected in list(log_joints(case).items())[::5]:
        if expected > -math.inf:
            assert case.chain(np.array(clusters)).log_joint() == pytest.approx(expected)


@pytest.mark.parametrize("step", [0, 1], ids=["gibbs", "split-merge"])
@pytest.mark.parametrize("name", CASES)
def test_draws_follow_the_exact_posterior(name, step):
    case = CASES[name]
    exact = log_joints(case)
    total = np.logaddexp.reduce(list(exact.values()))
    chain = case.chain(np.zeros(sum(case.domain.sizes), np.int64))
    drawn = np.zeros((DRAWS, sum(case.domain.sizes)), np.int64)

    trace(step, 6, chain.layout, chain.priors, chain.state, chain.rng, drawn)

    _, first, counts = np.unique(drawn @ 8 ** np.arange(drawn.shape[1]), True, False, True)
    seen = Counter()
    for row, count in zip(drawn[first].tolist(), counts, strict=True):
        seen[renumbered(row, case.domain.starts)] += count
    distance = sum(abs(seen[z] / DRAWS - math.exp(p - total)) for z, p in exact.items()) / 2
    print(f"total variation {distance:.4f} over {len(exact)} partitions")
    assert distance < 0.015
