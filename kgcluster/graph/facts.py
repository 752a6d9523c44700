"""Facts about a set of nodes, as columns of arrays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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
