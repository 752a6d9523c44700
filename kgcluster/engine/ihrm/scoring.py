"""p(an entity joins cluster k, with its attributes and cells), for a range of clusters.

The score starts from the cached case of an entity with no flags and no links. Each bit and listed
cell then corrects it by a plain ratio, so the cost is linear in the clusters and in the set bits.
"""

import math

import numpy as np

from kgcluster.engine.ihrm.compiled import inline, inner
from kgcluster.engine.ihrm.evidence import log_none
from kgcluster.engine.ihrm.layout import LINK, Layout
from kgcluster.engine.ihrm.state import NOWHERE, STALE, Priors, State, block_pairs

_FACTORS = 8
"""This many ratios, on top of a product between 1e-100 and 1e100, cannot overflow."""


@inline
def _unsigned_range(first: int, end: int) -> range:
    """Indices that cannot be negative need no check, which lets a loop be vectorised."""
    return range(np.uint64(first), np.uint64(end))


@inner
def score(layout: Layout, priors: Priors, state: State, entity: int, first: int, end: int) -> None:
    """Set `state.score[first:end]` to the log weights of an entity that is NOWHERE.

    The caller puts the clusters' prior weights in `state.ratio`.
    """
    own = layout.type_of[entity]
    _refresh_unlinked(layout, priors, state, own)
    for k in _unsigned_range(first, end):
        state.score[k] = state.unlinked_sum[own, k]

    for at in range(layout.passed_start[entity], layout.passed_start[entity + 1]):
        gate = layout.passed[at]
        for k in _unsigned_range(first, end):
            if state.lacking[gate, k] == STALE:
                state.lacking[gate, k] = _log_lacking(layout, priors, state, gate, k)
            state.score[k] += state.lacking[gate, k]

    gate, drawn = -1, 0
    for at in range(layout.bit_start[entity], layout.bit_start[entity + 1]):
        bit = layout.bits[at]
        drawn = drawn + 1 if layout.features[bit]["gate"] == gate else 0
        gate = layout.features[bit]["gate"]
        strength = priors.strength[layout.gates[gate]["block"]]
        yes = strength * layout.features[bit]["rate"]
        # A flag turns a no into a yes; a draw is one more from the gate's urn.
        flags = float(layout.gates[gate]["flags"])
        rest = strength - yes if flags else strength + drawn
        for k in _unsigned_range(first, end):
            held = state.held[bit, k]
            state.ratio[k] *= (held + yes) / (state.trials[gate, k] - flags * held + rest)
        if at % _FACTORS == 0:
            _rescale(state, first, end)

    _rescale(state, first, end)
    _score_cells(layout, priors, state, entity, first, end)
    for k in _unsigned_range(first, end):
        state.score[k] += math.log(state.ratio[k])


@inner
def _score_cells(
    layout: Layout, priors: Priors, state: State, entity: int, first: int, end: int
) -> None:
    """Take the listed cells one at a time; `state.seen` counts those taken, per other cluster."""
    own = layout.type_of[entity]
    for at in range(layout.cell_start[entity], layout.cell_start[entity + 1]):
        cell = layout.cells[at]
        other = state.cluster[cell["other"]]
        if at % _FACTORS == 0:
            _rescale(state, first, end)
        if other == NOWHERE:
            continue
        side = layout.sides[cell["side"]]
        value, total = side["channel"] + cell["value"], side["channel"] + side["levels"]
        strength = priors.strength[side["block"]]
        yes = strength * priors.mean[side["channel"] + LINK if side["closed"] else value]
        closed, hidden = side["closed"] != 0, side["closed"] != 0 and cell["value"] != LINK
        alike, listed = float(state.seen[value, other]), float(state.seen[total, other])
        partners = state.size[side["other_type"], other]
        before = state.ratio[other]
        for k in _unsigned_range(first, end):
            state.ratio[k] *= _cell_ratio(
                closed,
                hidden,
                yes,
                strength,
                state.cells[value, other, k] + alike,
                state.cells[total, other, k] + listed,
                (state.size[own, k] + 1.0) * partners,
            )
        if side["other_type"] == own and first <= other < end:
            # Within one cluster, links out and links in fall into the same block.
            if side["twin"] != cell["side"]:
                shift = layout.sides[side["twin"]]["channel"] - side["channel"]
                alike += state.seen[value + shift, other]
                listed += state.seen[total + shift, other]
            state.ratio[other] = before * _cell_ratio(
                closed,
                hidden,
                yes,
                strength,
                state.cells[value, other, other] + alike,
                state.cells[total, other, other] + listed,
                float(block_pairs(layout, state, cell["side"], other, other, 1)),
            )
        state.seen[value, other] += 1
        state.seen[total, other] += 1

    for at in range(layout.cell_start[entity], layout.cell_start[entity + 1]):
        cell = layout.cells[at]
        side, other = layout.sides[cell["side"]], max(state.cluster[cell["other"]], 0)
        state.seen[side["channel"] + cell["value"], other] = 0
        state.seen[side["channel"] + side["levels"], other] = 0


