"""The Herbrand distance: how often features tell two entities apart, over all models of a program.

d_p(a, b) = (1/m) · (Σ_i P(F_i(a) ≠ F_i(b)))^(1/p), where every Herbrand model is equally likely.

The models are the supersets of the least model that are closed under the rules, so only the atoms
outside the least model vary. Sets of models are held as Python integers, one bit for each model.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from kgcluster.engine.distances import check_order
from kgcluster.engine.tree import Floats, Indices
from kgcluster.errors import LimitError

Truth = NDArray[np.uint8]
"""Atoms by models."""

CERTAIN = -1
"""In place of an atom's number: it is in the least model, and so in every model."""
MOST_ENUMERATED_ATOMS = 20
CHAINS = 4096
SWEEPS = 60
MOST_MEMORY = 0.025
"""The covariance of an atom with itself, half the sweeps earlier, that counts as none."""


class GroundRule(NamedTuple):
    """Over the atoms outside the least model, by number."""

    head: int
    body: tuple[int, ...]


class Distances(NamedTuple):
    table: Floats
    exact: bool
    settled: bool
    """Whether the sampler had forgotten where it was halfway."""


def herbrand_distances(
    features: Indices, rules: Sequence[GroundRule], p: float = 1, seed: int = 0
) -> Distances:
    """Entry [a, i] of `features` is the number of the atom F_i(a), or CERTAIN."""
    check_order(p)
    rng = np.random.default_rng(seed)
    features, rules, atoms = _equivalents_merged(features, rules)
    links = ((rule.head, atom) for rule in rules for atom in rule.body)
    part_of = np.append(_components(links, atoms, "weak"), CERTAIN)
    rules_in = defaultdict(list)
    for rule in rules:
        rules_in[part_of[rule.head]].append(rule)

    # Atoms in different parts are independent. Those within a part get a correction for that.
    chance = np.where(features == CERTAIN, 1.0, 0.5)
    covariance = np.zeros((len(features), len(features)))
    cells_in = defaultdict(list)
    for cell, atom in np.ndenumerate(features):
        cells_in[part_of[atom]].append(cell)
    exact = settled = True
    for part, cells in cells_in.items():
        if part == CERTAIN or (len(cells) == 1 and not rules_in[part]):
            continue
        entities, columns = np.array(cells).T
        wanted, own = features[entities, columns].tolist(), rules_in[part]
        varying = sorted({*wanted, *(atom for head, body in own for atom in (head, *body))})
        if len(varying) <= MOST_ENUMERATED_ATOMS:
            truth = _enumerated(own, varying, wanted)
        else:
            halfway, truth = _sampled(own, varying, wanted, rng)
            memory = (halfway & truth).mean(axis=1) - halfway.mean(axis=1) * truth.mean(axis=1)
            exact, settled = False, settled and bool(memory.max() < MOST_MEMORY)
        chance[entities, columns] = truth.mean(axis=1)
        for column in np.unique(columns):
            rows, holds = entities[columns == column], truth[columns == column].astype(np.float32)
            both = (holds @ holds.T).astype(np.float64) / truth.shape[1]
            covariance[np.ix_(rows, rows)] += both - np.outer(*[chance[rows, column]] * 2)

    # P(A ≠ B) = P(A) + P(B) − 2·P(A and B)
    expected = chance.sum(axis=1)
    differing = expected[:, None] + expected - 2 * (chance @ chance.T + covariance)
    np.fill_diagonal(differing, 0)
    table = np.maximum(differing.round(10), 0) ** (1 / p) / max(features.shape[1], 1)
    return Distances(table, exact, settled)


def _components(links: Iterable[tuple[int, int]], atoms: int, connection: str) -> Indices:
    ends = np.array(list(links), dtype=np.int64).reshape(-1, 2).T
    graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(atoms, atoms))
    component: Indices = connected_components(graph, connection=connection)[1]
    return component


def _equivalents_merged(
    features: Indices, rules: Sequence[GroundRule]
) -> tuple[Indices, list[GroundRule], int]:
    """Atoms that imply each other become one, as no flip of a single atom could change them."""
    atoms = 1 + max([0, features.max(initial=0), *(max(head, *body) for head, body in rules)])
    implications = ((head, body[0]) for head, body in rules if len(body) == 1)
    merged = [*_components(implications, atoms, "strong").tolist(), CERTAIN]
    renamed = {
        GroundRule(merged[head], tuple(sorted({merged[atom] for atom in body})))
        for head, body in rules
    }
    kept = sorted(rule for rule in renamed if rule.head not in rule.body)
    return np.array(merged)[features], kept, atoms


def _enumerated(rules: list[GroundRule], atoms: list[int], wanted: list[int]) -> Truth:
    truth: dict[int, int] = {}
    worlds = 1
    for atom in atoms:  # each atom doubles the truth table
        truth = {known: bits | bits << worlds for known, bits in truth.items()}
        truth[atom] = ((1 << worlds) - 1) << worlds
        worlds *= 2
    broken = 0
    for head, body in rules:
        broken |= reduce(and_, (truth[atom] for atom in body), ~truth[head])
    is_model = _unpacked(broken, worlds) == 0
    return np.array([_unpacked(truth[atom], worlds)[is_model] for atom in wanted])


def _sampled(
    rules: list[GroundRule], atoms: list[int], wanted: list[int], rng: np.random.Generator
) -> Iterator[Truth]:
    """Gibbs sampling: toss a coin for each atom in turn, unless only one side keeps a model.

    Half of the chains start at the least model, half at the greatest. Yields midway and last.
    """
    deriving, reading = defaultdict(list), defaultdict(list)
    for rule in rules:
        deriving[rule.head].append(rule.body)
        for atom in rule.body:
            reading[atom].append(rule)
    order = _removal_order(atoms, deriving, reading)

    truth = dict.fromkeys(atoms, ((1 << CHAINS // 2) - 1) << CHAINS // 2)
    width = CHAINS // 8
    for sweep in range(1, SWEEPS + 1):
        order.reverse()
        coins = rng.bytes(width * len(order))
        for turn, atom in enumerate(order):
            value = int.from_bytes(coins[turn * width : (turn + 1) * width])
            for head, body in reading[atom]:
                breaks = value & ~truth[head]
                for other in body:
                    if other != atom:
                        breaks &= truth[other]
                value ^= breaks
            for body in deriving[atom]:
                value |= reduce(and_, [truth[other] for other in body])
            truth[atom] = value
        if sweep in (SWEEPS // 2, SWEEPS):
            yield np.array([_unpacked(truth[atom], CHAINS) for atom in wanted])


def _removal_order(
    atoms: list[int],
    deriving: dict[int, list[tuple[int, ...]]],
    reading: dict[int, list[GroundRule]],
) -> list[int]:
    """An order in which any model can lose its atoms one by one, so that flips reach them all."""
    supports = {atom: len(deriving[atom]) for atom in atoms}
    order = [atom for atom in atoms if not supports[atom]]
    spent = set()
    for atom in order:
        for rule in reading[atom]:
            if rule not in spent:
                spent.add(rule)
                supports[rule.head] -= 1
                if not supports[rule.head]:
                    order.append(rule.head)
    if len(order) < len(atoms):
        raise LimitError(
            f"The Herbrand distance would have to sample the models of {len(atoms):,} atoms that "
            "derive one another in a circle, as under a transitive rule, and that cannot be done "
            "fairly. Use the plain distance, or a committee that those rules do not touch."
        )
    return order


def _unpacked(bits: int, count: int) -> NDArray[np.uint8]:
    packed = np.frombuffer(bits.to_bytes((count + 7) // 8, "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little")
