"""Looking up many nodes at once."""

import numpy as np

from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.features import Indices


def distinct(*nodes: NodeIds) -> NodeIds:
    """The nodes, each once, in ascending order. -1 is no node."""
    size = max((int(part.max(initial=0)) for part in nodes), default=0) + 2
    if not _dense(size, sum(map(len, nodes))):
        return np.setdiff1d(np.concatenate(nodes), [-1])
    seen = np.zeros(size, dtype=np.bool_)
    for part in nodes:
        seen[part] = True
    return np.flatnonzero(seen[:-1])


def positions_in(nodes: NodeIds, wanted: NodeIds) -> Indices:
    """Where each wanted node stands among `nodes`, which are distinct; -1 if it does not."""
    size = int(max(nodes.max(initial=0), wanted.max(initial=0))) + 2
    if _dense(size, len(nodes) + len(wanted)):
        position = np.full(size, -1)
        position[nodes] = np.arange(len(nodes))
        return position[wanted]
    if not len(nodes):
        return np.full(len(wanted), -1)
    order = np.argsort(nodes)
    found = order[np.searchsorted(nodes, wanted, sorter=order).clip(max=len(nodes) - 1)]
    return np.where(nodes[found] == wanted, found, -1)


def _dense(size: int, count: int) -> bool:
    """Whether a table indexed by node id beats sorting, as it usually does."""
    return size <= 8 * count + 2**16
