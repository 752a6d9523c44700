"""A label as a named rule, and the classes that its cluster nearly is."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from kgcluster.errors import InputError, UnknownNameError
from kgcluster.graph.features.features import Feature, Features
from kgcluster.graph.features.pull import table_of
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import RunRecord
from kgcluster.logic.concept_rules import as_body
from kgcluster.logic.concepts import Instance
from kgcluster.logic.printer import rule_text
from kgcluster.logic.terms import Atom, Rule, X
from kgcluster.results.run_uses import NearMatch
from kgcluster.results.runs import Named
from kgcluster.workflows.runs.comparing import identities, rows_among
from kgcluster.workflows.runs.placing import conditions

_NEARLY = 0.8
"""The share of their members, taken together, that a cluster and a class must have in common."""


def source_of(name: str) -> str:
    return f"adopted:{name}"


def rule_for(
    knowledge: Knowledge, record: RunRecord, snapshot: Snapshot, node: int, name: str
) -> str:
    """In full names, which a later load cannot make ambiguous."""
    cluster = record.cluster(snapshot, node)
    if node and not cluster.label.literals:
        raise InputError(f"No short rule describes {cluster.id}, so there is nothing to adopt.")
    try:
        knowledge.predicate(name, 1)
    except UnknownNameError:
        body = as_body(conditions(record, snapshot)[node], snapshot.goal)
        return rule_text(Rule(Atom(name, (X,)), body))
    raise InputError(
        f"{name} is a class already, and the rule would add to it. Choose another name; or, if "
        f"you adopted it, first run: kgcluster unload {source_of(name)}"
    )


def near_matches(knowledge: Knowledge, snapshot: Snapshot, node: int) -> Iterator[NearMatch]:
    """Among the entities of the run that are still there."""
    classes = [predicate for predicate in knowledge.predicates() if predicate.arity == 1]
    features = Features.of(Feature(Instance(one.name), "classes") for one in classes)
    table = table_of(knowledge, snapshot.goal, features)
    old_row = rows_among(identities(table), identities(snapshot.table))
    table = table.take(np.flatnonzero(old_row >= 0))
    members, held = snapshot.holds(node)[old_row[old_row >= 0]], table.counts
    shared = table.take(np.flatnonzero(members)).counts
    overlap = shared / np.maximum(members.sum() + held - shared, 1)

    def named(rows: NDArray[np.bool_]) -> tuple[Named, ...]:
        return tuple(Named(table.keys[row], table.names[row]) for row in np.flatnonzero(rows))

    for column in np.argsort(-overlap, kind="stable").tolist():
        if overlap[column] >= _NEARLY and held[column] < len(table):
            has = table.matrix[:, [column]].toarray()[:, 0]
            name = knowledge.short_name(classes[column])
            yield NearMatch(name, int(shared[column]), named(members & ~has), named(has & ~members))
