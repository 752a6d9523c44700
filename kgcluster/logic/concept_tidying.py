"""Clauses as the shortest concept that says the same."""

from collections.abc import Collection, Sequence
from functools import reduce
from typing import Any

from kgcluster.logic.concepts import (
    ANYTHING,
    Concept,
    Equals,
    Is,
    Lacks,
    Range,
    Role,
    Some,
    Under,
    all_of,
    any_of,
)
from kgcluster.logic.english import english


def tidied(clauses: Sequence[Sequence[Concept]], single_valued: Collection[Role] = ()) -> Concept:
    """(a and b) or (a and c) becomes a and (b or c); two bounds on one number become a range."""
    if not clauses:
        return ANYTHING
    shared = [part for part in clauses[0] if all(part in clause for clause in clauses)]
    rests = [[part for part in clause if part not in shared] for clause in clauses]
    common = _conjunction(shared, single_valued)
    if not all(rests):
        return common
    branches = [_conjunction(rest, single_valued) for rest in rests]
    return all_of([common, any_of(_with_shared_links(branches))])


def _conjunction(parts: Sequence[Concept], single_valued: Collection[Role]) -> Concept:
    bounds: dict[Role, list[Range]] = {}
    absent: list[Concept] = []
    others: list[Concept] = []
    for part in parts:
        match part:
            case Some(role, (Range() as bound,), 1) if role in single_valued:
                bounds.setdefault(role, []).append(bound)
            case Lacks(negated):
                absent.append(negated)
            case _:
                others.append(part)
    ranges = [Some(role, (reduce(_overlap, found),)) for role, found in bounds.items()]
    return all_of([*others, *ranges, *map(Lacks, _with_shared_links(absent))])


def _overlap(first: Range, second: Range) -> Range:
    lows: list[Any] = [bound for bound in (first.low, second.low) if bound is not None]
    highs: list[Any] = [bound for bound in (first.high, second.high) if bound is not None]
    return Range(max(lows, default=None), min(highs, default=None))


def _with_shared_links(alternatives: Sequence[Concept]) -> list[Concept]:
    """ "colour is red or colour is green" becomes "colour is red or green"."""
    named: dict[Role, list[Concept]] = {}
    others: list[Concept] = []
    for alternative in alternatives:
        match alternative:
            case Some(role, (Equals() | Is() | Under() as name,), 1):
                named.setdefault(role, []).append(name)
            case _:
                others.append(alternative)
    return [
        *(Some(role, (any_of(sorted(names, key=english)),)) for role, names in named.items()),
        *others,
    ]
