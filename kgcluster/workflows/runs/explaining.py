"""An entity's way down the tree, from what the run stored."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from kgcluster.engine.tree import Decision, Reason
from kgcluster.errors import ReadOnlyError, UnknownNameError
from kgcluster.graph.features.features import Feature
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.runs.snapshot import Snapshot
from kgcluster.graph.runs.store import RunRecord
from kgcluster.logic.concepts import Lacks
from kgcluster.logic.english import english
from kgcluster.logic.terms import Entity, X, atoms_in, rewritten
from kgcluster.logic.vocabulary import IS_OR_UNDER
from kgcluster.results.reasoning import Proof
from kgcluster.results.run_uses import Brief, Evidence, Explanation, Step
from kgcluster.workflows.methods import family_of
from kgcluster.workflows.runs.comparing import identities

_CLUSTER_SLOT = re.compile(r"\{(?:([0-9]+):)?([0-9]+)\}")


def explanation(
    knowledge: Knowledge, record: RunRecord, snapshot: Snapshot, row: int
) -> Explanation:
    entity, run, leaf = snapshot.named(row), record.outline.name, int(snapshot.leaf[row])
    if leaf < 0:
        return Explanation(entity, run, None, None, False, ())
    features, prove = snapshot.table.features, _prover(knowledge, identities(snapshot.table)[row])

    def cluster_in_slot(slot: re.Match[str]) -> str:
        other = record.snapshots[int(slot[1])] if slot[1] else snapshot
        return f"#{other.number[int(slot[2])]}"

    def evidence(reason: Reason) -> Evidence:
        column, present, strength = reason
        if column >= len(features):
            text = snapshot.link_features[column - len(features)]
            text = ("" if present else "not: ") + _CLUSTER_SLOT.sub(cluster_in_slot, text)
            return Evidence(text, present, strength)
        feature = features[column]
        if present:
            return Evidence(feature.name, True, strength, prove(feature))
        return Evidence(english(Lacks(feature.concept)), False, strength)

    def step(decision: Decision) -> Step:
        return Step(
            Brief.of(record.cluster(snapshot, decision.node)),
            decision.score,
            Brief.of(record.cluster(snapshot, decision.runner_up)),
            decision.runner_up_score,
            tuple(map(evidence, decision.reasons)),
            exception=not snapshot.covers(decision.node)[row],
        )

    family = family_of(record.outline.heading.method)
    decisions = family.explain(snapshot.model, snapshot.table.matrix[[row]], row, leaf)
    return Explanation(
        entity,
        run,
        Brief.of(record.cluster(snapshot, leaf)),
        float(snapshot.score[row]),
        bool(snapshot.fits_nowhere[row]),
        tuple(map(step, decisions)),
    )


def _prover(knowledge: Knowledge, entity_id: str) -> Callable[[Feature], Proof | None]:
    """Gives the derivation of an inferred feature, as long as the graph still has one."""

    @cache
    def entity() -> Entity:
        return Entity(entity_id, knowledge.nodes.one(entity_id))

    @cache
    def prove(feature: Feature) -> Proof | None:
        read = (atom.predicate for atom, _ in atoms_in(feature.body))
        if not any(one == IS_OR_UNDER or knowledge.is_derived(one) for one in read):
            return None
        try:
            proof = knowledge.prove(rewritten(feature.body, lambda t: entity() if t == X else t))
        except (UnknownNameError, ReadOnlyError):
            return None
        return proof if proof and any(step.because == "rule" for step in proof.steps) else None

    return prove
