"""Facts about a set of nodes, as columns of arrays."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster.graph.values import plain
from kgcluster.logic.terms import Predicate

NodeIds = NDArray[np.int64]
"""Neo4j's internal ids. They hold for one command only, since deleted ids are used again."""


class Facts(NamedTuple):
    """The distinct facts of one predicate in which a given node stands at `position`.

    Fact i is about `nodes[rows[i]]`. `columns` maps each other position to its arguments: node ids
    as int64, or values as objects. A predicate that mixes the two in one position gives several.
    """

    predicate: Predicate
    position: int
    rows: NDArray[np.int64]
    columns: dict[int, NDArray[Any]]


class Block(NamedTuple):
    """Aligned columns; the first says which of the nodes each row is about."""

    rows: NodeIds
    columns: tuple[NDArray[Any], ...] = ()


def joined(blocks: list[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    columns = zip(*(block.columns for block in blocks), strict=True)
    return Block(
        np.concatenate([block.rows for block in blocks]), tuple(map(np.concatenate, columns))
    )


def ids(values: Collection[int]) -> NodeIds:
    return np.fromiter(values, np.int64, len(values))


def objects(values: Collection[Any]) -> NDArray[Any]:
    simple = {str, int, float, bool}.issuperset(map(type, values))
    return np.fromiter(values if simple else map(plain, values), object, len(values))
