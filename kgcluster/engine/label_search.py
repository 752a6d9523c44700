"""The search for a label: a few short clauses over the columns of a boolean matrix.

    maximise  F1(clause 1 or clause 2 or ...) - the prices of the distinct literals

Each clause is grown by beam search on bitsets. Clauses are added greedily, and then each is grown
again given the others.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from kgcluster.engine.label_pool import Literal, Pool, Prices, Words
from kgcluster.engine.tree import Indices

Clauses: TypeAlias = list[tuple[Literal, ...]]
"""A disjunction of conjunctions. No clause at all says nothing, and so covers every row."""
_Draft: TypeAlias = list[tuple[int, ...]]
"""The same, with literals as positions in a pool."""

_MAX_CLAUSES = 3
_PRECISION_FIRST = 0.3
"""The beta of an F-measure whose best clause leaves room for others."""
_REPEATED = 0.1
"""The share of its price that a literal costs in a second clause, as it is written only once."""
_HOPELESS = 0.5
"""Below this F1, a second start is not worth its time."""
_MOST_SHUFFLES = 9
_TOO_MANY_TO_FIT_BY_CHANCE = 150


class Found(NamedTuple):
    clauses: Clauses
    f1: float
    """On the rows that the search looked at, which are a sample if there are many."""


@dataclass(frozen=True)
class LabelSearch:
    matrix: csr_array
    prices: Prices
    seed: int = 0
    max_literals: int = 3
    max_in_all: int = 9
    beam: int = 5
    pool_words: int = 20_000
    """The size of the candidates' bitsets together, which bounds the cost of one step."""

    def find(self, positives: Indices, negatives: Indices) -> Found:
        """The best label for the positive rows, against the negative ones."""
        if not len(positives) or not len(negatives):
            return Found([], float(len(positives) > 0))
        pool = Pool.of(self.matrix, self.prices, positives, negatives, self.seed, self.pool_words)
        best: _Draft = []
        for beta in (1.0, _PRECISION_FIRST) if len(pool.features) else ():
            draft = self._polished(pool, self._covering(pool, beta))
            best = max(best, draft, key=lambda clauses: _value(pool, clauses))
            nearly_perfect = _value(pool, best) >= 1 - 2.5 * pool.prices.min()
            if nearly_perfect or self.max_in_all == 1 or _f1(pool, best) < _HOPELESS:
                break
        clauses = [tuple(map(pool.literal, clause)) for clause in best]
        return Found(clauses, _f1(pool, best))

    def chance(self, population: Indices, size: int, literals: int, f1: float) -> float:
        """The best F1 of labels of so many literals for `size` rows drawn at random.

        Draws go on for as long as it is in doubt whether the given F1 beats them.
        """
        best, smaller = 2 * size / (size + len(population)), min(size, len(population) - size)
        if not literals or smaller >= _TOO_MANY_TO_FIT_BY_CHANCE:
            return best
        # The label chose its own length, so its rivals get one literal to spare.
        alike = replace(self, max_in_all=literals + (literals > 1))
        random = np.random.default_rng(self.seed)
        for _ in range(_MOST_SHUFFLES):
            rows = random.permutation(population)
            best = max(best, alike.find(rows[:size], rows[size:]).f1)
            if not 0 < f1 - best < 1.5 / np.sqrt(smaller):
                break
        return best

    def _covering(self, pool: Pool, beta: float) -> _Draft:
        best: _Draft = []
        draft: _Draft = []
        while len(draft) < _MAX_CLAUSES and (clause := self._grown(pool, draft, beta)):
            draft = [*draft, clause]
            if not best or _value(pool, draft) > _value(pool, best):
                best = draft
            else:
                break
        return best

    def _polished(self, pool: Pool, draft: _Draft) -> _Draft:
        for _ in range(len(draft) - 1):
            others = draft[1:]
            drafts = [[*others, draft[0]], others, [*others, self._grown(pool, others, 1.0)]]
            draft = max((d for d in drafts if d and all(d)), key=lambda d: _value(pool, d))
        return draft

    def _grown(self, pool: Pool, others: _Draft, beta: float) -> tuple[int, ...]:
        """The best clause to stand beside the others; empty if none covers enough new rows."""
        covered = _cover(pool, others)
        hits_before, strays_before = pool.tally(covered)
        prices = pool.prices.copy()
        prices[[at for clause in others for at in clause]] *= _REPEATED
        best: tuple[int, ...] = ()
        # Beside others, a clause has to pay its way.
        best_value = pool.f_measure(hits_before, strays_before, beta) if others else -np.inf
        clauses: _Draft = [()]
        covers, spent = (pool.everything & ~covered)[:, None], np.zeros(1)
        room = self.max_in_all - len({at for clause in others for at in clause})
        for length in range(1, (longest := min(self.max_literals, room)) + 1):
            hits, strays = pool.tally(covers[:, :, None] & pool.bits[:, None])
            cost = spent[:, None] + prices
            value = pool.f_measure(hits_before + hits, strays_before + strays, beta) - cost
            value[
                (hits < pool.least_support) | (strays >= pool.tally(covers)[1][:, None])
            ] = -np.inf
            clause, literal = divmod(int(value.argmax()), len(prices))
            if value[clause, literal] > best_value:
                best, best_value = (*clauses[clause], literal), value[clause, literal]
            if length == longest:
                break
            # A longer clause can at best shed all its strays, for one more literal.
            hope = pool.f_measure(hits_before + hits, strays_before, beta) - cost - prices.min()
            value[(hope <= best_value) | (strays == 0)] = -np.inf
            kept = _best_distinct(value, hits, strays, self.beam)
            if not kept:
                break
            rows, literals = np.divmod(kept, len(prices))
            clauses = [(*clauses[row], int(at)) for row, at in zip(rows, literals, strict=True)]
            covers, spent = covers[:, rows] & pool.bits[:, literals], cost[rows, literals]
        return best


