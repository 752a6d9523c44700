"""HBAM as in Fanizzi, d'Amato and Esposito: bisect the worst cluster around two medoids."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgcluster.engine.annealing import anneal
from kgcluster.engine.dependence import features_go_together
from kgcluster.engine.distances import CommitteeSpace, Space, as_ones, first_least
from kgcluster.engine.levels import NO_STRUCTURE, OVERVIEW_LEAVES, WEAK_STRUCTURE, Code
from kgcluster.engine.measures import lowest_usual, silhouettes
from kgcluster.engine.placing import overlap
from kgcluster.engine.tree import (
    MOST_CLUSTERS,
    Fit,
    Floats,
    Indices,
    Tree,
    check_request,
    fewer_clusters,
)
from kgcluster.errors import InputError

Search = Literal["alternate", "anneal"]

POOL = 128
JUDGES = 2048
ANNEALING_STEPS = 600


def fit_hbam(
    matrix: Any,
    variables: Indices | None = None,
    *,
    k: int | None = None,
    threshold: float | None = None,
    p: float = 1,
    unique_names: bool = False,
    max_iterations: int = 100,
    search: Search = "alternate",
    seed: int = 0,
    space: Space | None = None,
) -> Fit:
    """Split until there are k leaves, or no leaf's mean inner distance is above `threshold`.

    With neither, the level is chosen as for `hbam-profile`. A `space` replaces d_p.
    """
    ones = as_ones(matrix)
    check_request(ones.shape, k)
    if max_iterations < 1:
        raise InputError(f"max_iterations must be at least 1, not {max_iterations}.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"The threshold is a distance from 0 to 1, not {threshold}.")
    if search not in ("alternate", "anneal"):
        raise InputError(f"The search is alternate or anneal, not {search}.")
    space = space or CommitteeSpace.of(ones, p, unique_names)
    splitter = _Splitter(max_iterations, search, np.random.default_rng(seed))

    automatic = k is None and threshold is None
    most = k or (2 * OVERVIEW_LEAVES if automatic else MOST_CLUSTERS)
    nodes = _grown(space, splitter, most, threshold or 0.0)
    tree = _tree(nodes)
    found = len(tree.leaves)
    if automatic:
        code = Code(ones, variables, np.ones(space.size))
        if (level := code.best_level(tree.parent, tree.leaf)) > 1:
            tree = tree.cut(level)
        elif found > 1 and features_go_together(ones, None, variables):
            level = code.weak_level(tree.parent, tree.leaf)
            tree = replace(tree.cut(level), notes=(WEAK_STRUCTURE,))
        else:
            tree = replace(tree.cut(1), notes=(NO_STRUCTURE,))
    elif k and found < k:
        reason = "each is within the threshold" if threshold else None
        tree = replace(tree, notes=(fewer_clusters(found, k, reason),))
    elif not k and found == most:
        tree = replace(tree, notes=(f"Stopped at the limit of {most:,} clusters.",))
    return _described(ones, space, tree, nodes[: len(tree.parent)])


class _Node(NamedTuple):
    parent: int
    rows: Indices
    medoid: int
    spread: float
    """The mean distance between two of its rows."""
    pivot: int
    """The row around which it was gathered. It is the medoid, unless iteration was cut short."""


@dataclass(frozen=True)
class _Splitter:
    max_iterations: int
    search: Search
    rng: np.random.Generator

    def halves(self, space: Space) -> list[_Node]:
        """Two nodes, in the numbering of `space`."""
        halves = self._alternated(space, space.farthest_pair())
        if self.search == "alternate":
            return halves
        searched = self._alternated(space, self._annealed(space, halves))
        return min(halves, searched, key=lambda pair: _loss(space, pair))

    def _alternated(self, space: Space, pivots: tuple[int, ...]) -> list[_Node]:
        for _ in range(self.max_iterations):
            distances = space.to(np.array(pivots))
            second = distances[:, 1] < distances[:, 0]
            second[list(pivots)] = False, True
            sides = np.flatnonzero(~second), np.flatnonzero(second)
            halves = [
                _Node(0, rows, *space.centre(rows), pivot)
                for rows, pivot in zip(sides, pivots, strict=True)
            ]
            if all(half.medoid == half.pivot for half in halves):
                break
            pivots = tuple(half.medoid for half in halves)
        return halves

    def _annealed(self, space: Space, halves: list[_Node]) -> tuple[int, ...]:
        """A pair of medoids, found by swapping one at a time for a random row."""
        drawn = self.rng.choice(space.size, min(JUDGES, space.size), replace=False)
        medoids = [half.medoid for half in halves]
        judges = np.array([*medoids, *drawn[~np.isin(drawn, medoids)]])
        pool = min(POOL, len(judges))
        distances = space.within(judges).to(np.arange(pool)).T.copy()

        def swapped(pair: tuple[int, int]) -> tuple[int, int]:
            return pair[self.rng.integers(2)], int(self.rng.integers(pool))

        def loss(pair: tuple[int, int]) -> float:
            return float(np.minimum(distances[pair[0]], distances[pair[1]]).sum())

        pair = anneal((0, 1), swapped, loss, ANNEALING_STEPS, self.rng)
        return tuple(sorted(int(judges[member]) for member in pair))


def _loss(space: Space, halves: list[_Node]) -> float:
    return float(space.to(np.array([half.medoid for half in halves])).min(axis=1).sum())


def _grown(space: Space, splitter: _Splitter, most: int, threshold: float) -> list[_Node]:
    everyone = np.arange(space.size)
    medoid, spread = space.centre(everyone)
    nodes = [_Node(-1, everyone, medoid, spread, medoid)]
    leaves = [0]
    while len(leaves) < most:
        worst = leaves.pop(first_least(-np.array([nodes[leaf].spread for leaf in leaves])))
        if nodes[worst].spread <= threshold:
            break
        rows = nodes[worst].rows
        leaves += [len(nodes), len(nodes) + 1]
        nodes += [
            _Node(worst, rows[half.rows], rows[half.medoid], half.spread, rows[half.pivot])
            for half in splitter.halves(space.within(rows))
        ]
    return nodes


def _tree(nodes: list[_Node]) -> Tree:
    leaf = np.zeros(len(nodes[0].rows), dtype=np.int64)
    for number, node in enumerate(nodes):
        leaf[node.rows] = number
    parent, medoid = np.array([(node.parent, node.medoid) for node in nodes]).T
    return Tree(parent, (np.arange(len(nodes)) + 1) // 2, medoid, leaf, np.ones(len(leaf)))


def _described(ones: csr_array, space: Space, tree: Tree, nodes: list[_Node]) -> Fit:
    """Add the scores and measures, and make the model."""
    pivots = ones[[node.pivot for node in nodes]].astype(np.bool_).toarray()
    within, nearest_other = np.zeros(space.size), np.full(space.size, np.inf)
    score: Floats = np.empty(space.size)
    for leaf in tree.leaves:
        rows = nodes[leaf].rows
        score[rows] = overlap(ones[rows], pivots[leaf])
        totals = space.totals(rows)
        within[rows] = totals[rows] / max(len(rows) - 1, 1)
        totals[rows] = np.inf
        np.minimum(nearest_other, totals / len(rows), out=nearest_other)
    measures = {
        "cohesion": np.array([1 - node.spread for node in nodes]),
        "silhouette": silhouettes(tree.parent, tree.leaf, within, nearest_other),
    }
    model = {"parent": tree.parent, "pivots": pivots, "floor": lowest_usual(tree.leaf, score)}
    return Fit(replace(tree, score=score, measures=measures), model)
