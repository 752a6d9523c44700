"""From fitted trees to clusters that a person can read."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from kgcluster.engine.tree import Floats, leaves_of, subtrees
from kgcluster.engine.vectors import membership
from kgcluster.graph.features.table import FeatureTable
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import RunRecord
from kgcluster.results.labels import Label
from kgcluster.results.runs import Block, Cluster, Members, Some
from kgcluster.workflows.labelling import Labelled, fit_scores
from kgcluster.workflows.methods import NodeBlock
from kgcluster.workflows.runs.comparing import reading_order

_HEAT_MAP_FEATURES = 40
_PER_LEAF = 5


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def cluster_ids(run: str, snapshot: Snapshot) -> list[str]:
    return [f"{run}/{number}" for number in snapshot.number.tolist()]


def clusters_of(
    run: str,
    snapshot: Snapshot,
    table: FeatureTable,
    labels: Sequence[Labelled],
    measures: dict[str, Floats],
) -> list[Cluster]:
    """By node, from labels found in `table`. `counted` fills in what depends on the members."""
    ids, rates = cluster_ids(run, snapshot), _rates(snapshot, table, labels)
    return [
        Cluster(
            id=ids[node],
            parent=ids[parent] if parent >= 0 else None,
            class_name=snapshot.class_name,
            size=0,
            label=labels[node].label,
            twin_label=labels[node].twin,
            medoid=snapshot.named(-1),
            members=Members(),
            measures={
                name: round(float(values[node]), 4)
                for name, values in measures.items()
                if math.isfinite(values[node])
            },
            telling=labels[node].enriched,
            missed=Some(),
            strays=Some(),
            rates=rates[node],
        )
        for node, parent in enumerate(snapshot.parent.tolist())
    ]


def counted(record: RunRecord) -> RunRecord:
    """The record with the sizes, scores and exceptions that its snapshots have."""
    outline, snapshots = record.outline, record.snapshots
    clusters = tuple(cluster for one in snapshots for cluster in _counted(record, one))
    heading = replace(outline.heading, entities=sum(len(one.table) for one in snapshots))
    return RunRecord(replace(outline, heading=heading, clusters=clusters), snapshots)


def _counted(record: RunRecord, snapshot: Snapshot) -> list[Cluster]:
    def some(which: NDArray[np.bool_]) -> Some:
        rows = np.flatnonzero(which)
        return Some.of(len(rows), (snapshot.named(int(row)) for row in rows))

    found = []
    for node in reading_order(snapshot.parent):
        cluster = record.cluster(snapshot, node)
        members, covered = snapshot.holds(node), snapshot.covers(node)
        twin = cluster.twin_label
        if twin is not None:
            family = snapshot.holds(snapshot.parent[node])
            twin = _scored(twin, snapshot.covers(node, twin=True) & family, members)
        found.append(
            replace(
                cluster,
                size=int(np.count_nonzero(members)),
                label=_scored(cluster.label, covered, members),
                twin_label=twin,
                medoid=snapshot.named(snapshot.medoid[node]),
                missed=some(members & ~covered),
                strays=some(covered & ~members),
            )
        )
    return found


def blocks_of(run: str, snapshots: Sequence[Snapshot], blocks: Sequence[NodeBlock]) -> list[Block]:
    ids = [cluster_ids(run, snapshot) for snapshot in snapshots]
    return [
        Block(relation, ids[a][from_node], ids[b][to_node], float(chance), int(links), value)
        for relation, (a, from_node), (b, to_node), chance, links, value in blocks
    ]


def _scored(label: Label, covered: NDArray[np.bool_], members: NDArray[np.bool_]) -> Label:
    precision, recall = fit_scores(covered, members)
    if (precision, recall) == (label.precision, label.recall):
        return label
    return replace(label, precision=precision, recall=recall, notes=())  # they quote the old scores


def _rates(
    snapshot: Snapshot, table: FeatureTable, labels: Sequence[Labelled]
) -> list[dict[str, float]]:
    """Per node, how common the leaves' most telling features are in it."""
    leaves = set(leaves_of(snapshot.parent).tolist())
    telling = [
        labels[node].telling[:_PER_LEAF].tolist()
        for node in reading_order(snapshot.parent)
        if node in leaves
    ]
    by_rank = (column for rank in zip_longest(*telling) for column in rank if column is not None)
    chosen = set([*dict.fromkeys(by_rank)][:_HEAT_MAP_FEATURES])
    # Leaf by leaf, so that the heat map shows a diagonal.
    columns = [*dict.fromkeys(column for leaf in telling for column in leaf if column in chosen)]
    rows, nodes = np.flatnonzero(snapshot.leaf >= 0), len(snapshot.parent)
    under = subtrees(snapshot.parent)
    held = table.matrix[:, columns][rows]
    counts = under @ (membership(snapshot.leaf[rows], nodes) @ held).toarray()
    sizes = under @ np.bincount(snapshot.leaf[rows], minlength=nodes)
    names = [table.features[column].name for column in columns]
    shares = (counts / sizes[:, None]).astype(float).round(3).tolist()
    return [dict(zip(names, row, strict=True)) for row in shares]
