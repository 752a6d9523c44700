"""The moves of the sampler: Gibbs sweeps, split-merge proposals and greedy merges.

One prior covers both models. With δ = α / K, which is 0 for IHRM, an entity joins a cluster of
n members with weight n + δ, and opens a new one with weight α - δ × (clusters in use).
"""

import math

import numpy as np
from numpy.typing import NDArray

from kgcluster.engine.ihrm.compiled import inner, kernel
from kgcluster.engine.ihrm.evidence import cluster_evidence, log_rising
from kgcluster.engine.ihrm.layout import Layout
from kgcluster.engine.ihrm.scoring import score
from kgcluster.engine.ihrm.state import NOWHERE, Priors, State, move
from kgcluster.engine.tree import Floats, Indices

DRAW, BEST, STAY = range(3)
"""Where a sweep puts each entity."""


@kernel
def sweep(
    layout: Layout,
    priors: Priors,
    state: State,
    order: Indices,
    mode: int,
    rng: np.random.Generator,
    likeliest: NDArray[np.int16],
    chances: Floats,
) -> None:
    """Visit the entities in order. Row i of the outputs gets its likeliest clusters, best first."""
    for entity in order:
        own, home = layout.type_of[entity], int(state.cluster[entity])
        move(layout, state, entity, NOWHERE)
        vacant = home if state.size[own, home] == 0 else _vacancy(state, own)
        end = state.span[own]
        delta = priors.alpha[own] / priors.states[own]
        for k in range(end):
            state.ratio[k] = state.size[own, k] + delta if state.size[own, k] else 0.0
        if vacant != NOWHERE:
            state.ratio[vacant] = _opening(priors, state, own)
        score(layout, priors, state, entity, 0, end)
        _rank(state.score, end, likeliest[entity])

        best, total = int(likeliest[entity, 0]), 0.0
        for k in range(end):
            behind = state.score[k] - state.score[best]
            state.ratio[k] = math.exp(behind) if behind > -40 else 0.0
            total += state.ratio[k]
        for rank in range(likeliest.shape[1]):
            k = likeliest[entity, rank]
            chances[entity, rank] = state.ratio[k] / total if k != NOWHERE else 0.0

        if mode == DRAW:
            left = rng.random() * total
            for k in range(end):
                left -= state.ratio[k]
                if left < 0:
                    best = k
                    break
        move(layout, state, entity, home if mode == STAY else best)


@inner
def _rank(scores: Floats, end: int, best: NDArray[np.int16]) -> None:
    """Fill `best` with the places of the highest finite scores, highest first; then NOWHERE."""
    kept = 0
    for k in range(end):
        at = kept
        while at and scores[k] > scores[best[at - 1]]:
            if at < len(best):
                best[at] = best[at - 1]
            at -= 1
        if at < len(best) and scores[k] > -math.inf:
            best[at] = k
            kept = min(kept + 1, len(best))
    for at in range(kept, len(best)):
        best[at] = NOWHERE


@inner
def _opening(priors: Priors, state: State, own: int) -> float:
    """The prior weight of a new cluster."""
    used = 0
    for k in range(state.span[own]):
        used += state.size[own, k] > 0
    return float(priors.alpha[own] * max(1 - used / priors.states[own], 0.0))


@inner
def _vacancy(state: State, own: int) -> int:
    """An empty cluster, brought within the span; NOWHERE if there is no room."""
    for k in range(state.size.shape[1]):
        if state.size[own, k] == 0:
            state.span[own] = max(state.span[own], k + 1)
            return k
    return NOWHERE


@inner
def _gather(layout: Layout, state: State, own: int, k: int, members: Indices, found: int) -> int:
    """List the members of cluster k after the `found` that are there. Returns the new number."""
    for entity in range(layout.starts[own], layout.starts[own + 1]):
        if state.cluster[entity] == k:
            members[found] = entity
            found += 1
    return found


@inner
def _log_joint(
    layout: Layout, priors: Priors, state: State, own: int, a: int, b: int, blocks: Floats
) -> float:
    """The factors of p(clusters, data) that depend on how a and b share their members."""
    for block in range(len(blocks)):
        blocks[block] = 0.0
    for second in range(2):
        cluster_evidence(layout, priors, state, own, b if second else a, a, a + second, blocks)
    total, delta = 0.0, priors.alpha[own] / priors.states[own]
    for block in range(len(blocks)):
        total += blocks[block]
    total += log_rising(1 + delta, state.size[own, a] - 1)
    if state.size[own, b]:
        total += log_rising(1 + delta, state.size[own, b] - 1)
        total += math.log(_opening(priors, state, own) + delta)
    return total


