"""The literals that one label may use, as bitsets over its examples."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcluster.engine.tree import Floats, Indices

Words: TypeAlias = NDArray[np.uint64]

_SAMPLE = 1024
"""Rows per side. A small side faces more of the other, so that its precision stays known to 1%."""
_FEWEST_FEATURES = 100
_ONE_MEMBER = 0.5
_DEAREST_UNIT = 0.06


class Literal(NamedTuple):
    feature: int
    negated: bool = False


class Prices(NamedTuple):
    """Per feature, the F1 that it must earn, plain or negated, in units. Infinity rules it out."""

    plain: Floats
    negated: Floats
    least_unit: float

    def unit(self, size: int, others: int) -> float:
        """In a small cluster, one more member is worth much F1 and is easily had by luck. In one
        of nearly everything, saying nothing scores so well that little is left to earn."""
        room = min(1.0, 3 * others / (2 * size + others))
        return max(self.least_unit * room, min(_ONE_MEMBER / size, _DEAREST_UNIT))


@dataclass(frozen=True)
class Pool:
    """The words of a bitset hold the positive examples first, then the negative ones."""

    features: Indices
    negated: NDArray[np.bool_]
    prices: Floats
    bits: Words
    """One column per literal, all different."""
    everything: Words
    first_negative: int
    """The word at which the negative examples start."""
    stands_for: tuple[float, float]
    """How many positive, and negative, rows one bit stands for."""
    positives: int
    least_support: float
    """A clause for fewer positives than this would memorise them."""

    @classmethod
    def of(
        cls,
        matrix: csr_array,
        prices: Prices,
        positives: Indices,
        negatives: Indices,
        seed: int,
        words: int,
    ) -> Pool:
        random = np.random.default_rng(seed)
        size, others = len(positives), len(negatives)
        inside = matrix[_sampled(positives, max(_SAMPLE, 100 * size // others), random)]
        outside = matrix[_sampled(negatives, max(_SAMPLE, 100 * others // size), random)]
        stands_for = size / inside.shape[0], others / outside.shape[0]
        inner, outer = _packed_rows(inside.shape[0]), _packed_rows(outside.shape[0])
        everything = np.concatenate([inner, outer])
        least = min(3, (size + 1) // 2)

        most = max(_FEWEST_FEATURES, words // (2 * len(everything)))
        features = _promising(inside, outside, stands_for, prices, most)
        held = np.hstack([_packed(inside, features), _packed(outside, features)])
        bits = np.vstack([held, ~held & everything])
        price = prices.unit(size, others) * np.concatenate(
            [prices.plain[features], prices.negated[features]]
        )
        kept = _cheapest_distinct(bits, price)
        return cls(
            np.tile(features, 2)[kept],
            kept >= len(features),
            price[kept],
            np.ascontiguousarray(bits[kept].T),
            everything,
            len(inner),
            stands_for,
            size,
            least,
        )

    def literal(self, at: int) -> Literal:
        return Literal(int(self.features[at]), bool(self.negated[at]))

    def tally(self, covers: Words) -> tuple[Any, Any]:
        """How many positive and negative rows each bitset, along the first axis, covers."""
        counts = np.bitwise_count(covers)
        hits = np.add.reduce(counts[: self.first_negative], dtype=np.uint32)
        strays = np.add.reduce(counts[self.first_negative :], dtype=np.uint32)
        return hits * self.stands_for[0], strays * self.stands_for[1]

    def f_measure(self, hits: Any, strays: Any, beta: float = 1.0) -> Any:
        return (1 + beta**2) * hits / (beta**2 * self.positives + hits + strays)


def _sampled(rows: Indices, most: int, random: np.random.Generator) -> Indices:
    return rows if len(rows) <= most else np.sort(random.choice(rows, most, replace=False))


def _promising(
    inside: csr_array,
    outside: csr_array,
    stands_for: tuple[float, float],
    prices: Prices,
    most: int,
) -> Indices:
    """The features that enough rows have, by how strongly they go with either side."""
    size, others = inside.shape[0] * stands_for[0], outside.shape[0] * stands_for[1]
    hits = np.bincount(inside.indices, minlength=inside.shape[1]) * stands_for[0]
    held = hits + np.bincount(outside.indices, minlength=inside.shape[1]) * stands_for[1]
    smaller = min(size, others)
    common = np.flatnonzero(held >= max(min(3, (round(smaller) + 1) // 2), smaller / 10))
    hits, held, total = hits[common], held[common], size + others
    price = prices.least_unit * np.minimum(prices.plain[common], prices.negated[common])
    spread = np.sqrt(size * others * held * np.maximum(total - held, 1e-9))
    correlation = np.abs(hits * total - held * size) / spread
    ranked = np.argsort(price - correlation, kind="stable")[:most]
    return np.sort(common[ranked])


def _packed_rows(count: int) -> Words:
    return np.packbits(np.arange(-(-count // 64) * 64) < count).view(np.uint64)


def _packed(rows: csr_array, features: Indices) -> Words:
    position = np.full(rows.shape[1], len(features))  # the others land in a row that is dropped
    position[features] = np.arange(len(features))
    width = -(-rows.shape[0] // 64) * 64
    dense = np.zeros((len(features) + 1, width), dtype=np.bool_)
    holders = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    dense.ravel()[(position * width).take(rows.indices) + holders] = True
    return np.packbits(dense[:-1], axis=1).view(np.uint64)


def _cheapest_distinct(bits: Words, prices: Floats) -> Indices:
    """The rows in order of price, without repeats and without those that are ruled out."""
    order = np.argsort(prices, kind="stable")[: np.isfinite(prices).sum()]
    _, first = np.unique(bits[order].view(f"V{8 * bits.shape[1]}"), return_index=True)
    return order[np.sort(first)]
