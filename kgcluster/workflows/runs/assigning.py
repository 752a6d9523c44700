"""Whether a stored run still fits the graph, and bringing it up to date."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from kgcluster.graph.features.pull import pull_features
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import RunRecord
from kgcluster.logic.concepts import depth_of
from kgcluster.results.run_uses import Assignment
from kgcluster.workflows.runs.describing import counted, now
from kgcluster.workflows.runs.fitting import digest, draw_sample
from kgcluster.workflows.runs.placing import conditions, place, placings, present, with_medoids
from kgcluster.workflows.runs.request import Request


def changes_since(knowledge: Knowledge, record: RunRecord) -> str | None:
    """A sentence or two on how the run's inputs have changed; None if they have not."""
    request = Request.of(record.outline.heading)
    new = gone = changed = 0
    otherwise = False
    for old in record.snapshots:
        differs = _inputs(knowledge, request, old) != old.inputs
        # A digest says nothing of what lies beyond the sample, the features or their depth.
        deep = any(depth_of(concept) > 1 for concept in conditions(record, old))
        if differs or deep or request.sample or request.has_committee:
            today = present(knowledge, record, old)
            new += int((today.old_row < 0).sum())
            gone += len(today.gone)
            changed += int(np.count_nonzero(~today.same & (today.old_row >= 0)))
            otherwise |= differs or today.relabelled
    counts = {"new": new, "changed": changed, "gone": gone}
    if listed := ", ".join(f"{count:,} {how}" for how, count in counts.items() if count):
        remedy = "`kgcluster assign` brings it up to date."
        return f"Its inputs have changed since this run (entities: {listed}). {remedy}"
    if otherwise:
        remedy = "Cluster again to use them."
        return f"Its inputs have changed since this run: there are other facts now. {remedy}"
    return None


def assigned(knowledge: Knowledge, record: RunRecord) -> tuple[Assignment, RunRecord | None]:
    """Where the new and changed entities go, and the run with them in it, unless it is the same."""
    request = Request.of(record.outline.heading)
    classes = [present(knowledge, record, old) for old in record.snapshots]
    snapshots = place(knowledge, request, classes)
    assignment = Assignment(
        run=record.outline.name,
        placed=tuple(
            placing
            for today, new in zip(classes, snapshots, strict=True)
            for placing in placings(record, today, new)
        ),
        removed=tuple(today.old.table.keys[row] for today in classes for row in today.gone),
        labels={cluster.id: cluster.label.text for cluster in record.outline.clusters},
        stored=False,
    )
    if not (assignment.placed or assignment.removed or any(c.relabelled for c in classes)):
        return assignment, None
    snapshots = [
        replace(with_medoids(new, old), inputs=_inputs(knowledge, request, old))
        for new, old in zip(snapshots, record.snapshots, strict=True)
    ]
    outline = replace(record.outline, heading=replace(record.outline.heading, assigned=now()))
    return assignment, counted(RunRecord(outline, snapshots))


def _inputs(knowledge: Knowledge, request: Request, snapshot: Snapshot) -> str:
    scope = snapshot.goal
    sample = draw_sample(knowledge, request, scope)
    return digest(pull_features(knowledge, scope if sample is None else sample, request.features))
