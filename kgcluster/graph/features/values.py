"""Features of the values in one position of a predicate: categories and thresholds."""

import math
import re
from typing import Any

import numpy as np

from kgcluster.graph.features.columns import Columns
from kgcluster.graph.features.cuts import cuts_of
from kgcluster.graph.features.features import Feature, Features, Indices
from kgcluster.graph.features.ordering import Values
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
_VECTOR = 24
"""More fractions than this for each entity are an embedding."""
NAMES, VECTOR, ROW_NUMBERS = "names", "a vector", "row numbers"


def value_columns(
    values: Values, name: str, subjects: int, cuts: int, single_numbers: bool
) -> tuple[Columns, str]:
    """Features of the distinct values; or none, and the reason. `name` is "" in a longer fact."""
    counts = np.bincount(values.codes)
    words = " ".join(words_of(name)).lower() if name else ""
    parts, reason = [], "not comparable"
    for kind, codes in values.by_kind.items():
        numbers = values.scale(kind).values if kind == "number" else []
        ordinal = (
            kind not in ("text", "truth") and len(codes) > 2 and not _are_codes(numbers, words)
        )
        if ordinal:
            cause = _why_no_scale(numbers, int(counts[codes].sum()), subjects if name else None)
        else:
            cause = _why_no_categories(counts[codes], words if kind == "text" else "")
        reason = cause or reason
        if not cause and ordinal:
            parts.append(_thresholds(values, kind, counts, cuts))
        if not cause and (not ordinal or (single_numbers and 0 < len(numbers) <= _FEW)):
            parts.append(_categories(values, kind, counts))
    columns = Columns.beside(len(values), parts)
    return columns, "" if len(columns.features) else reason


def _are_codes(numbers: list[Any], words: str) -> bool:
    by_name = bool(_CODE.fullmatch(words)) if words else len(numbers) <= _UNNAMED_CODES
    return by_name and bool(numbers) and all(map(_is_whole, numbers))


def _why_no_categories(counts: Indices, words: str) -> str:
    facts, different = int(counts.sum()), len(counts)
    most = _FEW if _OWN_NAME.fullmatch(words) else 4 * _FEW
    if _NAME.fullmatch(words) and different > min(most, facts / 2):
        return NAMES
    return "nearly all different" if different > 2 and counts[counts > 1].sum() < facts / 2 else ""


def _why_no_scale(numbers: list[Any], facts: int, subjects: int | None) -> str:
    if subjects and facts > _VECTOR * subjects and not all(map(_is_whole, numbers)):
        return VECTOR
    counting = len(numbers) == facts > _FEW and numbers[0] in (0, 1)
    gapless = counting and numbers[-1] - numbers[0] == facts - 1 and all(map(_is_whole, numbers))
    return ROW_NUMBERS if gapless else ""


def _categories(values: Values, kind: str, counts: Indices) -> Columns:
    listed, codes = values.scale(kind)
    # Of 1 and 1.0, which are equal, name the same one whichever came first.
    plain = [int(v) if type(v) is float and _is_whole(v) and abs(v) < 2**53 else v for v in listed]
    features = Features.alike(Feature(Equals(""), "attributes", "exclusive"), plain)
    columns = Columns.of_pairs(len(values), codes, np.arange(len(codes)), features)
    return columns.where((counts[codes] > 1) | (len(codes) <= _FEW))


def _thresholds(values: Values, kind: str, counts: Indices, most: int) -> Columns:
    """Both sides of each cut, so that no end of the scale looks like a missing value."""
    listed, codes = scale = values.scale(kind)
    finite = slice(listed[0] == -math.inf, len(listed) - (listed[-1] == math.inf))
    cuts = cuts_of(listed[finite], counts[codes[finite]], most)
    sides = [Range(high=cut) for cut in reversed(cuts)] + [Range(low=cut) for cut in cuts]
    weight = min(1.0, math.sqrt(2 / max(len(cuts), 1)))
    features = (Feature(side, "attributes", "threshold", kind, weight) for side in sides)
    holders = list(zip(features, map(scale.within, sides), strict=True))
    return Columns.of_rows(len(values), holders)


def _is_whole(number: int | float) -> bool:
    return isinstance(number, int) or number.is_integer()
