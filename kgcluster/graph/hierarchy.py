"""What lies above some nodes, in all hierarchies at once."""

import numpy as np

from kgcluster import cypher
from kgcluster.graph.bindings import Link, Walk
from kgcluster.graph.compiler.patterns import path_pattern
from kgcluster.graph.connection import Connection
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.pull import pull
from kgcluster.graph.surroundings import Block, ids, in_chunks, joined
from kgcluster.logic.terms import Predicate


def ancestors(
    connection: Connection, upward: frozenset[Link], nodes: NodeIds
) -> tuple[NodeIds, NodeIds]:
    """Pairs of a position in `nodes` and an ancestor of that node. No node is its own ancestor."""
    blocks = [Block(ids([]), (ids([]),))]
    if upward:
        path = path_pattern(Walk(steps=upward), "term", "ancestor", iter(["here", "link"]).__next__)
        found = in_chunks(connection, cypher.query("rules/ancestors", path=path), np.asarray(nodes))
        blocks += [Block(ids(rows) + start, (ids(above),)) for start, (rows, above) in found]
    rows, (above,) = joined(blocks)
    return rows, above


def parents(
    connection: Connection, upward: frozenset[Link], nodes: NodeIds
) -> tuple[NodeIds, NodeIds]:
    for facts in pull(connection, None, nodes, {Predicate("up", 2): list(upward)}):
        if facts.position == 0:
            return facts.rows, facts.columns[1]
    return ids([]), ids([])
