"""A tree over flat clusters, made by merging the two whose profiles differ least."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster.engine.moves import Profiles
from kgcluster.engine.tree import Floats, Indices, cut_homes


class Dendrogram(NamedTuple):
    """`parent` and `step` are as in `Tree`. Of two siblings, the larger comes first."""

    parent: Indices
    step: Indices
    node_of: Indices
    """Per cluster, its leaf."""

    @property
    def leaf_count(self) -> int:
        return (len(self.parent) + 1) // 2

    def cut(self, k: int) -> "Dendrogram":
        home = cut_homes(self.parent, self.step, k)
        kept = home.max() + 1
        return Dendrogram(self.parent[:kept], self.step[:kept], home[self.node_of])


def merge_clusters(profiles: Profiles, min_size: float = 0) -> Dendrogram:
    """Merge by least loss, ‖A‖ + ‖B‖ − ‖A + B‖. A cluster under `min_size` gets no leaf."""
    gram = products(profiles.sums)
    sizes = profiles.sizes.copy()
    count = len(sizes)
    alive = np.ones(count, dtype=np.bool_)
    squares = gram.diagonal()
    loss = _loss(squares[:, None], squares, gram)
    np.fill_diagonal(loss, np.inf)

    merges: list[tuple[int, int]] = []
    forced = 0
    for _ in range(count - 1):
        small = np.flatnonzero(alive & (sizes < min_size))
        a, b = divmod(int((loss[small] if len(small) else loss).argmin()), count)
        if len(small):
            a, forced = int(small[a]), forced + 1
        kept, gone = (a, b) if sizes[a] >= sizes[b] else (b, a)
        merges.append((kept, gone))
        sizes[kept] += sizes[gone]
        gram[kept] += gram[gone]
        gram[:, kept] += gram[:, gone]
        alive[gone] = False
        loss[kept] = loss[:, kept] = np.where(
            alive, _loss(squares[kept], squares, gram[kept]), np.inf
        )
        loss[gone] = loss[:, gone] = loss[kept, kept] = np.inf
    return _undone(merges).cut(count - forced)


def products(sums: NDArray[np.float32]) -> Floats:
    """Of each two columns, rounded so that the number of BLAS threads cannot decide a tie."""
    gram = np.zeros((sums.shape[1],) * 2)
    for start in range(0, len(sums), 4096):
        block = sums[start : start + 4096].astype(np.float64)
        gram += block.T @ block
    return gram.astype(np.float32).astype(np.float64)


def _loss(a_squared: Floats, b_squared: Floats, product: Floats) -> Floats:
    joined = np.sqrt(np.maximum(a_squared + b_squared + 2 * product, 0))
    loss: Floats = np.sqrt(a_squared) + np.sqrt(b_squared) - joined
    return loss


def _undone(merges: list[tuple[int, int]]) -> Dendrogram:
    """Read the merges backwards, as splits."""
    parent = [-1]
    node_of = np.zeros(len(merges) + 1, dtype=np.int64)
    for kept, gone in reversed(merges):
        parent += [int(node_of[kept])] * 2
        node_of[kept], node_of[gone] = len(parent) - 2, len(parent) - 1
    return Dendrogram(np.array(parent), (np.arange(len(parent)) + 1) // 2, node_of)
