"""The two ways to find a concept that covers some rows of a feature table and not others."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kgcluster.engine.label_pool import Prices
from kgcluster.engine.label_search import LabelSearch, covered_by
from kgcluster.engine.tree import Indices
from kgcluster.errors import InputError, did_you_mean
from kgcluster.graph.features.builder import Builder, Detail
from kgcluster.graph.features.columns import Columns
from kgcluster.graph.features.evaluation import Evaluator
from kgcluster.graph.features.neighbourhood import Layer
from kgcluster.graph.features.prices import reading_prices
from kgcluster.graph.features.specific import SpecificConcepts
from kgcluster.graph.features.table import FeatureTable
from kgcluster.logic.concept_tidying import tidied
from kgcluster.logic.concepts import Concept, Lacks, Some, conjuncts
from kgcluster.logic.lgg import lgg, pruned, with_constants_alone

Mask = NDArray[np.bool_]

LEARNERS = ("search", "lgg")
_MOST_BITS_TO_REFINE = 1_000_000
_MOST_RELATIONS_TO_REFINE = 1_000
_LGG_DEPTH = 2
_TOO_MANY_TO_SHARE_BY_CHANCE = 12


@dataclass(frozen=True)
class Effort:
    detail: Detail
    price: float
    """The F1 that a plain literal must earn."""
    max_literals: int
    max_in_all: int
    beam: int
    pool_words: int


OVERVIEW = Effort(
    Detail(17, 0.05, spare_depth=1, conditions=20, joined=2, detours=False), 0.02, 3, 5, 5, 12_000
)
"""For clusters, whose edges are soft: short labels, many of them, quickly."""
EXACT = Effort(Detail(99, 0.02, spare_depth=2, conditions=48, joined=3), 0.005, 4, 9, 10, 100_000)
"""For a user's own examples, which may follow a definition to the letter."""


class Description(NamedTuple):
    concept: Concept
    covered: Mask
    """Per row of the table."""
    literals: int


class Learner(Protocol):
    def describe(self, positives: Indices, negatives: Indices) -> Description: ...

    def chance(self, found: Description, members: Mask, among: Mask) -> float:
        """The F1 that such a label reaches on as many rows, drawn at random from those `among`."""


def check_learner(name: str) -> None:
    if name not in LEARNERS:
        hint = did_you_mean(name, LEARNERS)
        raise InputError(f"There is no learner {name}; choose search or lgg.{hint}")


def learner_for(table: FeatureTable, name: str, effort: Effort, seed: int = 0) -> Learner:
    check_learner(name)
    return Searcher(table, effort, seed) if name == "search" else Generaliser(table, seed)


class Searcher:
    """A few short clauses over the table's features, and finer and deeper ones if it is small."""

    def __init__(self, table: FeatureTable, effort: Effort, seed: int) -> None:
        columns = Columns(table.matrix, table.features)
        if table.source is not None and table.matrix.nnz <= _MOST_BITS_TO_REFINE:
            layer = Layer(table.source, table.nodes)
            if len(layer.relations) <= _MOST_RELATIONS_TO_REFINE:
                finer = Builder(effort.detail).columns(layer)
                columns = _plainest_of_each(Columns.beside(len(table), [columns, finer]))
        self._features = columns.features
        self._by_column = columns.matrix.tocsc()
        prices = Prices(*reading_prices(columns.features), effort.price)
        self._search = LabelSearch(
            columns.matrix,
            prices,
            seed,
            effort.max_literals,
            effort.max_in_all,
            effort.beam,
            effort.pool_words,
        )

    def describe(self, positives: Indices, negatives: Indices) -> Description:
        clauses = self._search.find(positives, negatives).clauses
        used = {at: self._features[at] for clause in clauses for at, _ in clause}
        concepts = [
            [Lacks(used[at].concept) if negated else used[at].concept for at, negated in clause]
            for clause in clauses
        ]
        numbers = (feature.concept for feature in used.values() if feature.kind == "threshold")
        concept = tidied(concepts, {part.role for part in numbers if isinstance(part, Some)})
        literals = len({literal for clause in clauses for literal in clause})
        return Description(concept, covered_by(clauses, self._by_column), literals)

    def chance(self, found: Description, members: Mask, among: Mask) -> float:
        size, covered = int(np.count_nonzero(members)), found.covered & among
        f1 = float(2 * np.count_nonzero(covered & members) / (size + np.count_nonzero(covered)))
        return self._search.chance(np.flatnonzero(among), size, found.literals, f1)


class Generaliser:
    """The least general generalisation of the members' most specific concepts."""

    def __init__(self, table: FeatureTable, seed: int) -> None:
        assert table.source is not None
        layer = Layer(table.source, table.nodes)
        depth = max(table.source.selection.options.depth, _LGG_DEPTH)
        self._specific = SpecificConcepts(layer, depth)
        self._holds = Evaluator(layer).holds
        self._seed = seed

    def describe(self, positives: Indices, negatives: Indices) -> Description:
        concept = self._without_idle_parts(self._generalised(positives), negatives)
        return Description(concept, self._holds(concept), len(conjuncts(concept)))

    def chance(self, found: Description, members: Mask, among: Mask) -> float:
        population, size = np.flatnonzero(among), int(members.sum())
        if size >= _TOO_MANY_TO_SHARE_BY_CHANCE:
            return 2 * size / (size + len(population))
        rows = np.random.default_rng(self._seed).permutation(population)
        covered = self._holds(self._generalised(rows[:size]))
        return float(2 * size / (size + covered[population].sum()))

    def _generalised(self, rows: Indices) -> Concept:
        """A member that the concept already covers would not change it."""
        concept, waiting = self._specific.of(int(rows[0])), rows[1:]
        while len(waiting):
            concept = lgg(concept, self._specific.of(int(waiting[0])))
            waiting = waiting[1:][~self._holds(concept)[waiting[1:]]]
        return with_constants_alone(concept)

    def _without_idle_parts(self, concept: Concept, negatives: Indices) -> Concept:
        """Drops, at any depth, each condition that keeps no negative out."""
        strays = self._holds(concept)[negatives].sum()

        def is_as_good(candidate: Concept) -> bool:
            return bool(self._holds(candidate)[negatives].sum() == strays)

        return pruned(concept, is_as_good)


def _plainest_of_each(columns: Columns) -> Columns:
    """Of features that the same rows have, the one that is easiest to read."""
    marks = np.random.default_rng(0).integers(2**63, size=columns.matrix.shape[0], dtype=np.uint64)
    by_price = np.argsort(reading_prices(columns.features)[0], kind="stable")
    _, first = np.unique((marks @ columns.matrix)[by_price], return_index=True)
    return columns.take(np.sort(by_price[first]))
