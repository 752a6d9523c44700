"""Least general generalisations of most specific concepts.

An entity's most specific concept is the clause of all the facts within some links of it, unfolded
into a tree: each path has variables of its own. On trees, θ-subsumption takes polynomial time, so
every result can be reduced.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from kgcluster.logic.concepts import (
    Concept,
    Is,
    Some,
    all_of,
    conjuncts,
    parts_of,
)

WIDTH = 16
"""How many conditions on links a result keeps about one entity: the most detailed."""


def subsumes(general: Concept, specific: Concept) -> bool:
    """θ-subsumption: the variables of the first can be mapped so that it is part of the second."""
    known = conjuncts(specific)
    return all(
        part in known or (isinstance(part, Some) and any(_maps_to(part, other) for other in known))
        for part in conjuncts(general)
    )


def lgg(first: Concept, second: Concept, width: int = WIDTH) -> Concept:
    """The most specific concept that subsumes both, if `width` cuts nothing off."""

    @cache
    def generalised(left: Concept, right: Concept) -> Concept:
        if left == right:
            return left
        theirs = conjuncts(right)
        by_role = defaultdict(list)
        for other in theirs:
            if isinstance(other, Some):
                by_role[other.role].append(other)
        shared = [part for part in conjuncts(left) if not isinstance(part, Some) and part in theirs]
        links = [
            Some(mine.role, tuple(map(generalised, mine.fillers, other.fillers)))
            for mine in conjuncts(left)
            if isinstance(mine, Some)
            for other in by_role[mine.role]
        ]
        return all_of([*shared, *reduced(links, width)] if links else shared)

    return generalised(first, second)


def reduced(links: list[Some], width: int = WIDTH) -> list[Some]:
    """The links that no other one implies."""
    kept: list[Some] = []
    for link in sorted(dict.fromkeys(links), key=_detail, reverse=True):
        if not any(_maps_to(link, other) for other in kept):
            kept = [other for other in kept if not _maps_to(other, link)] + [link]
        if len(kept) == width:
            break
    return kept


def with_constants_alone(concept: Concept) -> Concept:
    """Drops what is said about an entity that the concept names, as that is true anyway."""
    parts = conjuncts(concept)
    if named := [part for part in parts if isinstance(part, Is)]:
        return named[0]
    return all_of(
        Some(p.role, tuple(map(with_constants_alone, p.fillers))) if isinstance(p, Some) else p
        for p in parts
    )


def pruned(concept: Concept, is_as_good: Callable[[Concept], bool]) -> Concept:
    """Drops each condition, the longest first and at any depth, without which it is as good."""
    kept = list(conjuncts(concept))
    for part in sorted(kept, key=_detail)[::-1]:
        if is_as_good(all_of(others := [other for other in kept if other != part])):
            kept = others
    for index, part in enumerate(kept):
        for position in range(len(part.fillers) if isinstance(part, Some) else 0):
            kept[index] = _with_pruned_filler(kept, index, position, is_as_good)
    return all_of(kept)


def _with_pruned_filler(
    parts: list[Concept], index: int, position: int, is_as_good: Callable[[Concept], bool]
) -> Some:
    link = parts[index]
    assert isinstance(link, Some)

    def with_filler(filler: Concept) -> Some:
        return Some(link.role, (*link.fillers[:position], filler, *link.fillers[position + 1 :]))

    def serves(filler: Concept) -> bool:
        return is_as_good(all_of([*parts[:index], with_filler(filler), *parts[index + 1 :]]))

    return with_filler(pruned(link.fillers[position], serves))


def _maps_to(link: Some, other: Concept) -> bool:
    return (
        isinstance(other, Some)
        and other.role == link.role
        and all(map(subsumes, link.fillers, other.fillers))
    )


def _detail(link: Concept) -> int:
    return sum(1 for _ in parts_of(link))
