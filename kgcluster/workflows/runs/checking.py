"""Labels are found on the feature table. Here their own queries get the last word."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from kgcluster import cypher, progress
from kgcluster.graph.connection import Connection
from kgcluster.graph.facts import NodeIds
from kgcluster.workflows.labelling import Labelled

MOST_CHECKED = 500_000
"""Entities times labels. Beyond that, a query for each label would be most of the wait."""


def coverage(
    connection: Connection, nodes: NodeIds, labels: Sequence[Labelled], whole: bool
) -> NDArray[np.uint8]:
    """What the labels cover, as a snapshot holds it. `whole` is false for a sample."""

    def covered_by(label: Labelled) -> NDArray[np.bool_]:
        query = cypher.query("runs/covered", label=label.label.cypher)
        return np.isin(nodes, connection.read(query)[0]["nodes"])

    covered = [label.covered for label in labels]
    if whole and len(nodes) * len(labels) <= MOST_CHECKED:
        with progress.task("Checking labels"), ThreadPoolExecutor(2) as pool:
            covered[1:] = pool.map(covered_by, labels[1:])
    twins = (
        rows if label.twin is label.label else label.twin_covered
        for label, rows in zip(labels, covered, strict=True)
    )
    return np.array([np.packbits(rows) for rows in (*covered, *twins)])
