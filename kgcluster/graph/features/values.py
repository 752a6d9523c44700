"""Features of the values in one position of a predicate: categories and thresholds."""

import datetime
import math
import re
from bisect import bisect_left
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster.graph.features.columns import Columns
from kgcluster.graph.features.cuts import cuts_of
from kgcluster.graph.features.features import Feature, Features, Indices
from kgcluster.logic.concepts import Equals, Range
from kgcluster.logic.words import words_of

_CODE = re.compile(r"(.* )?(id|code|key|type|category|class|cluster|community|zip|postcode|via)")
_NAME = re.compile(
    r"(.* )?(name|label|title|comment|description|definition|uri|url|email|address|phone)( .*)?"
)
_OWN_NAME = re.compile(r"((first|last|full|given|family|pref) )?(name|label)")
_FEW = 12
_UNNAMED_CODES = 64
"""Whole numbers in a longer fact that take no more values than this are codes."""
NAMES = "names"


class Values(NamedTuple):
    """Per fact, the position of its value among the distinct ones."""

    codes: Indices
    distinct: list[Any]

    @classmethod
    def of(cls, values: NDArray[np.object_]) -> "Values":
        listed = values.tolist()
        kinds = set(map(type, listed))
        confusable = bool in kinds and not kinds.isdisjoint((int, float))  # as True == 1
        keys = [(value, type(value) is bool) for value in listed] if confusable else listed
        code = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        codes = np.fromiter(map(code.__getitem__, keys), np.int64, len(keys))
        return cls(codes, [key[0] for key in code] if confusable else list(code))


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


def value_columns(
    values: Values, name: str, subjects: int, cuts: int, single_numbers: bool
) -> tuple[Columns, str]:
    """Features of the distinct values; or none, and the reason. `name` is "" in a longer fact."""
    counts = np.bincount(values.codes)
    words = " ".join(words_of(name)).lower() if name else ""
    parts, reason = [], ""
    for kind, codes in _by_kind(values.distinct):
        column = _Column(
            len(counts), codes, [values.distinct[at] for at in codes.tolist()], counts[codes]
        )
        ordinal = kind not in ("text", "truth") and not column.is_coded(kind, words)
        if cause := column.why_useless(kind, words, subjects, ordinal):
            reason = cause
            continue
        column = column.ascending()
        if ordinal:
            parts.append(column.thresholds(kind, cuts))
        if not ordinal or (single_numbers and kind == "number" and len(codes) <= _FEW):
            parts.append(column.categories())
    columns = Columns.beside(len(counts), parts)
    return columns, "" if len(columns.features) else reason or "not comparable"


def _by_kind(values: list[Any]) -> list[tuple[str, Indices]]:
    if set(map(type, values)) == {str}:  # the usual case, and the one with most values
        return [("text", np.arange(len(values)))]
    found = defaultdict(list)
    for code, value in enumerate(values):
        if kind := kind_of(value):
            found[kind].append(code)
    return [(kind, np.array(found[kind])) for kind in sorted(found)]


class _Column(NamedTuple):
    """The distinct values of one kind."""

    size: int
    codes: Indices
    values: list[Any]
    counts: Indices

    def ascending(self) -> "_Column":
        order = sorted(range(len(self.values)), key=self.values.__getitem__)
        values = [self.values[at] for at in order]
        return _Column(self.size, self.codes[order], values, self.counts[order])

    def is_coded(self, kind: str, words: str) -> bool:
        if len(self.values) <= 2:
            return True
        if kind != "number" or not self._is_whole():
            return False
        return bool(_CODE.fullmatch(words)) if words else len(self.values) <= _UNNAMED_CODES

    def why_useless(self, kind: str, words: str, subjects: int, ordinal: bool) -> str:
        facts, different = int(self.counts.sum()), len(self.values)
        if not ordinal:
            most = _FEW if _OWN_NAME.fullmatch(words) else 4 * _FEW
            if _NAME.fullmatch(words) and kind == "text" and different > min(most, facts / 2):
                return NAMES
            shared = self.counts[self.counts > 1].sum()
            return "nearly all different" if different > 2 and shared < facts / 2 else ""
        if kind == "number" and words and facts > 2 * _FEW * subjects and not self._is_whole():
            return "a vector"
        gapless = kind == "number" and max(self.values) - min(self.values) == different - 1
        counter = gapless and different == facts > _FEW and min(self.values) in (0, 1)
        return "row numbers" if counter else ""

    def categories(self) -> Columns:
        # Of 1 and 1.0, which are equal, keep the same one whatever came first.
        whole = [
            int(v) if type(v) is float and v.is_integer() and abs(v) < 2**53 else v
            for v in self.values
        ]
        template = Feature(Equals(""), "attributes", "exclusive")
        features = Features.alike(template, whole)
        columns = Columns.of_pairs(self.size, self.codes, np.arange(len(whole)), features)
        return columns.where((self.counts > 1) | (len(whole) <= _FEW))

    def thresholds(self, kind: str, most: int) -> Columns:
        """Both sides of each cut, so that no end of the scale looks like a missing value."""
        finite = [kind != "number" or math.isfinite(value) for value in self.values]
        values = [value for value, usable in zip(self.values, finite, strict=True) if usable]
        cuts = cuts_of(values, self.counts[finite], most)
        starts = [(cut, bisect_left(self.values, cut)) for cut in cuts]
        sides = [(Range(high=cut), self.codes[:start]) for cut, start in reversed(starts)]
        sides += [(Range(low=cut), self.codes[start:]) for cut, start in starts]
        weight = min(1.0, math.sqrt(2 / max(len(cuts), 1)))
        features = [
            (Feature(side, "attributes", "threshold", kind, weight), at) for side, at in sides
        ]
        return Columns.of_rows(self.size, features)

    def _is_whole(self) -> bool:
        return all(isinstance(value, int) or value.is_integer() for value in self.values)
