"""`predict` and `evaluate`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, get_args

import numpy as np

from kgcluster.engine.ihrm.options import Absent, IHRMOptions, Ontology, Prior
from kgcluster.errors import InputError
from kgcluster.graph.features.options import FeatureOptions
from kgcluster.results.predictions import Evaluation, Predictions, ValueScore
from kgcluster.workflows.base import Workflow
from kgcluster.workflows.entity_lists import EntityList, narrowed

if TYPE_CHECKING:
    from kgcluster.workflows.prediction.targets import Question
    from kgcluster.workflows.prediction.task import Method

Predictor = Literal["ihrm", "hrm", "knn"]


class Settings(TypedDict, total=False):
    """What `predict` and `evaluate` share with `cluster`. For knn, `k` counts the neighbours."""

    method: Predictor
    k: int | Sequence[int] | None
    seed: int
    scheduler: str | None

    where: str | None
    entities: EntityList | None
    hierarchies: Sequence[str]
    asserted_only: bool

    only: Sequence[str]
    exclude: Sequence[str]
    depth: int
    paths: Sequence[str]
    under: Sequence[str]
    slim: str | None

    chains: int | None
    sweeps: int | None
    alpha: float | None
    strength: float | None
    link_strength: float | None
    prior: Prior | None
    ontology: Ontology | None
    absent: Absent | None
    symmetric: Sequence[str] | None


class Predicting(Workflow):
    def predict(
        self,
        *classes: str,
        target: str,
        entity: str | None = None,
        top: int = 3,
        min_probability: float = 0.0,
        write: bool = False,
        **settings: Unpack[Settings],
    ) -> Predictions:
        """The `top` facts of `target` that each entity of the first class lacks, or one does.

        With `write`, they replace the earlier predictions in the graph. They never become facts.
        """
        from kgcluster.graph.predictions import write_predictions

        if top < 1 or not 0 <= min_probability <= 1:
            raise InputError("top must be at least 1, and min_probability between 0 and 1.")
        with self._question(classes, target, settings) as (question, method):
            knowledge = question.knowledge
            node = None if entity is None else knowledge.nodes.one(entity)
            task = question.task(method.options)
            rows = np.flatnonzero(task.table.nodes == node if entity else task.table.nodes >= 0)
            if not len(rows):
                raise InputError(f"{entity} is not a {classes[0]}.")
            found = [
                p
                for p in task.predict(method, rows, top)
                if p.prediction.probability >= min_probability
            ]
            rated = all(p.other >= 0 and p.prediction.expected is not None for p in found)
            found.sort(
                key=lambda p: -(p.prediction.expected or 0 if rated else p.prediction.probability)
            )
            name = knowledge.short_name(question.target)
            if write:
                write_predictions(
                    knowledge, question.target, method.name, task.table.nodes[rows], found
                )
        return Predictions(
            classes[0],
            name,
            method.name,
            tuple(p.prediction for p in found),
            write,
            tuple(task.notes),
        )

    def evaluate(
        self,
        *classes: str,
        target: str,
        folds: int = 5,
        compare_ontology: bool = False,
        output: str | os.PathLike[str] | None = None,
        **settings: Unpack[Settings],
    ) -> Evaluation:
        """Hide the known facts of `target`, a fold at a time, and score their prediction.

        `compare_ontology` adds the other two readings of the ontology, on the same folds.
        `output` names an SVG file for the ROC curves.
        """
        from kgcluster.engine.ihrm.metrics import rmse, scores_of, value_aucs
        from kgcluster.report.roc import check_picture_path, save_picture

        if folds < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
        if compare_ontology and settings.get("method") == "knn":
            raise InputError("--compare-ontology applies to ihrm and hrm, not to knn.")
        if output is not None:
            check_picture_path(output)
        with self._question(classes, target, settings) as (question, method):
            asked = method.options.ontology
            modes = sorted(get_args(Ontology), key=asked.__ne__) if compare_ontology else [asked]
            trials = {}
            for mode in modes:
                options = replace(method.options, ontology=mode)
                task = question.task(options)
                name = f"{method.name}, {mode}" if compare_ontology else method.name
                trials[name] = task.cross_validate(replace(method, options=options), folds)
            target = question.knowledge.short_name(question.target)
        models = tuple(scores_of(name, trial.outcomes) for name, trial in trials.items())
        outcomes, baseline, errors_of_means, held_out = next(iter(trials.values()))
        cases = sum(outcome.truth.sum(axis=0) for outcome in outcomes)
        scored = zip(
            task.value_names, np.ravel(cases).tolist(), value_aucs(outcomes).tolist(), strict=True
        )
        values = (ValueScore(*row) for row in scored if not np.isnan(row[2]))
        evaluation = Evaluation(
            classes[0],
            target,
            folds,
            sum(len(outcome.truth) for outcome in outcomes),
            models,
            scores_of("frequency", baseline),
            tuple(sorted(values, key=lambda value: -value.cases)),
            {name: rmse(errors) for name, errors in errors_of_means.items()},
            tuple(tuple(task.table.ids[row] for row in rows) for rows in held_out),
            tuple(task.notes),
        )
        if output is not None:
            save_picture(evaluation, output)
        return evaluation

    @contextmanager
    def _question(
        self, classes: Sequence[str], target: str, settings: Settings
    ) -> Iterator[tuple[Question, Method]]:
        from kgcluster.workflows.prediction.targets import Question
        from kgcluster.workflows.prediction.task import Method
        from kgcluster.workflows.runs.workers import Workers

        if unknown := settings.keys() - Settings.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        if not classes:
            raise InputError("Name the class whose entities the predictions are about.")
        name, own = settings.get("method", "ihrm"), _given(IHRMOptions, settings)
        if name not in get_args(Predictor):
            raise InputError(f"The methods that predict are ihrm, hrm and knn, not {name}.")
        if name == "knn" and own:
            raise InputError(f"--{min(own).replace('_', '-')} applies to ihrm and hrm, not to knn.")
        method = Method(name, IHRMOptions(**own), settings.get("k"), settings.get("seed", 0))
        features = FeatureOptions(**_given(FeatureOptions, settings))
        with (
            Workers.at(settings.get("scheduler"), None) as workers,
            workers.computing(),
            self._knowledge(
                settings.get("hierarchies") or (), settings.get("asserted_only", False)
            ) as knowledge,
        ):
            first = narrowed(
                knowledge,
                knowledge.scope(classes[0], settings.get("where")),
                settings.get("entities"),
            )
            scopes = [first, *map(knowledge.scope, classes[1:])]
            yield Question(knowledge, classes, scopes, target, features), method


def _given(options: Any, settings: Settings) -> dict[str, Any]:
    """The settings that are fields of a dataclass of options."""
    return {
        k: v for k, v in settings.items() if k in options.__dataclass_fields__ and v is not None
    }
