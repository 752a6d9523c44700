"""Values as a few discrete levels."""

from __future__ import annotations

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster.engine.tree import Indices
from kgcluster.graph.features.cuts import cuts_of
from kgcluster.graph.features.ordering import kind_of

_FEW_NUMBERS = 12
_CUTS = 7


class Levels(NamedTuple):
    """Each level is one value or, if `binned`, the numbers from that value up to the next."""

    values: list[Any]
    numeric: bool = False
    binned: bool = False

    @classmethod
    def of(cls, values: NDArray[np.object_]) -> Levels:
        """Levels of the numbers if most values are such, else of the texts and truth values."""
        listed = values.tolist()
        numbers = np.array([value for value in listed if _is_number(value)], np.float64)
        if 2 * len(numbers) <= len(listed):
            words = {value for value in listed if isinstance(value, str | bool)}
            return cls(sorted(words, key=lambda word: (isinstance(word, str), word)))
        distinct, counts = np.unique(numbers, return_counts=True)
        plain = [int(n) if n.is_integer() else n for n in distinct.tolist()]
        if len(plain) <= _FEW_NUMBERS:
            return cls(plain, numeric=True)
        return cls([plain[0], *cuts_of(plain, counts, _CUTS)], numeric=True, binned=True)

    def codes(self, values: NDArray[np.object_]) -> Indices:
        """The level of each value, or -1."""
        if self.numeric:
            numbers = as_numbers(values)
            codes = (np.searchsorted(self.values, numbers, side="right") - 1).clip(min=0)
            return np.where(np.isnan(numbers), -1, codes)
        code = {word: number for number, word in enumerate(self.values)}
        found = (code.get(v, -1) if isinstance(v, str | bool) else -1 for v in values.tolist())
        return np.fromiter(found, np.int64, len(values))

    @property
    def names(self) -> list[str]:
        if not self.binned:
            return [str(v).lower() if isinstance(v, bool) else str(v) for v in self.values]
        cuts = self.values[1:]
        inner = (f"{low} to under {high}" for low, high in pairwise(cuts))
        return [f"under {cuts[0]}", *inner, f"{cuts[-1]} or more"]


def as_numbers(values: NDArray[np.object_]) -> NDArray[np.float64]:
    """NaN for whatever is not a finite number."""
    return np.array([v if _is_number(v) else np.nan for v in values.tolist()], np.float64)


def _is_number(value: Any) -> bool:
    return kind_of(value) == "number" and abs(value) != np.inf
