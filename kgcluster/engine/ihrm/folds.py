"""Splitting the known answers into folds, and hiding one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kgcluster.engine.ihrm.domain import Domain, Relation
from kgcluster.engine.tree import Indices

_LEAST_NON_LINKS = 50_000
_NON_LINKS_PER_LINK = 5


class PairFold(NamedTuple):
    listed: Indices
    """Positions among the relation's pairs."""
    unlinked: Indices
    """Pairs that have no link."""
    unlinked_weight: float = 1.0
    """How many such pairs each stands for."""


def deal(count: int, folds: int, rng: np.random.Generator) -> Indices:
    """A fold for each of so many things, in equal shares."""
    return rng.permutation(count) % folds


def pair_folds(
    domain: Domain, relation: Relation, folds: int, rng: np.random.Generator
) -> list[PairFold]:
    """A pair and its mirror image share a fold, as one would give the other away."""
    unlinked, weight = _unlinked(domain, relation, rng)
    pairs = np.concatenate([relation.pairs, unlinked])
    if relation.source == relation.target:
        pairs = np.sort(pairs, axis=1)
    _, first, same = np.unique(pairs @ [domain.sizes[relation.target], 1], True, True)
    linked = first < len(relation.pairs)
    fold = np.zeros(len(first), np.int64)
    for kind in (linked, ~linked):
        fold[kind] = deal(int(kind.sum()), folds, rng)
    of_listed, of_unlinked = np.split(fold[same], [len(relation.pairs)])
    return [
        PairFold(np.flatnonzero(of_listed == number), unlinked[of_unlinked == number], weight)
        for number in range(folds)
    ]


def hiding(relation: Relation, fold: PairFold) -> Relation:
    """The relation with nothing known about the fold's pairs."""
    pairs = np.delete(relation.pairs, fold.listed, axis=0)
    if relation.values is not None:
        return replace(relation, pairs=pairs, values=np.delete(relation.values, fold.listed))
    hidden = np.concatenate([relation.hidden, relation.pairs[fold.listed], fold.unlinked])
    return replace(relation, pairs=pairs, hidden=hidden)


def _unlinked(
    domain: Domain, relation: Relation, rng: np.random.Generator
) -> tuple[Indices, float]:
    """The pairs without a link, or a uniform sample if they are many; and the weight of each."""
    if relation.values is not None:
        return np.zeros((0, 2), np.int64), 1.0
    height, width = domain.sizes[relation.source], domain.sizes[relation.target]
    wanted = max(_LEAST_NON_LINKS, _NON_LINKS_PER_LINK * len(relation.pairs))
    keys = np.sort(rng.choice(height * width, min(wanted, height * width), replace=False))
    pairs = np.column_stack(np.divmod(np.setdiff1d(keys, relation.pairs @ [width, 1]), width))
    if relation.source == relation.target:
        pairs = pairs[
            pairs[:, 0] < pairs[:, 1] if relation.symmetric else pairs[:, 0] != pairs[:, 1]
        ]
    return pairs, (domain.cells(relation) - len(relation.pairs)) / max(len(pairs), 1)
