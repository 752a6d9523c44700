"""The counts that a chain keeps, and the one operation that changes them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kgcluster.engine.ihrm.compiled import Bundle, inline, inner, kernel
from kgcluster.engine.ihrm.layout import Layout
from kgcluster.engine.tree import Floats, Indices

Counts = NDArray[np.int32]

NOWHERE = -1
"""The cluster of an entity that is lifted out. Its cells are in no count."""
STALE = 1.0
"""Marks a cached log probability, which is never positive, as out of date."""


@dataclass(frozen=True)
class Priors(Bundle):
    """A value's pseudo-count is its block's strength times its mean."""

    strength: Floats
    """Per block."""
    mean: Floats
    """Per channel. For a relation without values, that of its LINK channel is all that counts."""
    alpha: Floats
    """Per entity type."""
    states: Floats
    """Per entity type: K for HRM, infinity for IHRM."""


@dataclass(frozen=True)
class State(Bundle):
    """Counts of the entities that are in a cluster. Each type numbers its clusters from 0.

    The cluster that is scored comes last in each table, so that the inner loops are contiguous.
    """

    cluster: NDArray[np.int16]
    size: Counts
    """[type, k]"""
    span: Indices
    """Per type, a bound on the clusters in use. Some below it may be empty."""
    held: Counts
    """[feature, k]"""
    trials: Counts
    """[gate, k]"""
    histogram: Counts
    """[k, slot + c]: a pool's features that c > 0 members hold; at c = 0, the sum of those."""
    cells: Counts
    """[channel, other cluster, k]"""

    lacking: Floats
    """[gate, k]: log p(none of the gate's flags | joining k), or STALE."""
    unlinked: Floats
    """[side, other cluster, k]: log p(no link to the other cluster | joining k)."""
    unlinked_sum: Floats
    """[type, k]: the sum of those over all sides and other clusters."""
    changed: NDArray[np.bool_]
    """[type, t, k]: cluster k of type t has changed since this type's `unlinked` was computed."""

    score: Floats
    ratio: Floats
    seen: Counts
    """Scratch space for scoring one entity."""


def empty_state(layout: Layout, capacity: int) -> State:
    """A state with room for `capacity` clusters per type, and every entity NOWHERE."""
    types, sides, pools = len(layout.starts) - 1, layout.sides, layout.pools
    channels = int((sides["levels"] + 1).sum())
    slots = int((pools["slot"] + pools["features"]).max(initial=0))
    return State(
        cluster=np.full(len(layout.type_of), NOWHERE, np.int16),
        size=np.zeros((types, capacity), np.int32),
        span=np.zeros(types, np.int64),
        held=np.zeros((len(layout.features), capacity), np.int32),
        trials=np.zeros((len(layout.gates), capacity), np.int32),
        histogram=np.zeros((capacity, slots), np.int32),
        cells=np.zeros((channels, capacity, capacity), np.int32),
        lacking=np.full((len(layout.gates), capacity), STALE),
        unlinked=np.zeros((len(sides), capacity, capacity)),
        unlinked_sum=np.zeros((types, capacity)),
        changed=np.ones((types, types, capacity), np.bool_),
        score=np.zeros(capacity),
        ratio=np.zeros(capacity),
        seen=np.zeros((channels, capacity), np.int32),
    )


@inner
def count(layout: Layout, state: State, entity: int, k: int, step: int) -> None:
    """Put an entity that is NOWHERE into cluster k (step 1), or lift it out of k (step -1)."""
    own = layout.type_of[entity]
    state.cluster[entity] = k if step > 0 else NOWHERE
    state.size[own, k] += step
    state.span[own] = max(state.span[own], k + 1)
    for reader in range(len(state.span)):
        state.changed[reader, own, k] = True

    for at in range(layout.passed_start[entity], layout.passed_start[entity + 1]):
        state.trials[layout.passed[at], k] += step
        state.lacking[layout.passed[at], k] = STALE

    for at in range(layout.bit_start[entity], layout.bit_start[entity + 1]):
        feature = layout.features[layout.bits[at]]
        before = state.held[layout.bits[at], k]
        state.held[layout.bits[at], k] = before + step
        if not layout.gates[feature["gate"]]["flags"]:
            state.trials[feature["gate"], k] += step
        if feature["slot"] >= 0:
            state.histogram[k, feature["slot"] + before] += -1 if before else 1
            state.histogram[k, feature["slot"] + before + step] += 1 if before + step else -1

    for at in range(layout.cell_start[entity], layout.cell_start[entity + 1]):
        cell = layout.cells[at]
        other = state.cluster[cell["other"]]
        if other == NOWHERE:
            continue
        side = layout.sides[cell["side"]]
        state.cells[side["channel"] + cell["value"], other, k] += step
        state.cells[side["channel"] + side["levels"], other, k] += step
        if side["twin"] != cell["side"] or other != k:
            twin = layout.sides[side["twin"]]
            state.cells[twin["channel"] + cell["value"], k, other] += step
            state.cells[twin["channel"] + twin["levels"], k, other] += step


@inline
def block_pairs(layout: Layout, state: State, side: int, other: int, k: int, joining: int) -> int:
    """The pairs between cluster k, with `joining` more members, and the other cluster."""
    record = layout.sides[side]
    size: int = state.size[record["type"], k] + joining
    if record["type"] != record["other_type"] or other != k:
        return size * int(state.size[record["other_type"], other])
    return size * (size - 1) // 2 if record["twin"] == side else size * (size - 1)


@kernel
def relocate(layout: Layout, state: State, clusters: NDArray[np.int16]) -> None:
    """Move every entity to the given cluster."""
    for entity in range(len(clusters)):
        move(layout, state, entity, clusters[entity])


@inner
def move(layout: Layout, state: State, entity: int, k: int) -> None:
    """Move an entity from wherever it is to cluster k, or to NOWHERE."""
    if state.cluster[entity] != NOWHERE:
        count(layout, state, entity, state.cluster[entity], -1)
    if k != NOWHERE:
        count(layout, state, entity, k, 1)
