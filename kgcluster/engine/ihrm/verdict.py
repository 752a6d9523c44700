"""Which of the chains' results to report, and how far to trust it."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from kgcluster.engine.ihrm.fitting import Sampler
from kgcluster.engine.ihrm.sample import Sample
from kgcluster.engine.measures import adjusted_rand

_AGREE, _PARTLY = 0.9, 0.6
_CLEARLY_BETTER = 3.0
"""Odds of 20 to 1."""
_NO_STRUCTURE = "There is no structure: no division is clearly more probable than one cluster."


class Verdict(NamedTuple):
    peaks: list[Sample]
    """Of all chains, most probable first."""
    agreement: float | None
    """The mean adjusted Rand index of two chains, in the type where it is lowest."""
    notes: tuple[str, ...]

    @property
    def best(self) -> Sample:
        return self.peaks[0]


def verdict(sampler: Sampler, seed: int) -> Verdict:
    """Run the chains, and keep the most probable result. That may be no division at all."""
    peaks, undivided = sampler.fit(seed), sampler.undivided()
    found = [int(clusters.max()) + 1 for clusters in peaks[0].clusters]
    notes = []
    if peaks[0].log_joint < undivided.log_joint + _CLEARLY_BETTER or max(found) == 1:
        if sampler.states is None or max(found) == 1:
            asked_for_one = max(sampler.states or [0]) == 1
            return Verdict([undivided], None, () if asked_for_one else (_NO_STRUCTURE,))
        notes.append("These clusters are hardly more probable than a single one.")
    if sampler.states and sum(found) < sum(sampler.states):
        notes.append(f"The data supports only {sum(found)} of the {sum(sampler.states)} clusters.")
    if len(peaks) == 1:
        return Verdict(peaks, None, (*notes, "Only one chain ran, so nothing checks its result."))
    agreement = min(
        float(np.mean([adjusted_rand(*pair) for pair in combinations(of_type, 2)]))
        for of_type in zip(*(peak.clusters for peak in peaks), strict=True)
    )
    counts = [sum(int(clusters.max()) + 1 for clusters in peak.clusters) for peak in peaks]
    return Verdict(peaks, agreement, (*notes, _statement(agreement, counts)))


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
