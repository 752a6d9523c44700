"""Labelling a tree, while the server checks the labels so far and links their leaves' members."""

from __future__ import annotations

from concurrent.futures import Future
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kgcluster import cypher
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.workflows.labelling import Labelled, label_tree
from kgcluster.workflows.runs.describing import cluster_ids
from kgcluster.workflows.runs.fitting import Pulled
from kgcluster.workflows.runs.request import Request
from kgcluster.workflows.runs.storing import Linking, background

_MOST_CHECKED = 500_000
"""Entities times clusters. Beyond that, a query for each label would be most of the wait."""


def labelled(
    knowledge: Knowledge,
    request: Request,
    run: str,
    pulled: Pulled,
    snapshot: Snapshot,
    linking: Linking | None,
) -> tuple[list[Labelled], Snapshot]:
    """The labels by node, and the snapshot with what they cover."""
    nodes, parent = snapshot.table.nodes, snapshot.parent
    checked = request.sample is None and len(nodes) * len(parent) <= _MOST_CHECKED

    def covered_by(label: Labelled) -> NDArray[np.bool_]:
        """A label is found on the feature table, but its own query has the last word."""
        if not checked or label.twin is None:
            return label.covered
        query = cypher.query("runs/covered", label=label.label.cypher)
        return np.isin(nodes, knowledge.connection.read(query)[0]["nodes"])

    found: dict[int, Labelled] = {}
    coverage: dict[int, Future[NDArray[np.bool_]]] = {}
    names = cluster_ids(run, snapshot)
    with background() as checks:
        for node, label in label_tree(
            knowledge,
            pulled.scope,
            pulled.vocabulary,
            parent,
            snapshot.leaf,
            names,
            request.learner,
            request.seed,
        ):
            found[node], coverage[node] = label, checks.submit(covered_by, label)
            if linking is not None:
                linking.start(node, coverage[node].result)
        covered = [coverage[node].result() for node in range(len(parent))]
    labels = [found[node] for node in range(len(parent))]
    twins = (
        rows if label.twin is label.label else label.twin_covered
        for label, rows in zip(labels, covered, strict=True)
    )
    packed = np.array([np.packbits(rows) for rows in (*covered, *twins)])
    return labels, replace(snapshot, covered=packed)
