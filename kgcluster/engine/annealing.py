"""Simulated annealing, for the searches over medoids and over committees."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

State = TypeVar("State")

COOLING = 1e-3
"""The last temperature, as a share of the first."""


def anneal(
    start: State,
    neighbour: Callable[[State], State],
    loss: Callable[[State], float],
    steps: int,
    rng: np.random.Generator,
) -> State:
    """The best state seen. At first, a step that costs a tenth of a typical one is often taken."""
    state = best = start
    current = least = loss(start)
    typical = np.median([abs(loss(neighbour(start)) - current) for _ in range(16)])
    temperatures = typical * COOLING ** np.linspace(0, 1, steps) / 10
    for tolerance in temperatures * rng.exponential(size=steps):
        proposal = neighbour(state)
        proposed = loss(proposal)
        if proposed <= current + tolerance:
            state, current = proposal, proposed
            if current < least:
                best, least = state, current
    return best
