"""Predicting a class, the value of an attribute, or the terms that an entity is linked to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgcluster.engine.ihrm.domain import Attribute, Domain
from kgcluster.engine.ihrm.fitting import Sampler
from kgcluster.engine.ihrm.folds import deal
from kgcluster.engine.ihrm.predict import AttributeEnsemble
from kgcluster.engine.label_search import leaking_feature
from kgcluster.engine.neighbours import predict_knn
from kgcluster.engine.tree import Floats, Indices
from kgcluster.errors import InputError, LimitError
from kgcluster.graph.features.table import FeatureTable
from kgcluster.results.predictions import Prediction
from kgcluster.workflows.prediction.answers import Answers
from kgcluster.workflows.prediction.task import Method, Proposal, Trial, best_of_rows, level_means
from kgcluster.workflows.relational.schema import states_of

MAX_EVALUATED_CELLS = 100_000_000
_NEIGHBOURS = 15
_CROSS_FITS = 5
_CHECKED_FOR_LEAKS = 50
Predictor = Callable[[Indices], Floats]


@dataclass(frozen=True)
class AttributeTask:
    table: FeatureTable
    domain: Domain
    """All but the target."""
    answers: Answers

    @property
    def value_names(self) -> Sequence[str]:
        return self.answers.names

    @property
    def notes(self) -> Sequence[str]:
        """A warning if one feature is the answer under another name."""
        known = np.flatnonzero(self._target.trials)
        matrix, answers = self.table.matrix[known], self._target.bits[known].tocsc()
        for value in np.argsort(-np.diff(answers.indptr), kind="stable")[:_CHECKED_FOR_LEAKS]:
            column = leaking_feature(matrix, answers[:, [value]].toarray().ravel())
            if column is not None:
                return [
                    f'The feature "{self.table.features[column].name}" alone gives away the answer '
                    f"{self.value_names[value]}. If it is derived from the target, --exclude it."
                ]
        return []

    @property
    def _target(self) -> Attribute:
        return self.answers.attribute

    def predict(self, method: Method, rows: Indices, top: int) -> Iterator[Proposal]:
        target = self._target
        if not target.flags:
            rows = rows[target.trials[rows] == 0]
        if not len(rows):
            return
        # An entity's own "no" would decide the matter: with one flag, or as its own neighbour.
        apart = target.flags and (method.name == "knn" or target.bits.shape[1] == 1)
        fold = deal(len(self.table), _CROSS_FITS if apart else 1, method.rng)[rows]
        groups = [rows[fold == number] for number in np.unique(fold)]
        hidden = [target.hiding(group) if apart else target for group in groups]
        for group, predictor in zip(groups, self._predictors(method, hidden), strict=True):
            yield from self._best(group, predictor, top)

    def cross_validate(self, method: Method, folds: int) -> Trial:
        from kgcluster.engine.ihrm.metrics import Outcome  # loads scikit-learn

        target, known = self._target, np.flatnonzero(self._target.trials)
        if len(known) < 2 * folds:
            raise InputError(
                f"Only {len(known)} entities have an answer: too few for {folds} folds."
            )
        if len(known) * target.bits.shape[1] > MAX_EVALUATED_CELLS:
            raise LimitError(
                f"There are over {MAX_EVALUATED_CELLS:,} pairs of an entity and a value to score. "
                "Narrow them with --where, --under or --slim."
            )
        fold = deal(len(known), folds, method.rng)
        held_out = [known[fold == number] for number in range(folds)]
        hidden = [target.hiding(rows) for rows in held_out]

        def outcome(rows: Indices, seen: Attribute, chances: Floats) -> Outcome:
            numbers = self.answers.numbers
            errors = None if numbers is None else chances @ self._worth(seen) - numbers[rows]
            return Outcome(target.bits[rows].toarray(), chances, not target.flags, errors)

        each = list(zip(held_out, hidden, self._predictors(method, hidden), strict=True))
        outcomes = [outcome(rows, seen, predictor(rows)) for rows, seen, predictor in each]
        baseline = [
            outcome(rows, seen, np.tile(seen.base_rates, (len(rows), 1))) for rows, seen, _ in each
        ]
        return Trial(outcomes, baseline, {}, held_out)

    def _predictors(self, method: Method, targets: Sequence[Attribute]) -> list[Predictor]:
        if method.name == "knn":
            return [self._by_neighbours(method, target) for target in targets]
        states = states_of(method.name, method.k, len(self.domain.sizes))
        domains = (replace(self.domain, attributes=(t, *self.domain.attributes)) for t in targets)
        samplers = [Sampler(domain, method.options, states) for domain in domains]
        return [ensemble.chances for ensemble in AttributeEnsemble.fit_each(samplers, method.seed)]

    def _by_neighbours(self, method: Method, target: Attribute) -> Predictor:
        (neighbours,) = states_of(method.name, method.k, 1) or (_NEIGHBOURS,)
        if neighbours < 1:
            raise InputError(f"knn needs at least 1 neighbour, not {neighbours}.")
        known, matrix, weights = (
            np.flatnonzero(target.trials),
            self.table.matrix,
            self.table.features.weights,
        )
        return lambda rows: predict_knn(
            matrix[known], target.bits[known], matrix[rows], weights, neighbours
        )

    def _best(self, rows: Indices, predictor: Predictor, top: int) -> Iterator[Proposal]:
        table, answers, bits = self.table, self.answers, self._target.bits
        worth = None if answers.numbers is None else self._worth(self._target)
        expected = np.zeros(len(table))

        def lacking(chunk: Indices) -> Floats:
            chances = predictor(chunk)
            if worth is not None:
                expected[chunk] = chances @ worth
            return np.where(bits[chunk].toarray(), -np.inf, chances)

        best = best_of_rows(rows, bits.shape[1], lacking, top)
        for row, column, chance in zip(*(part.tolist() for part in best), strict=True):
            other = int(answers.nodes[column])
            prediction = Prediction(
                table.ids[row],
                table.names[row],
                chance,
                value=answers.values[column] if other < 0 else None,
                other=None if other < 0 else answers.values[column],
                other_name=None if other < 0 else answers.names[column],
                expected=None if worth is None else float(expected[row]),
            )
            yield Proposal(prediction, int(table.nodes[row]), other)

    def _worth(self, seen: Attribute) -> Floats:
        assert self.answers.numbers is not None
        numbers = self.answers.numbers[seen.trials > 0]
        return level_means(seen.bits.indices, numbers, np.full(seen.bits.shape[1], numbers.mean()))
