"""Labels for every node of a tree, in all four languages, with exact scores."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster import progress
from kgcluster.engine.enrichment import EnrichmentTest
from kgcluster.engine.tree import Indices, subtrees
from kgcluster.graph.features.columns import incidence
from kgcluster.graph.features.table import FeatureTable
from kgcluster.logic.concept_json import concept_to_json
from kgcluster.logic.concept_rules import as_body, as_concept
from kgcluster.logic.concepts import (
    ANYTHING,
    Concept,
    Is,
    Lacks,
    Under,
    all_of,
    conjuncts,
    parts_of,
)
from kgcluster.logic.english import english
from kgcluster.logic.owl import manchester
from kgcluster.logic.terms import Body
from kgcluster.results.labels import Enrichment, Label
from kgcluster.workflows.learners import OVERVIEW, Description, learner_for

if TYPE_CHECKING:
    from kgcluster.graph.knowledge import Knowledge

NO_DESCRIPTION = "no short description"
_ENRICHED = 10


class Labelled(NamedTuple):
    label: Label
    """Against all other entities of the scope. The root's is the scope itself."""
    twin: Label | None
    """Against the rest of the parent, and scored within it."""
    enriched: tuple[Enrichment, ...]
    covered: NDArray[np.bool_]
    """Per row, whether `label` is true of it."""
    twin_covered: NDArray[np.bool_]
    telling: Indices
    """The columns of the enriched features."""


def label_tree(
    knowledge: Knowledge,
    scope: Body,
    table: FeatureTable,
    parent: Indices,
    leaf: Indices,
    names: Sequence[str],
    learner: str = "search",
    seed: int = 0,
) -> Iterator[tuple[int, Labelled]]:
    """Each node with its labels. The table has the whole scope; `leaf` is -1 outside the tree.

    The leaves come early, as their members can be stored only once their labels are known.
    """
    under = np.pad(subtrees(parent), ((0, 0), (0, 1)))
    everyone = np.full(len(table), True)
    root = label_of(knowledge, scope, Description(ANYTHING, everyone, 0), names[0], under[0][leaf])
    root = replace(root, text=english(as_concept(scope)), notes=())
    yield 0, Labelled(root, None, (), everyone, everyone, np.zeros(0, int))
    if len(parent) == 1:
        return
    with progress.task("Labelling clusters", len(parent) - 1) as advance:
        finder = learner_for(table, learner, OVERVIEW, seed)
        enrichment = _Enrichment(table, leaf, len(parent))

        def label(
            name: str, members: NDArray[np.bool_], among: NDArray[np.bool_]
        ) -> tuple[Label, Description]:
            found = finder.describe(np.flatnonzero(members), np.flatnonzero(among & ~members))
            chance = finder.chance(found, members, among)
            return label_of(knowledge, scope, found, name, members, among, chance), found

        for node in sorted(range(1, len(parent)), key=set(parent.tolist()).__contains__):
            members, family = under[node].take(leaf), under[parent[node]].take(leaf)
            overall, found = label(names[node], members, everyone)
            twin, within = overall, found
            if not family.all():
                twin, within = label(f"{names[node]} twin", members, family)
            enriched, telling = enrichment.of(under[node][:-1], int(np.count_nonzero(members)))
            yield node, Labelled(overall, twin, enriched, found.covered, within.covered, telling)
            advance(1)


def label_of(
    knowledge: Knowledge,
    scope: Body,
    found: Description,
    name: str,
    members: NDArray[np.bool_],
    among: NDArray[np.bool_] | None = None,
    chance: float = 0.0,
) -> Label:
    """The description in all its forms, scored on the rows `among`."""
    covered = found.covered if among is None else found.covered & among
    precision, recall = fit_scores(covered, members)
    body, whole = as_body(found.concept, scope), all_of([as_concept(scope), found.concept])
    goal = knowledge.datalog(body)
    label = Label(
        text=_text(found.concept),
        datalog=f"{_head(name)}(X) :- {goal}.",
        goal=goal,
        cypher=knowledge.cypher(body),
        owl=manchester(whole),
        concept=concept_to_json(whole),
        precision=precision,
        recall=recall,
        chance=chance,
        literals=found.literals,
    )
    if not label.weak:
        return label
    note = f"No short label does much better than chance: F1 {label.f1:.2f} against {chance:.2f}."
    return replace(label, notes=(note,))


class _Enrichment:
    def __init__(self, table: FeatureTable, leaf: Indices, nodes: int) -> None:
        rows = np.flatnonzero(leaf >= 0)
        self._table = table
        self._held = table.counts
        self._by_leaf = incidence(leaf[rows], rows, (nodes, len(table))) @ table.matrix
        self._test = EnrichmentTest(self._held, len(table))

    def of(self, leaves: NDArray[np.bool_], size: int) -> tuple[tuple[Enrichment, ...], Indices]:
        hits = self._by_leaf[np.flatnonzero(leaves)].sum(axis=0, dtype=np.int64)
        columns, fdr = self._test.of(hits, size, _ENRICHED)
        others = len(self._table) - size
        listed = tuple(
            Enrichment(
                self._table.features[at].name, count, count / size, (held - count) / others, q
            )
            for at, count, held, q in zip(
                columns,
                hits[columns].tolist(),
                self._held[columns].tolist(),
                fdr.tolist(),
                strict=True,
            )
        )
        return listed, columns


def fit_scores(covered: NDArray[np.bool_], members: NDArray[np.bool_]) -> tuple[float, float]:
    """Precision and recall."""
    hits, found, size = (
        int(np.count_nonzero(rows)) for rows in (covered & members, covered, members)
    )
    return hits / max(found, 1), hits / max(size, 1)


def _text(concept: Concept) -> str:
    if concept == ANYTHING:
        return NO_DESCRIPTION
    parts = conjuncts(concept)
    lacking = [part for part in parts if isinstance(part, Lacks)]
    named = any(isinstance(part, Is | Under) for part in parts_of(concept))
    is_rest = len(lacking) == len(parts) and (len(parts) > 1 or named)
    return ("the rest: " if is_rest else "") + english(concept)


def _head(name: str) -> str:
    """ "animal-1/3" as a predicate: animal_1_3."""
    words = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
    return words if words[:1].isalpha() else f"cluster_{words}"
