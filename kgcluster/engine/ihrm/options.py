"""The settings of a fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from kgcluster.errors import InputError

Prior = Literal["fitted", "neutral"]
Ontology = Literal["specific", "enhanced", "conditioned"]
Absent = Literal["no", "unknown"]

MAX_CLUSTERS = 512
"""Per entity type. Each relation keeps tables of this size squared."""
_PRIOR_RANGE = (1e-6, 1e9)


@dataclass(frozen=True)
class IHRMOptions:
    """How HRM and IHRM are fitted. A prior that is None is estimated from the data."""

    chains: int | None = None
    """Independent runs of the sampler: by default 4 to cluster, and 8 to predict."""
    sweeps: int = 24
    """Passes over the entities before a chain is sampled."""
    alpha: float | None = None
    """The concentration α: the larger, the more clusters."""
    prior: Prior = "fitted"
    """Centre each prior on its base rate, or make all values equally likely as the paper does."""
    strength: float | None = None
    """The weight of an attribute's prior, in entities. 1 under the neutral prior, unless given."""
    link_strength: float | None = None
    """The same for a relation, in pairs."""
    ontology: Ontology = "enhanced"
    """Use the most specific terms only, add their ancestors, or condition each on its parents."""
    absent: Absent | None = None
    """What it means that two entities have no link: by default "no", but "unknown" for ratings."""

    symmetric: Sequence[str] = ()
    """Relations whose links have no direction, though each is stored one way."""

    def __post_init__(self) -> None:
        for name in ("chains", "sweeps"):
            if getattr(self, name) is not None and getattr(self, name) < 1:
                raise InputError(f"{name} must be at least 1, not {getattr(self, name)}.")
        low, high = _PRIOR_RANGE
        for name in ("alpha", "strength", "link_strength"):
            value = getattr(self, name)
            if value is not None and not (math.isfinite(value) and low <= value <= high):
                raise InputError(f"{name} must lie between {low:g} and {high:g}, not {value}.")
        for name, kind in (("prior", Prior), ("ontology", Ontology), ("absent", Absent)):
            if getattr(self, name) not in (None, *get_args(kind)):
                choices = ", ".join(get_args(kind))
                raise InputError(f"{name} must be one of {choices}, not {getattr(self, name)!r}.")
