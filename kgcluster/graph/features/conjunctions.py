"""Several conditions on one and the same link or fact: "a car that is short and closed"."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster.graph.features.columns import Columns, incidence
from kgcluster.graph.features.features import Feature
from kgcluster.graph.features.lifting import Fillers, Lift
from kgcluster.logic.concepts import Concept, Some, all_of, depth_of

_CELLS = 30_000_000
"""Facts times conjunctions."""
_PER_NUMBER = 6


class _Condition(NamedTuple):
    position: int
    concept: Concept
    holds: NDArray[np.bool_]
    """Per fact."""


def conjunctions(lift: Lift, arguments: list[Fillers], most: int, longest: int) -> Columns:
    """Joins up to `longest` of `most` conditions, where that says more than each alone."""
    budget = min(_CELLS // len(lift.rows), most**2)
    conditions = _conditions(arguments, min(most, int((2 * budget) ** 0.5)))
    if len(conditions) < 2:
        return Columns.of_rows(lift.size, [])
    holds = np.array([condition.holds for condition in conditions])
    subjects = incidence(lift.rows, np.arange(len(lift.rows)), (lift.size, len(lift.rows)), bool)
    alone = (subjects @ holds.T).T
    found: list[tuple[Feature, NDArray[np.int64]]] = []
    seen = {column.tobytes() for column in alone}
    growing: list[tuple[int, ...]] = [(at,) for at in range(len(conditions))]
    for chosen in growing:
        rest = range(chosen[-1] + 1, len(conditions))
        if len(chosen) == longest or (budget := budget - len(rest)) < 0:
            break
        joint = (subjects @ (holds[rest.start :] & holds[list(chosen)].all(axis=0)).T).T
        apart = alone[rest.start :] & alone[list(chosen)].all(axis=0)
        telling = (joint.sum(axis=1) >= 2) & (joint != apart).any(axis=1)
        for offset in np.flatnonzero(telling).tolist():
            if (key := joint[offset].tobytes()) not in seen:
                seen.add(key)
                growing.append((*chosen, rest[offset]))
                feature = _feature(lift, [conditions[at] for at in growing[-1]])
                found.append((feature, np.flatnonzero(joint[offset])))
    return Columns.of_rows(lift.size, found)


def _conditions(arguments: list[Fillers], most: int) -> list[_Condition]:
    """The simplest of those that split the facts most evenly."""
    ranked = []
    for index, (_, codes, columns) in enumerate(arguments):
        facts = np.bincount(codes[codes >= 0], minlength=columns.matrix.shape[0]) @ columns.matrix
        share, features = facts / len(codes), columns.features
        depths = features.spread(depth_of(template.concept) for template in features.templates)
        merit = share * (1 - share) / (1 + depths) ** 2
        best = np.argsort(-merit, kind="stable")[: 8 * most]
        ranked += [(-merit[at], index, int(at)) for at in best if merit[at] and facts[at] > 2]
    chosen: dict[bytes, _Condition] = {}
    thresholds: Counter[tuple[int, str]] = Counter()
    for _, index, at in sorted(ranked):
        position, codes, (matrix, features) = arguments[index]
        feature = features[at]
        thresholds[index, feature.attribute] += feature.kind == "threshold"
        if len(chosen) < most and thresholds[index, feature.attribute] <= _PER_NUMBER:
            holds = np.append(matrix[:, [at]].toarray(), False)[codes]
            chosen.setdefault(holds.tobytes(), _Condition(position, feature.concept, holds))
    return list(chosen.values())


def _feature(lift: Lift, conditions: list[_Condition]) -> Feature:
    fillers = (all_of(c.concept for c in conditions if c.position == at) for at in lift.role.others)
    concept = Some(lift.role, tuple(fillers))
    family = "paths" if depth_of(concept) > 1 else "links" if lift.role.arity == 2 else "arguments"
    return Feature(concept, family)
