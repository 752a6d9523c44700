"""The values in one position of a predicate, told apart and compared as Cypher does."""

from __future__ import annotations

import datetime
import math
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster.graph.features.features import Indices
from kgcluster.logic.concepts import Range


def kind_of(value: Any) -> str | None:
    """Values compare only within one kind. None for what no feature can mention."""
    match value:
        case bool() | str():
            return "text" if isinstance(value, str) else "truth"
        case int() | float():
            return None if math.isnan(value) else "number"
        case datetime.datetime() | datetime.time():
            return f"{type(value).__name__} {'local' if value.tzinfo is None else 'zoned'}"
    return "date" if isinstance(value, datetime.date) else None


class Scale(NamedTuple):
    """The distinct values of one kind in ascending order, and their codes."""

    values: list[Any]
    codes: Indices

    def within(self, bounds: Range) -> Indices:
        start = 0 if bounds.low is None else bisect_left(self.values, bounds.low)
        end = None if bounds.high is None else bisect_left(self.values, bounds.high)
        return self.codes[start:end]


class Values:
    """`codes` gives, per fact, the position of its value in `distinct`."""

    def __init__(self, values: NDArray[np.object_]) -> None:
        listed = values.tolist()
        self._types = set(map(type, listed))
        self._scales: dict[str, Scale] = {}
        self.distinct: list[Any]
        if self._types in ({int}, {float}):
            numbers, self.codes = np.unique(listed, return_inverse=True)
            self.distinct = numbers.tolist()
            codes = np.flatnonzero(numbers == numbers)  # all but NaN, which comes last
            self._scales["number"] = Scale(self.distinct[: len(codes)], codes)
            return
        confusable = bool in self._types and len(self._types) > 1  # as True == 1 in Python
        keys = [(value, type(value) is bool) for value in listed] if confusable else listed
        code = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        self.codes = np.fromiter(map(code.__getitem__, keys), np.int64, len(keys))
        self.distinct = [key[0] for key in code] if confusable else list(code)

    def __len__(self) -> int:
        return len(self.distinct)

    @cached_property
    def by_kind(self) -> dict[str, Indices]:
        if "number" in self._scales:
            return {kind: scale.codes for kind, scale in self._scales.items() if scale.values}
        if self._types == {str}:
            return {"text": np.arange(len(self))}
        found = defaultdict(list)
        for code, value in enumerate(self.distinct):
            if kind := kind_of(value):
                found[kind].append(code)
        return {kind: np.array(found[kind]) for kind in sorted(found)}

    def scale(self, kind: str) -> Scale:
        if kind not in self.by_kind:
            return Scale([], np.zeros(0, int))
        if kind not in self._scales:
            codes = sorted(self.by_kind[kind].tolist(), key=self.distinct.__getitem__)
            self._scales[kind] = Scale([self.distinct[code] for code in codes], np.array(codes))
        return self._scales[kind]

    def within(self, bounds: Range) -> Indices:
        bound = bounds.high if bounds.low is None else bounds.low
        return self.scale(kind_of(bound) or "").within(bounds)

    def code_of(self, value: Any) -> int:
        """-1 if no fact has the value."""
        values, codes = self.scale(kind_of(value) or "")
        at = bisect_left(values, value)
        return int(codes[at]) if values[at : at + 1] == [value] else -1
