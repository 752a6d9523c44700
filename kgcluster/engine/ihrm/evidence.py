"""The probability of the data given the clusters, with all parameters integrated out."""

import math

from kgcluster.engine.ihrm.compiled import inline, inner, kernel
from kgcluster.engine.ihrm.layout import LINK, Layout
from kgcluster.engine.ihrm.state import Priors, State, block_pairs
from kgcluster.engine.tree import Floats


@inner
def log_rising(x: float, n: int) -> float:
    """log x (x + 1) ... (x + n - 1)"""
    if n == 0:
        return 0.0
    if n <= 16:
        product = x
        for step in range(1, n):
            product *= x + step
        return math.log(product)
    if x < 16:
        return math.lgamma(x + n) - math.lgamma(x)
    # Stirling's series. The difference of two lgammas has no digits left when x counts pairs.
    y = x + n
    tail = (1 / y - 1 / x) / 12 - (1 / (y * y * y) - 1 / (x * x * x)) / 360
    return (x - 0.5) * math.log1p(n / x) + n * (math.log(y) - 1) + tail


@inline
def log_none(yes: float, no: float, n: int) -> float:
    """log p(n noes in a row) under Beta(yes, no)."""
    if 8 * n < no and n * (yes + 1) * (yes + 1) * (yes + 1) < 1e-5 * no * no * no:
        # The usual case of a sparse block: the midpoint rule, and a series for its logarithm.
        # The error is below 1e-6.
        u = n / (2 * no + yes - 1 + n)
        return -2 * yes * u * (1 + u * u * (1 / 3 + u * u * (1 / 5 + u * u * (1 / 7))))
    return _log_none_exactly(yes, no, n)


@inner
def _log_none_exactly(yes: float, no: float, n: int) -> float:
    if n <= 16:
        above = below = 1.0
        for step in range(n):
            above *= no + step
            below *= yes + no + step
        return math.log(above / below)
    return log_rising(no, n) - log_rising(yes + no, n)


@inner
def _log_column(flags: int, rate: float, strength: float, held: int, trials: int) -> float:
    """One feature's factor. For draws, that leaves out the gate's common denominator."""
    yes = strength * rate
    if not flags:
        return log_rising(yes, held)
    return _log_beta_binomial(yes, strength - yes, held, trials - held)


@inner
def _log_beta_binomial(yes: float, no: float, ones: int, zeros: int) -> float:
    """log p(so many ones, then so many zeros) under Beta(yes, no)."""
    return log_none(no, yes, ones) + log_none(yes + ones, no, zeros)


@inner
def _log_gate(layout: Layout, priors: Priors, state: State, gate: int, k: int) -> float:
    record = layout.gates[gate]
    flags, strength = record["flags"], priors.strength[record["block"]]
    trials = state.trials[gate, k]
    total = 0.0 if flags else -log_rising(strength, trials)
    for feature in range(record["first_feature"], record["end_feature"]):
        rate = layout.features[feature]["rate"]
        total += _log_column(flags, rate, strength, state.held[feature, k], trials)
    for at in range(record["first_pool"], record["end_pool"]):
        pool = layout.pools[at]
        left, held = state.histogram[k, pool["slot"]], 0
        total += (pool["features"] - left) * _log_column(flags, pool["rate"], strength, 0, trials)
        while left:
            held += 1
            features = state.histogram[k, pool["slot"] + held]
            if features:
                total += features * _log_column(flags, pool["rate"], strength, held, trials)
                left -= features
    return total


@inner
def _log_block(
    layout: Layout, priors: Priors, state: State, side: int, other: int, k: int
) -> float:
    record = layout.sides[side]
    channel, strength = record["channel"], priors.strength[record["block"]]
    listed = state.cells[channel + record["levels"], other, k]
    if record["closed"]:
        yes = strength * priors.mean[channel + LINK]
        zeros = block_pairs(layout, state, side, other, k, 0) - listed
        return _log_beta_binomial(yes, strength - yes, state.cells[channel + LINK, other, k], zeros)
    total = -log_rising(strength, listed)
    for value in range(channel, channel + record["levels"]):
        total += log_rising(strength * priors.mean[value], state.cells[value, other, k])
    return total


@inner
def cluster_evidence(
    layout: Layout,
    priors: Priors,
    state: State,
    own: int,
    k: int,
    first: int,
    end: int,
    out: Floats,
) -> None:
    """Add to `out`, per block, the log evidence of all that touches cluster k of type `own`.

    Leaves out its pairs with the clusters of that type from `first` to before `end`.
    """
    if state.size[own, k] == 0:
        return
    for gate in range(len(layout.gates)):
        if layout.gates[gate]["type"] == own and state.trials[gate, k]:
            out[layout.gates[gate]["block"]] += _log_gate(layout, priors, state, gate, k)
    for side in range(len(layout.sides)):
        record = layout.sides[side]
        if record["type"] != own:
            continue
        for other in range(state.span[record["other_type"]]):
            counted = first <= other < end or (other == k and record["twin"] < side)
            if record["other_type"] != own or not counted:
                out[record["block"]] += _log_block(layout, priors, state, side, other, k)


@kernel
def add_evidence(layout: Layout, priors: Priors, state: State, out: Floats) -> None:
    """Add each block's log evidence to `out`. A relation between two types counts twice."""
    for own in range(len(state.span)):
        for k in range(state.span[own]):
            cluster_evidence(layout, priors, state, own, k, 0, k, out)
