"""The main job: entities, features, a tree, labels, and the run in the graph."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from kgcluster.engine.tree import leaves_of
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import Entry, RunRecord, RunStore
from kgcluster.logic.terms import Body
from kgcluster.results.runs import Cluster, Run, RunHeading
from kgcluster.workflows.committees import CommitteeChoice
from kgcluster.workflows.methods import Fitted
from kgcluster.workflows.runs import describing, fitting, storing
from kgcluster.workflows.runs.comparing import stable_numbers
from kgcluster.workflows.runs.labelled import labelled
from kgcluster.workflows.runs.request import Request, run_name
from kgcluster.workflows.runs.sharing import extended
from kgcluster.workflows.runs.workers import Workers


def make_run(
    knowledge: Knowledge,
    request: Request,
    scopes: Sequence[Body],
    choice: CommitteeChoice,
    name: str | None,
    workers: Workers,
) -> Run:
    """Stored, unless the connection is read-only."""
    connection, runs = knowledge.connection, RunStore(knowledge.connection)
    classes = [
        fitting.pull(knowledge, request, choice, class_name, scope)
        for class_name, scope in zip(request.classes, scopes, strict=True)
    ]
    with workers.computing():
        snapshots, fitted = fitting.fit(knowledge, request, classes)
    # Labels name their clusters, so the run's name must be safe from others from here on.
    with nullcontext() if connection.read_only else connection.exclusive():
        entries = runs.entries()
        taken = [] if name and connection.read_only else [entry.heading.name for entry in entries]
        name = run_name(name, request.classes, taken)
        earlier = _predecessor(entries, request)
        numbers = stable_numbers(snapshots, runs.snapshots(earlier) if earlier else [])
        snapshots = [replace(one, number=n) for one, n in zip(snapshots, numbers, strict=True)]
        sequence = entries[-1].sequence + 1 if entries else 1
        at_once = request.sample is None and not connection.read_only
        draft = storing.begin(knowledge, snapshots) if at_once else None
        with storing.background() as pool:
            linkings = [
                storing.Linking(pool, draft, *numbered) if draft else None
                for numbered in enumerate(snapshots)
            ]
            record = _record(knowledge, request, name, classes, snapshots, fitted, linkings)
            if draft:
                draft.write_snapshots(record.snapshots)
                linked = sum(linking.finish(knowledge) for linking in linkings if linking)
                storing.publish(draft, record, sequence, linked)
        if request.sample is not None:
            record = extended(knowledge, record, sequence, workers)
    return replace(record.with_members(), stored=not connection.read_only)


def _predecessor(entries: Sequence[Entry], request: Request) -> Entry | None:
    """The latest run that asked for the same entities, by the same method."""

    def gist(one: Request) -> object:
        return one.classes, one.where, one.entities, one.method

    return next(
        (e for e in reversed(entries) if gist(Request.of(e.heading)) == gist(request)), None
    )


def _record(
    knowledge: Knowledge,
    request: Request,
    name: str,
    classes: Sequence[fitting.Pulled],
    snapshots: Sequence[Snapshot],
    fitted: Fitted,
    linkings: Sequence[storing.Linking | None],
) -> RunRecord:
    clusters: list[Cluster] = []
    finished = []
    notes = []
    for one, bare, tree, linking in zip(classes, snapshots, fitted.trees, linkings, strict=True):
        labels, snapshot = labelled(knowledge, request, name, one, bare, linking)
        finished.append(snapshot)
        clusters += describing.clusters_of(name, snapshot, one.vocabulary, labels, tree.measures)
        about = f"{one.name}: " if len(classes) > 1 else ""
        notes += [about + note for note in (*one.table.notes, *tree.notes)]
    heading = RunHeading(
        name=name,
        classes=request.classes,
        method=request.method,
        options=request.options,
        created=describing.now(),
        entities=0,
        features=sum(len(one.table.features) for one in classes),
        clusters=sum(len(leaves_of(snapshot.parent)) for snapshot in snapshots),
    )
    blocks = describing.blocks_of(name, snapshots, fitted.blocks)
    outline = Run(heading, tuple(clusters), blocks=tuple(blocks), notes=(*notes, *fitted.notes))
    return describing.counted(RunRecord(outline, finished))
