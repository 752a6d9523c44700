"""What lies above some nodes, in all hierarchies at once."""

from collections import defaultdict

import numpy as np

from kgcluster import cypher
from kgcluster.graph.batches import in_chunks
from kgcluster.graph.bindings import Link, Walk
from kgcluster.graph.compiler.patterns import path_pattern
from kgcluster.graph.connection import Connection
from kgcluster.graph.facts import Block, NodeIds, ids, joined
from kgcluster.graph.pull import pull
from kgcluster.logic.terms import Predicate


def ancestors(
    connection: Connection, upward: frozenset[Link], nodes: NodeIds
) -> tuple[NodeIds, NodeIds]:
    """Pairs of a position in `nodes` and an ancestor of that node. No node is its own ancestor."""
    blocks = [Block(ids([]), (ids([]),))]
    if upward:
        path = path_pattern(Walk(steps=upward), "term", "ancestor")
        found = in_chunks(connection, cypher.query("rules/ancestors", path=path), np.asarray(nodes))
        blocks += [Block(ids(rows) + start, (ids(above),)) for start, (rows, above) in found]
    rows, (above,) = joined(blocks)
    return rows, above


def _parents(
    connection: Connection, upward: frozenset[Link], nodes: NodeIds
) -> tuple[NodeIds, NodeIds]:
    for facts in pull(connection, None, nodes, {Predicate("up", 2): list(upward)}):
        if facts.position == 0:
            return facts.rows, facts.columns[1]
    return ids([]), ids([])


def shortest_path(
    connection: Connection, upward: frozenset[Link], start: int, end: int
) -> list[tuple[str, int, int]]:
    """The links of one path of at least one step, each as its type, start node and end node.

    Searched here over the links above `start`: Neo4j's own search takes minutes on a deep chain.
    """
    above = np.append(ancestors(connection, upward, ids([start]))[1], start)
    steps: dict[int, list[tuple[int, Link]]] = defaultdict(list)
    for link in sorted(upward, key=repr):
        rows, ends = _parents(connection, frozenset([link]), above)
        for lower, higher in zip(above[rows].tolist(), ends.tolist(), strict=True):
            steps[lower].append((higher, link))
    came_from: dict[int, tuple[int, Link]] = {}
    queue = [start]
    for lower in queue:
        for higher, link in steps[lower]:
            if higher not in came_from:
                came_from[higher] = lower, link
                queue.append(higher)
    path: list[tuple[str, int, int]] = []
    while end in came_from and (end != start or not path):
        lower, link = came_from[end]
        path.append((link.token, end, lower) if link.flipped else (link.token, lower, end))
        end = lower
    return path[::-1]
