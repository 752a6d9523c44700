"""What the two kinds of target have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.tree import Floats, Indices
from kgcluster.errors import LimitError
from kgcluster.graph.features.table import FeatureTable
from kgcluster.results.predictions import Prediction

if TYPE_CHECKING:
    from kgcluster.engine.ihrm.metrics import Outcome

MAX_CANDIDATES = 2_000_000_000
_CHUNK_CELLS = 4_000_000


@dataclass(frozen=True)
class Method:
    name: str
    options: IHRMOptions
    k: int | Sequence[int] | None
    seed: int

    @property
    def rng(self) -> np.random.Generator:
        """For the folds, which are then the same under every method."""
        return np.random.default_rng(self.seed % 2**64)


class Proposal(NamedTuple):
    """A prediction, and its nodes for writing it back. `other` is -1 if it has no other end."""

    prediction: Prediction
    node: int
    other: int = -1


class Trial(NamedTuple):
    """A cross-validation."""

    outcomes: Sequence[Outcome]
    baseline: Sequence[Outcome]
    errors_of_means: dict[str, list[Floats]]
    held_out: Sequence[Indices] = ()


class Task(Protocol):
    """A target, and a domain in which nothing else depends on it."""

    @property
    def table(self) -> FeatureTable:
        """The entities about which predictions are made."""

    @property
    def value_names(self) -> Sequence[str]: ...

    @property
    def notes(self) -> Sequence[str]: ...

    def predict(self, method: Method, rows: Indices, top: int) -> Iterator[Proposal]:
        """For each row, the best few facts that it lacks."""

    def cross_validate(self, method: Method, folds: int) -> Trial: ...


def best_of_rows(
    rows: Indices, width: int, scores_of: Callable[[Indices], Floats], top: int
) -> tuple[Indices, Indices, Floats]:
    """The row, column and score of each row's highest cells. A score of -inf is no candidate."""
    if len(rows) * width > MAX_CANDIDATES:
        raise LimitError(
            f"There are {len(rows) * width:,} candidates to rank, and the limit is "
            f"{MAX_CANDIDATES:,}. Ask about one entity with --entity, or narrow them with --where."
        )
    found = [(rows[:0], rows[:0], np.zeros(0))]
    step, top = max(1, _CHUNK_CELLS // width), min(top, width)
    for chunk in (rows[start : start + step] for start in range(0, len(rows), step)):
        scores = scores_of(chunk).round(9)  # so that ties do not turn on rounding errors
        least = np.partition(scores, -top, axis=1)[:, -top, None]
        tied = scores == least
        room = top - (scores > least).sum(axis=1, keepdims=True)
        best = (scores > least) | (tied & (tied.cumsum(axis=1) <= room))
        at, columns = np.nonzero(best & (scores > -np.inf))
        found.append((chunk[at], columns, scores[at, columns]))
    at, columns, best_scores = map(np.concatenate, zip(*found, strict=True))
    return at, columns, best_scores


def level_means(codes: Indices, numbers: Floats, levels: ArrayLike) -> Floats:
    """Per level, the mean of its numbers; the level's own value if it has none."""
    counts = np.bincount(codes, minlength=np.size(levels))
    return np.where(
        counts > 0, np.bincount(codes, numbers, np.size(levels)) / counts.clip(min=1), levels
    )
