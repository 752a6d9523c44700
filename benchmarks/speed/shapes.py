"""Generated graphs of different shapes, on which every command can run.

Each has the class `item` in planted groups, the attribute `kind` that names the group of most
items, the relation `tagged`, and a rule for `fan`.
"""

import random
from collections.abc import Callable, Iterator

GROUPS = 8
Shape = Callable[[random.Random], Iterator[str]]


def _of_group(item: int, among: int, rng: random.Random) -> int:
    """Seven times in ten, a number that leaves the same remainder as the item."""
    drawn = rng.randrange(among)
    return drawn - drawn % GROUPS + item % GROUPS if rng.random() < 0.7 else drawn


def _items(items: int, tags: int, each: int, rng: random.Random) -> Iterator[str]:
    yield "fan(X) :- tagged(X, T), featured(T)."
    yield from (f"featured(tag{tag})." for tag in range(0, tags, 50))
    for item in range(items):
        yield f"item(item{item}). tagged(item{item}, tag{item % GROUPS})."
        if item % 11 != 10:
            yield f'kind(item{item}, "kind {item % GROUPS}").'
        yield from (f"tagged(item{item}, tag{_of_group(item, tags, rng)})." for _ in range(each))


def small(rng: random.Random) -> Iterator[str]:
    """200 items with 5 of 80 tags"""
    return _items(200, 80, 4, rng)


def large(rng: random.Random) -> Iterator[str]:
    """50,000 items with 10 of 2,000 tags"""
    return _items(50_000, 2_000, 9, rng)


def wide(rng: random.Random) -> Iterator[str]:
    """10,000 items with 30 of 50,000 tags"""
    return _items(10_000, 50_000, 29, rng)


def deep(rng: random.Random) -> Iterator[str]:
    """2,000 items whose tags form 8 chains of `is_a`, each 500 deep"""
    yield from _items(2_000, 4_000, 2, rng)
    yield from (f"is_a(tag{tag}, tag{tag - GROUPS})." for tag in range(GROUPS, 4_000))


def many(rng: random.Random) -> Iterator[str]:
    """10,000 items in 3,000 nested classes, with 2,000 relations"""
    yield from _items(10_000, 80, 1, rng)
    yield from (f"class{n // 32 * 8 + n % 8}(X) :- class{n}(X)." for n in range(GROUPS, 3_000))
    for item in range(10_000):
        yield f"class{_of_group(item, 3_000, rng)}(item{item})."
        for _ in range(4):
            yield f"relation{_of_group(item, 2_000, rng)}(item{item}, tag{rng.randrange(80)})."


def hubs(rng: random.Random) -> Iterator[str]:
    """30,000 items, each linked to and from one of 3 items"""
    yield from _items(30_000, 400, 3, rng)
    for item in range(3, 30_000):
        yield f"follows(item{item}, item{item % 3}). follows(item{rng.randrange(3)}, item{item})."


SHAPES: tuple[Shape, ...] = (small, large, wide, deep, many, hubs)
