"""Looking up many nodes at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kgcluster.graph.facts import NodeIds


def distinct(*nodes: NodeIds) -> NodeIds:
    """The nodes, each once, in ascending order. -1 is no node."""
    size = max((int(part.max(initial=0)) for part in nodes), default=0) + 2
    if not _dense(size, sum(map(len, nodes))):
        return np.setdiff1d(np.concatenate(nodes), [-1])
    seen = np.zeros(size, dtype=np.bool_)
    for part in nodes:
        seen[part] = True
    return np.flatnonzero(seen[:-1])


def positions_in(nodes: NodeIds, wanted: NodeIds) -> NDArray[np.int64]:
    """Where each wanted node stands among `nodes`, which are distinct; -1 if it does not."""
    return locator(nodes, len(wanted))(wanted)


def locator(nodes: NodeIds, lookups: int = 0) -> Callable[[NodeIds], NDArray[np.int64]]:
    """`positions_in`, prepared for being asked many times."""
    size = int(nodes.max(initial=0)) + 3
    if _dense(size, len(nodes) + lookups):
        table = np.full(size, -1)  # its ends are for -1, and for the nodes above all of these
        table[nodes + 1] = np.arange(len(nodes))
        return lambda wanted: table.take(wanted + 1, mode="clip")
    order = np.argsort(nodes)

    def search(wanted: NodeIds) -> NDArray[np.int64]:
        found = order.take(np.searchsorted(nodes, wanted, sorter=order), mode="clip")
        return np.where(nodes[found] == wanted, found, -1)

    return search


def _dense(size: int, count: int) -> bool:
    """Whether a table indexed by node id beats sorting, as it usually does."""
    return size <= 8 * count + 2**16
