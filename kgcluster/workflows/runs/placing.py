"""A stored run against the graph as it is now: what has changed, and where newcomers belong."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster.engine.tree import Indices, Model, Placement
from kgcluster.errors import InputError
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.columns import incidence
from kgcluster.graph.features.features import Feature, Features
from kgcluster.graph.features.pull import table_of
from kgcluster.graph.features.table import FeatureTable
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import RunRecord
from kgcluster.logic.concept_json import concept_from_json
from kgcluster.logic.concepts import Concept, all_of, conjuncts
from kgcluster.logic.terms import Body
from kgcluster.results.run_uses import Placing
from kgcluster.workflows.methods import Population, family_of
from kgcluster.workflows.runs.comparing import identities, rows_among
from kgcluster.workflows.runs.fitting import SCORE_DIGITS, clustered_rows, job_of
from kgcluster.workflows.runs.request import Request


class Present(NamedTuple):
    """Today's entities of one class, with the features and the labels of a run."""

    old: Snapshot
    scope: Body
    table: FeatureTable
    covered: NDArray[np.uint8]
    """As in a snapshot."""
    old_row: Indices
    """Per row, the one that it had; -1 if it is new."""
    same: NDArray[np.bool_]
    """Per row, whether it has just the features that it had."""

    @property
    def gone(self) -> Indices:
        """The old rows that have no new one."""
        return np.setdiff1d(np.arange(len(self.old.table)), self.old_row)

    @property
    def relabelled(self) -> bool:
        """Whether some label has become true, or false, of an entity that is still there."""
        now, kept = replace(self.old, table=self.table, covered=self.covered), self.old_row >= 0
        return any(
            (now.covers(node)[kept] != self.old.covers(node)[self.old_row[kept]]).any()
            for node in range(len(self.covered))
        )


def conditions(record: RunRecord, snapshot: Snapshot) -> list[Concept]:
    """The labels and then the twin labels, by node, without the class that they all start with."""
    clusters = [record.cluster(snapshot, node) for node in range(len(snapshot.parent))]
    labels = [c.label for c in clusters] + [c.twin_label or c.label for c in clusters]
    scope, *_ = wholes = [conjuncts(concept_from_json(label.concept)) for label in labels]
    return [all_of(part for part in whole if part not in scope) for whole in wholes]


def present(
    knowledge: Knowledge, record: RunRecord, old: Snapshot, among: NodeIds | None = None
) -> Present:
    """All the entities of the snapshot's class, or just the given ones."""
    scope, fitted = old.goal, old.table.features
    labels = Features.of(Feature(concept, "label") for concept in conditions(record, old))
    both = table_of(knowledge, scope if among is None else among, Features.joined([fitted, labels]))
    table = replace(both, matrix=both.matrix[:, : len(fitted)], features=fitted)
    truths = both.matrix[:, len(fitted) :].T.tocsr()
    covered = np.array([np.packbits(truths[[at]].toarray()[0]) for at in range(len(labels))])
    old_row = rows_among(identities(table), identities(old.table))
    same = old_row >= 0
    same[same] = np.diff((table.matrix[same] != old.table.matrix[old_row[same]]).indptr) == 0
    return Present(old, scope, table, covered, old_row, same)


def place(knowledge: Knowledge, request: Request, classes: Sequence[Present]) -> list[Snapshot]:
    """New snapshots. An entity whose features are as they were stays where it was."""
    rows = [clustered_rows(now.table, request) for now in classes]
    if not any(map(len, rows)):
        nowhere = Placement(np.zeros(0, int), np.zeros(0), np.zeros(0, bool))
        return [_snapshot(now, rows[0], nowhere, now.old.model) for now in classes]
    if not all(map(len, rows)):
        raise InputError("A class of the run has no entities with features left. Cluster again.")
    populations = (Population(now.old.class_name, now.scope, now.table) for now in classes)
    placed = family_of(request.method).place(
        job_of(knowledge, request, populations),
        [now.old.model for now in classes],
        [_kept(now, now.old.leaf, -1)[at] for now, at in zip(classes, rows, strict=True)],
    )
    return list(map(_snapshot, classes, rows, placed.placements, placed.models))


def placings(record: RunRecord, now: Present, new: Snapshot) -> Iterator[Placing]:
    def cluster(node: int) -> str | None:
        return record.cluster(new, node).id if node >= 0 else None

    for row in np.flatnonzero(~now.same).tolist():
        old_row, leaf = now.old_row[row], new.leaf[row]
        yield Placing(
            *new.named(row),
            status="new" if old_row < 0 else "changed",
            cluster=cluster(leaf),
            before=None if old_row < 0 else cluster(now.old.leaf[old_row]),
            score=float(new.score[row]) if leaf >= 0 else None,
            fits_nowhere=bool(new.fits_nowhere[row]),
        )


def with_medoids(new: Snapshot, old: Snapshot) -> Snapshot:
    """Each cluster keeps its medoid if that is still a member, or else takes its best fit."""
    before = identities(old.table)
    medoid = rows_among([before[row] for row in old.medoid], identities(new.table))
    for node, row in enumerate(medoid.tolist()):
        members = new.holds(node)
        if row < 0 or not members[row]:
            medoid[node] = np.where(members, new.score, -1).argmax() if members.any() else -1
    return replace(new, medoid=medoid)


def _kept(now: Present, values: NDArray[Any], otherwise: float) -> NDArray[Any]:
    kept = np.full(len(now.table), otherwise, values.dtype)
    kept[now.same] = values[now.old_row[now.same]]
    return kept


def _snapshot(now: Present, rows: Indices, placement: Placement, model: Model) -> Snapshot:
    old, fresh = now.old, ~now.same[rows]
    leaf, score = _kept(now, old.leaf, -1), _kept(now, old.score, 0)
    fits_nowhere = _kept(now, old.fits_nowhere, False)
    leaf[rows[fresh]] = placement.leaf[fresh]
    score[rows[fresh]] = placement.score[fresh].round(SCORE_DIGITS)
    fits_nowhere[rows[fresh]] = placement.fits_nowhere[fresh]
    soft = None
    if old.soft is not None:
        same = np.flatnonzero(now.same)
        soft = incidence(same, now.old_row[same], (len(now.table), len(old.table))) @ old.soft
    return replace(
        old,
        table=now.table,
        leaf=leaf,
        score=score,
        fits_nowhere=fits_nowhere,
        covered=now.covered,
        model=model,
        soft=soft,
    )
