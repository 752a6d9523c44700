"""How hard each feature is to read, as a multiple of the price of a plain one."""

import re

import numpy as np
from numpy.typing import NDArray

from kgcluster.graph.features.features import Feature, Features
from kgcluster.logic.concepts import AllOf, Equals, Instance, Range, Some, depth_of, parts_of

_NEGATION = 1.5
_FURTHER_LINK = 0.75
_FURTHER_CONDITION = 0.6
_COUNT = 0.4
_INVERSE = 0.05
_BOUND = 0.1
_DIGIT = 0.05
_NAMED_NODE = 0.4
_ID = 1.5
"""On top of that, for a name such as Order10267, which tells the reader nothing."""
_PER_TERM_ABOVE = 0.01
"""A discount: of two terms that fit equally well, the deeper one says more."""
_LOOKS_LIKE_ID = re.compile(r"\S*\d\S*")


def reading_prices(features: Features) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Per feature, plain and negated."""
    templates = features.templates
    plain = features.spread(map(_price, templates))
    plain -= _PER_TERM_ABOVE * np.minimum(features.height, 20)
    individual = features.spread(map(_names_an_individual, templates), bool)
    named = np.flatnonzero(individual & (features.node >= 0))
    ids = [_LOOKS_LIKE_ID.fullmatch(name) is not None for name in features.caption[named].tolist()]
    plain[named] += _NAMED_NODE + _ID * np.array(ids)
    return plain, plain * features.spread(
        np.inf if _has_opposite(t) else _NEGATION for t in templates
    )


def _price(feature: Feature) -> float:
    price = 1 + _FURTHER_LINK * max(depth_of(feature.concept) - 1, 0)
    for part in parts_of(feature.concept):
        match part:
            case Instance() if part is feature.concept:
                price -= _DIGIT
            case Instance():
                price += _DIGIT
            case Some(role, fillers, at_least):
                conditions = sum(filler != AllOf(()) for filler in fillers)
                price += _COUNT * (at_least > 1) + _INVERSE * (role.position > 0)
                price += _FURTHER_CONDITION * max(conditions - 1, 0)
            case AllOf(parts):
                price += _FURTHER_CONDITION * max(len(parts) - 1, 0)
            case Range(low, high):
                digits = re.sub(r"\D", "", str(high if low is None else low)).strip("0")
                price += _BOUND + _DIGIT * min(len(digits), 5)
            case Equals():
                price += _DIGIT / 2
    return price


def _names_an_individual(feature: Feature) -> bool:
    """A link that picks one of a few nodes counts as an attribute, and has its full weight."""
    nested = feature.family == "paths" and feature.kind != "term"
    return nested or (feature.family == "neighbours" and feature.weight < 1)


def _has_opposite(feature: Feature) -> bool:
    """ "not x < 3" would be "x ≥ 3" in disguise, and true of missing values too."""
    return feature.kind == "threshold"