@inline
def _cell_ratio(
    closed: bool,
    hidden: bool,
    yes: float,
    strength: float,
    alike: float,
    listed: float,
    pairs: float,
) -> float:
    """What one more listed cell does to its block's evidence, given the counts before it."""
    gained = (pairs - alike - 1) + strength if hidden else alike + yes
    return gained / ((pairs - listed - 1) + (strength - yes) if closed else listed + strength)


@inner
def _rescale(state: State, first: int, end: int) -> None:
    for k in _unsigned_range(first, end):
        if not 1e-100 < state.ratio[k] < 1e100:
            state.score[k] += math.log(state.ratio[k])
            state.ratio[k] = 1.0


@inner
def _log_lacking(layout: Layout, priors: Priors, state: State, gate: int, k: int) -> float:
    """Σ log (1 - (held + yes) / (trials + strength)) over the flags behind a gate."""
    record = layout.gates[gate]
    strength = priors.strength[record["block"]]
    trials = state.trials[gate, k]
    scale = 1 / (trials + strength)
    total, product = 0.0, 1.0
    for feature in range(record["first_feature"], record["end_feature"]):
        no = strength * (1 - layout.features[feature]["rate"])
        product *= (trials - state.held[feature, k] + no) * scale
        if product < 1e-200:
            total, product = total + math.log(product), 1.0
    for at in range(record["first_pool"], record["end_pool"]):
        pool = layout.pools[at]
        no = strength * (1 - pool["rate"])
        left, held = state.histogram[k, pool["slot"]], 0
        total += (pool["features"] - left) * math.log((trials + no) * scale)
        while left:
            held += 1
            features = state.histogram[k, pool["slot"] + held]
            if features:
                total += features * math.log((trials - held + no) * scale)
                left -= features
    return total + math.log(product)


@inner
def _refresh_unlinked(layout: Layout, priors: Priors, state: State, own: int) -> None:
    """Bring one type's `unlinked` up to date: a changed cluster spoils one row and one column."""
    for changed_type in range(len(state.span)):
        for changed in range(state.span[changed_type]):
            if not state.changed[own, changed_type, changed]:
                continue
            state.changed[own, changed_type, changed] = False
            for side in range(len(layout.sides)):
                record = layout.sides[side]
                if record["type"] != own or not record["closed"]:
                    continue
                if changed_type == own:
                    for other in range(state.span[record["other_type"]]):
                        _refresh_block(layout, priors, state, side, other, changed)
                if changed_type == record["other_type"]:
                    for k in range(state.span[own]):
                        _refresh_block(layout, priors, state, side, changed, k)


@inline
def _refresh_block(
    layout: Layout, priors: Priors, state: State, side: int, other: int, k: int
) -> None:
    record = layout.sides[side]
    if record["twin"] < side and record["type"] == record["other_type"] and other == k:
        return  # the twin holds both directions
    strength = priors.strength[record["block"]]
    yes = strength * priors.mean[record["channel"] + LINK]
    pairs = block_pairs(layout, state, side, other, k, 0)
    fresh = log_none(
        state.cells[record["channel"] + LINK, other, k] + yes,
        pairs - state.cells[record["channel"] + record["levels"], other, k] + (strength - yes),
        block_pairs(layout, state, side, other, k, 1) - pairs,
    )
    state.unlinked_sum[record["type"], k] += fresh - state.unlinked[side, other, k]
    state.unlinked[side, other, k] = fresh
