"""Thresholds for numbers and dates: near the quantiles, in gaps, and as round as possible."""

import datetime
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from kgcluster.graph.features.features import Indices


def cuts_of(values: list[Any], counts: Indices, most: int) -> list[Any]:
    """Ascending thresholds for distinct, ascending values that occur `counts` times."""
    below = np.cumsum(counts)[:-1] / counts.sum()  # gap i lies between values i and i + 1
    if len(below) <= most:
        spans = [(gap, gap, gap) for gap in range(len(below))]
    else:
        step = 1 / (most + 1)
        spans = [_gaps_near(below, step * (cut + 1), step / 2) for cut in range(most)]
    cuts: dict[Any, None] = {}
    for first, nearest, last in spans:
        if isinstance(values[0], int | float):
            gaps = np.diff(np.array(values[first : last + 2], dtype=float))
            if gaps.max() > gaps.sum() / 2:
                first = nearest = last = first + int(gaps.argmax())
        low, aim, high = values[first], values[nearest + 1], values[last + 1]
        cuts[next((cut for cut in _roundest_first(aim, low, high) if low < cut <= high), aim)] = (
            None
        )
    return sorted(cuts)


def _gaps_near(below: Any, share: float, margin: float) -> tuple[int, int, int]:
    nearest = int(np.abs(below - share).argmin())
    first, end = np.searchsorted(below, [share - margin, share + margin])
    return min(int(first), nearest), nearest, max(int(end) - 1, nearest)


def _roundest_first(aim: Any, low: Any, high: Any) -> Iterator[Any]:
    if isinstance(aim, datetime.date):
        units = [{"month": 1, "day": 1}, {"day": 1}, {}]
        if isinstance(aim, datetime.datetime):
            hour = {"minute": 0, "second": 0, "microsecond": 0}
            units = [*({**unit, **hour, "hour": 0} for unit in units), hour]
        yield from (moment.replace(**unit) for unit in units for moment in (aim, high))
    elif isinstance(aim, int | float):
        yield 0
        largest = math.ceil(math.log10(max(abs(low), abs(high))))
        for exponent in range(min(largest, 300), max(largest - 16, -300), -1):
            for step in (10, 5):
                steps = aim / (step * 10.0 ** (exponent - 1))
                for multiple in dict.fromkeys((round(steps), math.floor(steps), math.ceil(steps))):
                    cut = float(f"{multiple * step}e{exponent - 1}")
                    yield int(cut) if cut.is_integer() and abs(cut) < 2**53 else cut
