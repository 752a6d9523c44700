"""Which of the chains' results to report, and how far to trust it."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from kgcluster.engine.ihrm.fitting import Sampler
from kgcluster.engine.ihrm.sample import Sample
from kgcluster.engine.tree import Floats, Indices

_AGREE, _PARTLY = 0.9, 0.6


class Verdict(NamedTuple):
    best: Sample
    peaks: list[Sample]
    """Of all chains, most probable first."""
    agreement: float | None
    """The mean adjusted Rand index of two chains, in the type where it is lowest."""
    notes: tuple[str, ...]


def verdict(sampler: Sampler, seed: int) -> Verdict:
    """Run the chains, and keep the most probable result. That may be no division at all."""
    peaks = sampler.fit(seed)
    undivided = sampler.undivided()
    if peaks[0].log_joint <= undivided.log_joint + 1e-6 or not any(map(np.any, peaks[0].clusters)):
        note = "There is no structure here: no division is more probable than one cluster."
        return Verdict(undivided, [undivided], None, () if _asked_for_one(sampler) else (note,))
    if len(peaks) == 1:
        return Verdict(
            peaks[0], peaks, None, ("Only one chain ran, so nothing checks its result.",)
        )
    by_type = zip(*(peak.clusters for peak in peaks), strict=True)
    agreement = min(
        float(np.mean([adjusted_rand(*pair) for pair in combinations(clusters, 2)]))
        for clusters in by_type
    )
    counts = [sum(int(clusters.max()) + 1 for clusters in peak.clusters) for peak in peaks]
    return Verdict(peaks[0], peaks, agreement, (_statement(agreement, counts),))


def _asked_for_one(sampler: Sampler) -> bool:
    return sampler.states is not None and max(sampler.states) == 1


def _statement(agreement: float, counts: list[int]) -> str:
    found = f"{min(counts)}" if min(counts) == max(counts) else f"{min(counts)} to {max(counts)}"
    figures = f"(adjusted Rand index {agreement:.2f}, {found} clusters)"
    if agreement >= _AGREE:
        return f"The {len(counts)} chains agree {figures}."
    if agreement >= _PARTLY:
        return f"The {len(counts)} chains partly agree {figures}; the most probable is shown."
    return (
        f"The {len(counts)} chains disagree {figures}: other groupings fit about as well as this "
        "one. Trust only the clusters with a high stability."
    )


def adjusted_rand(first: Indices, second: Indices) -> float:
    """1 for equal partitions, about 0 for unrelated ones. (scikit-learn takes a second to import.)"""

    def pairs(labels: Indices) -> float:
        sizes: Floats = np.bincount(labels).astype(np.float64)
        return float(sizes @ (sizes - 1))

    both, one, other = pairs(first * (second.max() + 1) + second), pairs(first), pairs(second)
    expected = one * other / max(len(first) * (len(first) - 1), 1)
    room = (one + other) / 2 - expected
    return (both - expected) / room if room > 1e-9 else 1.0
