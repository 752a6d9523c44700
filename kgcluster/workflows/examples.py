"""From the user's own examples to their label."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kgcluster.engine.label_search import leaking_feature
from kgcluster.errors import InputError
from kgcluster.graph.facts import NodeIds
from kgcluster.graph.features.neighbourhood import Layer
from kgcluster.graph.features.options import FeatureOptions
from kgcluster.graph.features.pull import pull_features
from kgcluster.graph.features.table import FeatureTable
from kgcluster.logic.concept_rules import as_body
from kgcluster.logic.concepts import some
from kgcluster.logic.terms import Body, Predicate, local_name
from kgcluster.results.labels import Label
from kgcluster.workflows.entity_lists import Names, nodes_named, one_of
from kgcluster.workflows.labelling import label_of
from kgcluster.workflows.learners import EXACT, learner_for

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge


def label_examples(
    knowledge: Knowledge,
    given: Names,
    denied: Names | None,
    among: str | None,
    options: FeatureOptions,
    name: str,
    learner: str,
) -> Label:
    options = _without_the_answer(knowledge, options, given, denied or given)
    scope = None if among is None else knowledge.scope(among)
    members = None if scope is None else knowledge.instances(scope)
    positives = nodes_named(knowledge, given.listed.names, given.origin, members)
    if denied is None and not given.listed.marked_negative:
        scope = scope or _widest_class(knowledge, pull_features(knowledge, positives, options))
        table = pull_features(knowledge, scope, options)
    else:
        origin, listed = denied or given
        negatives = nodes_named(knowledge, listed.marked_negative or listed.names, origin, members)
        _refuse_contradiction(knowledge, positives, negatives)
        table = pull_features(knowledge, np.append(positives, negatives), options)
        scope = scope or _shared_class(knowledge, table) or one_of(knowledge, table.nodes)
    return _learnt(knowledge, scope, table, np.isin(table.nodes, positives), name, learner)


def _learnt(
    knowledge: Knowledge,
    scope: Body,
    table: FeatureTable,
    is_positive: NDArray[np.bool_],
    name: str,
    learner: str,
) -> Label:
    if is_positive.all():
        raise InputError("Every entity of the class is a positive example. Give --negative too.")
    finder = learner_for(table, learner, EXACT)
    found = finder.describe(np.flatnonzero(is_positive), np.flatnonzero(~is_positive))
    covered = np.isin(table.nodes, knowledge.instances(as_body(found.concept, scope)))
    chance = finder.chance(found, is_positive, np.full(len(table), True))
    label = label_of(
        knowledge, scope, found._replace(covered=covered), name, is_positive, None, chance
    )
    notes = [*table.notes, *label.notes]
    if (leak := leaking_feature(table.matrix, is_positive)) is not None:
        feature = table.features[leak]
        names = " ".join(
            f"--exclude {n}" for n in sorted(local_name(p.name) for p in feature.predicates)
        )
        notes.append(
            f'One feature alone reproduces the examples: "{feature.name}". If it only restates '
            f"them, add {names}."
        )
    return replace(label, notes=tuple(notes))


def _without_the_answer(
    knowledge: Knowledge, options: FeatureOptions, *files: Names
) -> FeatureOptions:
    """A file of examples such as `active(d1).` may have been loaded as facts too."""
    stated = {name for file in files for name in file.listed.predicates}
    loaded = [
        p.name for p in knowledge.predicates() if p.arity == 1 and local_name(p.name) in stated
    ]
    return replace(options, exclude=[*options.exclude, *loaded])


def _refuse_contradiction(knowledge: Knowledge, positives: NodeIds, negatives: NodeIds) -> None:
    if len(both := np.intersect1d(positives, negatives)):
        listed = ", ".join(sorted(knowledge.nodes.describe(both).names)[:3])
        raise InputError(f"Some examples are both positive and negative, such as {listed}.")


def _shared_classes(knowledge: Knowledge, table: FeatureTable) -> list[Body]:
    """The classes of all the rows, the most specific first; else a role that they all play."""
    assert table.source is not None
    layer = Layer(table.source, table.nodes)
    classes = [concept for concept, rows in layer.classes.items() if len(rows) == len(table)]
    classes.sort(key=lambda concept: -len(knowledge.above(Predicate(concept.name, 1))))
    if classes:
        return [as_body(concept) for concept in classes]
    played = [link for link in layer.relations.values() if len(np.unique(link.rows)) == len(table)]
    return [as_body(some(min(played, key=lambda link: len(link.rows)).role))] if played else []


def _shared_class(knowledge: Knowledge, table: FeatureTable) -> Body | None:
    return next(iter(_shared_classes(knowledge, table)), None)


def _widest_class(knowledge: Knowledge, positives: FeatureTable) -> Body:
    if classes := _shared_classes(knowledge, positives):
        return max(classes, key=lambda body: len(knowledge.instances(body)))
    raise InputError("The positive examples share no class. Give --negative, or a --class.")
