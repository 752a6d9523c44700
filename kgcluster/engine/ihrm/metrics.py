"""How well hidden answers were predicted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from sklearn.metrics import auc, average_precision_score, roc_curve

from kgcluster.engine.tree import Floats
from kgcluster.errors import InputError
from kgcluster.results.predictions import Curve, Scores

_GRID = np.linspace(0, 1, 101)


class Outcome(NamedTuple):
    """One fold: cases by values."""

    truth: NDArray[np.bool_]
    chances: Floats
    exclusive: bool = False
    """Whether each case has exactly one value."""
    errors: Floats | None = None
    """For numbers, the predicted less the true one."""
    negative_weight: float = 1.0


def scores_of(name: str, outcomes: Sequence[Outcome]) -> Scores:
    """Each figure is taken per fold, then averaged: pooling would mix scales that differ."""
    usable = [o for o in outcomes if o.truth.any() and not o.truth.all()]
    by_value = value_aucs(usable) if usable else np.zeros(0)
    if np.isnan(by_value).all():
        raise InputError(
            "No fold has both a yes and a no for any value. Use fewer --folds, or more data."
        )
    areas, precisions, curves = [], [], []
    for outcome in usable:
        truth, chances = outcome.truth.ravel(), outcome.chances.ravel()
        false_rate, true_rate, _ = roc_curve(truth, chances)
        areas.append(auc(false_rate, true_rate))
        curves.append(np.interp(_GRID, false_rate, true_rate))
        weights = np.where(truth, 1.0, outcome.negative_weight)
        precisions.append(average_precision_score(truth, chances, sample_weight=weights))
    right = [
        o.truth[np.arange(len(o.truth)), o.chances.argmax(axis=1)] for o in outcomes if o.exclusive
    ]
    errors = [o.errors for o in outcomes if o.errors is not None]
    return Scores(
        name,
        auc_micro=float(np.mean(areas)),
        auc_macro=float(np.nanmean(by_value)),
        average_precision=float(np.mean(precisions)),
        roc=_mean_curve(np.array(curves)),
        accuracy=float(np.concatenate(right).mean()) if right else None,
        rmse=rmse(errors) if errors else None,
    )


def rmse(errors: Sequence[Floats]) -> float:
    return float(np.sqrt(np.mean(np.concatenate(errors) ** 2)))


def value_aucs(outcomes: Sequence[Outcome]) -> Floats:
    """Per value, its mean AUC over the folds that have a case with it and one without; else NaN."""
    total, folds = np.zeros((2, outcomes[0].truth.shape[1]))
    for truth, chances, *_ in outcomes:
        positives = truth.sum(axis=0)
        pairs = positives * (len(truth) - positives)
        # Mann and Whitney: the share of (yes, no) pairs that are in the right order.
        ordered = (stats.rankdata(chances, axis=0) * truth).sum(axis=0) - positives * (
            positives + 1
        ) / 2
        total += ordered / np.maximum(pairs, 1) * (pairs > 0)
        folds += pairs > 0
    means: Floats = np.where(folds > 0, total / np.maximum(folds, 1), np.nan)
    return means


def _mean_curve(curves: Floats) -> Curve:
    mean, folds = curves.mean(axis=0), len(curves)
    margin = stats.t.ppf(0.975, folds - 1) * stats.sem(curves, axis=0) if folds > 1 else 0.0
    lines = _GRID, mean, mean - margin, mean + margin
    return Curve(*(tuple(line.clip(0, 1).round(4).tolist()) for line in lines))