@kernel
def merge(
    layout: Layout,
    priors: Priors,
    state: State,
    own: int,
    a: int,
    b: int,
    least_gain: float,
    members: Indices,
    blocks: Floats,
) -> float:
    """The gain in log probability from emptying cluster b into a; done if above `least_gain`."""
    before = _log_joint(layout, priors, state, own, a, b, blocks)
    moved = _gather(layout, state, own, b, members, 0)
    for at in range(moved):
        move(layout, state, members[at], a)
    gain = _log_joint(layout, priors, state, own, a, b, blocks) - before
    if not gain > least_gain:
        for at in range(moved):
            move(layout, state, members[at], b)
    return gain


@kernel
def split_merge(
    layout: Layout,
    priors: Priors,
    state: State,
    own: int,
    proposals: int,
    rng: np.random.Generator,
    members: Indices,
    homes: Indices,
    blocks: Floats,
) -> None:
    """Metropolis-Hastings splits and merges by sequential allocation (Dahl's method).

    Draw an entity i. Half of the time draw j from its cluster, and split that with i and j as
    seeds. Otherwise draw j from outside it, and merge the two clusters.
    """
    start, entities = layout.starts[own], layout.starts[own + 1] - layout.starts[own]
    for _ in range(proposals):
        i = start + int(rng.random() * entities)
        a, splitting = int(state.cluster[i]), rng.random() < 0.5
        j = _partner(state, start, own, i, splitting, rng.random())
        b = _vacancy(state, own) if splitting else int(state.cluster[j])
        if j == NOWHERE or b == NOWHERE or (splitting and _opening(priors, state, own) == 0):
            continue
        threshold = math.log(1 - rng.random())
        together = state.size[own, a] + state.size[own, b]
        if not splitting:
            # The allocation only lowers the odds of a merge, so most are refused without it.
            threshold -= math.log((entities - state.size[own, a]) / (together - 1))
            gain = merge(layout, priors, state, own, a, b, math.inf, members, blocks)
            if gain <= threshold:
                continue
            threshold -= gain

        _gather(layout, state, own, b, members, _gather(layout, state, own, a, members, 0))
        log_chance = _allocate(
            layout, priors, state, i, j, a, b, members[:together], homes, splitting, rng
        )
        if splitting:
            log_chance -= math.log((together - 1) / (entities - state.size[own, a]))
            merge(layout, priors, state, own, a, b, -threshold - log_chance, members, blocks)
        elif log_chance > threshold:
            merge(layout, priors, state, own, a, b, -math.inf, members, blocks)


@inner
def _partner(state: State, start: int, own: int, i: int, inside: bool, uniform: float) -> int:
    """Another entity, drawn from inside or outside the cluster of i; NOWHERE if there is none."""
    k, entities = state.cluster[i], 0
    for other in range(state.span[own]):
        entities += state.size[own, other]
    left = int(uniform * (state.size[own, k] - 1 if inside else entities - state.size[own, k]))
    for j in range(start, start + entities):
        if j != i and (state.cluster[j] == k) == inside:
            if left == 0:
                return j
            left -= 1
    return NOWHERE


@inner
def _allocate(
    layout: Layout,
    priors: Priors,
    state: State,
    i: int,
    j: int,
    a: int,
    b: int,
    members: Indices,
    homes: Indices,
    drawing: bool,
    rng: np.random.Generator,
) -> float:
    """Seed a with i and b with j, then deal the other members to them in random order.

    Each goes where it is drawn to, or else back where it was. Returns the log chance of that deal.
    """
    own = layout.type_of[i]
    for at in range(len(members)):
        entity, swap = members[at], int(rng.random() * (at + 1))
        members[at] = members[swap]
        members[swap] = entity
        homes[entity] = state.cluster[entity]
        move(layout, state, entity, a if entity == i else b if entity == j else NOWHERE)
    log_chance, delta = 0.0, priors.alpha[own] / priors.states[own]
    for entity in members:
        if entity == i or entity == j:  # noqa: SIM109  (a tuple is slow to compile)
            continue
        state.ratio[a], state.ratio[b] = state.size[own, a] + delta, state.size[own, b] + delta
        for k in (a, b):
            score(layout, priors, state, entity, k, k + 1)
        for_b = state.score[b] - state.score[a]
        log_a = -max(for_b, 0.0) - math.log1p(math.exp(-abs(for_b)))
        to_a = rng.random() < math.exp(log_a) if drawing else homes[entity] == a
        log_chance += log_a if to_a else log_a + for_b
        move(layout, state, entity, a if to_a else b)
    return log_chance
