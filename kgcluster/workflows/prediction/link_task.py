"""Predicting links, and the values of links, such as ratings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from kgcluster.engine.ihrm.domain import Domain, Relation
from kgcluster.engine.ihrm.fitting import Sampler
from kgcluster.engine.ihrm.folds import PairFold, hiding, pair_folds
from kgcluster.engine.ihrm.predict import RelationEnsemble
from kgcluster.engine.tree import Floats, Indices
from kgcluster.errors import InputError
from kgcluster.graph.features.table import FeatureTable
from kgcluster.results.predictions import Prediction
from kgcluster.workflows.prediction.task import Method, Proposal, Trial, best_of_rows, level_means
from kgcluster.workflows.relational.levels import as_numbers
from kgcluster.workflows.relational.links import Linked
from kgcluster.workflows.relational.schema import states_of

if TYPE_CHECKING:
    from kgcluster.engine.ihrm.metrics import Outcome

_A_LINK = np.array([1.0, 0.0])


@dataclass(frozen=True)
class LinkTask:
    tables: Sequence[FeatureTable]
    class_names: Sequence[str]
    domain: Domain
    """Its first relation is the target, and starts at the first table."""
    target: Linked
    notes: Sequence[str] = ()

    @property
    def table(self) -> FeatureTable:
        return self.tables[0]

    @property
    def value_names(self) -> Sequence[str]:
        levels = self.target.link.levels
        return levels.names if levels else [self.target.link.title]

    def predict(self, method: Method, rows: Indices, top: int) -> Iterator[Proposal]:
        """Links by their chance, numbers by their mean, other values by their likeliest one."""
        relation, levels = self.target.relation, self.target.link.levels
        (ensemble,) = self._ensembles(method, [relation])
        means = self._worth(np.arange(len(relation.pairs)))
        ranked = (
            [means] if means is not None else list(np.eye(relation.levels)) if levels else [_A_LINK]
        )
        factors = [ensemble.factors(0, worth) for worth in ranked]
        known, far = self.domain.links(relation, relation.pairs), self.tables[relation.target]

        def lacking(chunk: Indices) -> Floats:
            scores = np.max([sources[chunk] @ targets for sources, targets in factors], axis=0)
            if relation.source == relation.target:
                scores[np.arange(len(chunk)), chunk] = -np.inf
            return np.where(known[chunk].toarray(), -np.inf, scores)

        sources, targets, scores = best_of_rows(rows, len(far), lacking, top)
        pairs = np.column_stack([sources, targets])
        if relation.symmetric:  # both ends may propose the same link
            once = np.unique(np.sort(pairs, axis=1), axis=0, return_index=True)[1]
            pairs, scores = pairs[once], scores[once]
        chances = self._chances(ensemble, pairs)
        shown = [None] if levels is None else levels.names if levels.binned else levels.values
        for (row, other), chance, score in zip(
            pairs.tolist(), chances, scores.tolist(), strict=True
        ):
            prediction = Prediction(
                self.table.ids[row],
                self.table.names[row],
                float(chance.max()),
                shown[chance.argmax()],
                far.ids[other],
                far.names[other],
                None if means is None else score,
            )
            yield Proposal(prediction, int(self.table.nodes[row]), int(far.nodes[other]))

    def cross_validate(self, method: Method, folds: int) -> Trial:
        relation = self.target.relation
        if len(relation.pairs) < 2 * folds:
            raise InputError(
                f"Only {len(relation.pairs)} links are known: too few for {folds} folds."
            )
        held_out = pair_folds(self.domain, relation, folds, method.rng)
        seen = [hiding(relation, fold) for fold in held_out]
        outcomes, baseline = [], []
        for fold, rest, ensemble in zip(held_out, seen, self._ensembles(method, seen), strict=True):
            pairs = np.concatenate([relation.pairs[fold.listed], fold.unlinked])
            outcomes.append(self._outcome(fold, self._chances(ensemble, pairs)))
            baseline.append(self._outcome(fold, self._frequencies(rest, pairs)))
        return Trial(outcomes, baseline, self._errors_of_means(held_out))

    def _ensembles(self, method: Method, targets: Sequence[Relation]) -> list[RelationEnsemble]:
        if method.name == "knn":
            raise InputError("knn predicts attributes and terms. For links, use --method ihrm.")
        states = states_of(method.name, method.k, len(self.domain.sizes))
        domains = (replace(self.domain, relations=(t, *self.domain.relations[1:])) for t in targets)
        samplers = [Sampler(domain, method.options, states) for domain in domains]
        return RelationEnsemble.fit_each(samplers, method.seed)

    def _chances(self, ensemble: RelationEnsemble, pairs: Indices) -> Floats:
        """Pairs by values; one column for plain links."""
        values = np.eye(self.target.relation.levels)[: len(self.value_names)]
        return np.column_stack([ensemble.expected(0, value, pairs) for value in values])

    def _frequencies(self, seen: Relation, pairs: Indices) -> Floats:
        """How often each value occurs; for plain links, how often each end is linked."""
        if seen.values is not None:
            shares = np.bincount(seen.values, minlength=seen.levels) / len(seen.values)
            return np.tile(shares, (len(pairs), 1))
        links = self.domain.links(seen, seen.pairs)
        product: Floats = (links.sum(axis=1)[pairs[:, 0]] + 0.5) * (
            links.sum(axis=0)[pairs[:, 1]] + 0.5
        )
        return product[:, None]

    def _outcome(self, fold: PairFold, chances: Floats) -> Outcome:
        from kgcluster.engine.ihrm.metrics import Outcome  # loads scikit-learn

        relation = self.target.relation
        if relation.values is None:
            truth = (np.arange(len(chances)) < len(fold.listed))[:, None]
            return Outcome(truth, chances, negative_weight=fold.unlinked_weight)
        worth = self._worth(np.delete(np.arange(len(relation.pairs)), fold.listed))
        errors = (
            None if worth is None else chances @ worth - as_numbers(self.target.values[fold.listed])
        )
        truth = relation.values[fold.listed, None] == np.arange(relation.levels)
        return Outcome(truth, chances, True, errors)

    def _worth(self, seen: Indices) -> Floats | None:
        """The number that each level stands for, from the pairs that are not hidden."""
        levels, codes = self.target.link.levels, self.target.relation.values
        if levels is None or codes is None or not levels.numeric:
            return None
        return level_means(codes[seen], as_numbers(self.target.values[seen]), levels.values)

    def _errors_of_means(self, folds: Sequence[PairFold]) -> dict[str, list[Floats]]:
        link, relation, values = self.target
        if link.levels is None or not link.levels.numeric:
            return {}
        numbers, errors = as_numbers(values), dict[str, list[Floats]]()
        for end, own in enumerate(link.types):
            name = (
                self.class_names[own]
                if link.types[0] != link.types[1]
                else ("source", "target")[end]
            )
            for fold in folds:
                ends = np.delete(relation.pairs[:, end], fold.listed)
                seen = np.delete(numbers, fold.listed)
                means = level_means(ends, seen, np.full(len(self.tables[own]), seen.mean()))
                wrong = means[relation.pairs[fold.listed, end]] - numbers[fold.listed]
                errors.setdefault(name, []).append(wrong)
        return errors