def covered_by(clauses: Clauses, matrix: csc_array) -> NDArray[np.bool_]:
    """Per row, whether the label is true of it."""

    def holds(literal: Literal) -> NDArray[np.bool_]:
        start, end = matrix.indptr[literal.feature : literal.feature + 2]
        truth = np.full(matrix.shape[0], literal.negated)
        truth[matrix.indices[start:end]] = not literal.negated
        return truth

    covered = np.full(matrix.shape[0], not clauses)
    for clause in clauses:
        covered |= reduce(np.logical_and, map(holds, clause))
    return covered


def leaking_feature(matrix: csr_array, target: NDArray[np.bool_]) -> int | None:
    """A column that equals the target or its opposite, unless that could well be luck."""
    size, others = int(target.sum()), int((~target).sum())
    inside = np.bincount(matrix[np.flatnonzero(target)].indices, minlength=matrix.shape[1])
    outside = np.bincount(matrix.indices, minlength=matrix.shape[1]) - inside
    same, opposite = (inside == size) & (outside == 0), (inside == 0) & (outside == others)
    found = [*np.flatnonzero(same), *np.flatnonzero(opposite)]
    return int(found[0]) if found and min(size, others) >= 3 else None


def _best_distinct(
    value: NDArray[np.float64], hits: NDArray[np.float64], strays: NDArray[np.float64], most: int
) -> list[int]:
    """The flat positions of the highest values. The same literals in another order count once."""
    flat = value.ravel()
    bar = np.partition(flat, -8 * most)[-8 * most] if len(flat) > 8 * most else -np.inf
    open_ = np.flatnonzero((flat >= bar) & (flat > -np.inf))
    leading = open_[np.argsort(-flat[open_], kind="stable")[: 8 * most]]
    first: dict[tuple[float, float], int] = {}
    for at in leading.tolist():
        first.setdefault((hits.flat[at], strays.flat[at]), at)
    return list(first.values())[:most]


def _cover(pool: Pool, draft: _Draft) -> Words:
    covered = np.zeros_like(pool.everything)
    for clause in draft:
        covered |= np.bitwise_and.reduce(pool.bits[:, list(clause)], axis=1)
    return covered


def _f1(pool: Pool, draft: _Draft) -> float:
    return float(pool.f_measure(*pool.tally(_cover(pool, draft) if draft else pool.everything)))


def _value(pool: Pool, draft: _Draft) -> float:
    written = [at for clause in draft for at in clause]
    once, in_all = pool.prices[sorted(set(written))].sum(), pool.prices[written].sum()
    return _f1(pool, draft) - float(once + _REPEATED * (in_all - once))
