"""From the classes of a request to a tree for each."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcluster.engine.tree import Indices
from kgcluster.errors import InputError
from kgcluster.graph.batches import chunks
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.features import Features
from kgcluster.graph.features.pull import pull_features
from kgcluster.graph.features.selection import Selection
from kgcluster.graph.features.table import FeatureTable
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.positions import positions_in
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.logic.printer import body_text
from kgcluster.logic.terms import Body, Predicate
from kgcluster.workflows.committees import CommitteeChoice
from kgcluster.workflows.methods import Fitted, Job, Population, family_of
from kgcluster.workflows.runs.request import Request

SCORE_DIGITS = 4
_DESCRIBED_AT_ONCE = 100_000


class Pulled(NamedTuple):
    """A class and its entities, with or without features."""

    name: str
    scope: Body
    table: FeatureTable
    vocabulary: FeatureTable
    """The same rows with all that a label may use, which is more than a committee has."""
    inputs: str


def pull(
    knowledge: Knowledge, request: Request, choice: CommitteeChoice, name: str, scope: Body
) -> Pulled:
    sample = draw_sample(knowledge, request, scope)
    table = choice.table(knowledge, scope, request.features, request.seed, among=sample)
    _require_features(name, table, request)
    if not request.has_committee:
        return Pulled(name, scope, table, table, digest(table))
    every = pull_features(knowledge, table.nodes, request.features)
    beside = every.take(positions_in(every.nodes, table.nodes))
    both = replace(
        beside,
        matrix=hstack([table.matrix, beside.matrix], "csr"),
        features=Features.joined([table.features, beside.features]),
    )
    return Pulled(name, scope, table, both, digest(every))


def draw_sample(knowledge: Knowledge, request: Request, scope: Body) -> NodeIds | None:
    """The entities whose ids hash lowest, so that node ids and file order play no part."""
    if request.sample is None:
        return None
    nodes = knowledge.instances(scope)
    if len(nodes) <= request.sample:
        return None
    salt = request.seed.to_bytes(4)
    hashes = (
        hashlib.blake2b(entity.encode(), digest_size=8, salt=salt).digest()
        for some in chunks(nodes, _DESCRIBED_AT_ONCE)
        for entity in knowledge.nodes.describe(some).ids
    )
    return nodes[np.argsort(np.fromiter(hashes, "S8"), kind="stable")[: request.sample]]


def clustered_rows(table: FeatureTable, request: Request) -> Indices:
    return np.arange(len(table)) if request.has_committee else np.flatnonzero(table.known)


def digest(table: FeatureTable) -> str:
    """Equal digests mean the same entities with the same features."""
    words = json.dumps([table.ids, table.features.to_json()]).encode()
    hashed = hashlib.sha256(words)
    for array in (table.matrix.indptr.astype(np.int64), table.matrix.indices.astype(np.int32)):
        hashed.update(array.data)
    return hashed.hexdigest()


def job_of(knowledge: Knowledge, request: Request, classes: Iterable[Population]) -> Job:
    """The job for these classes, without the entities of which nothing is known."""
    populations = [
        one if len(rows) == len(one.table) else one._replace(table=one.table.take(rows))
        for one in classes
        for rows in [clustered_rows(one.table, request)]
    ]
    excluded = Selection.of(knowledge, request.features).excluded
    return Job(
        request.method,
        populations,
        knowledge,
        frozenset(name for name in excluded if isinstance(name, Predicate)),
        request.seed,
        request.method_options,
    )


def fit(
    knowledge: Knowledge, request: Request, classes: Sequence[Pulled]
) -> tuple[list[Snapshot], Fitted]:
    """The snapshots still lack their numbers, and what their labels cover."""
    job = job_of(knowledge, request, (Population(c.name, c.scope, c.table) for c in classes))
    fitted = family_of(request.method).fit(job)
    snapshots = []
    for position, (one, tree) in enumerate(zip(classes, fitted.trees, strict=True)):
        rows, size = clustered_rows(one.table, request), len(one.table)
        leaf, score = np.full(size, -1), np.zeros(size)
        leaf[rows], score[rows] = tree.leaf, tree.score.round(SCORE_DIGITS)
        snapshot = Snapshot(
            class_name=one.name,
            scope=body_text(one.scope),
            inputs=one.inputs,
            table=one.table,
            parent=tree.parent,
            step=tree.step,
            number=np.arange(len(tree.parent)),
            medoid=rows[tree.medoid],
            leaf=leaf,
            score=score,
            fits_nowhere=np.zeros(size, np.bool_),
            covered=np.zeros((0, 0), np.uint8),
            model=fitted.models[position],
            link_features=fitted.link_features[position] if fitted.link_features else (),
        )
        if fitted.soft:
            cells = fitted.soft[position].tocoo()
            shape = size, len(tree.parent)
            soft = csr_array((cells.data, (rows[cells.row], cells.col)), shape=shape)
            snapshot = replace(snapshot, soft=soft)
        snapshots.append(snapshot)
    return snapshots, fitted


def _require_features(name: str, table: FeatureTable, request: Request) -> None:
    if not len(table):
        narrowed = f" with {request.where}" if request.where else ""
        raise InputError(f"There is nothing to cluster: no entity is a {name}{narrowed}.")
    if not table.known.any():
        unused = "".join(f"\n{key}: {why}" for key, why in table.left_out.items())
        raise InputError(
            f"There is nothing to cluster {name} by: no entity has a feature. Load facts about "
            f"them, or use fewer restrictions.{unused and ' These attributes gave none:'}{unused}"
        )
