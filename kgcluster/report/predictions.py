"""Predictions and evaluations in the terminal."""

from rich.console import Group, RenderableType

from kgcluster.report.text import counted, styled, table
from kgcluster.results.predictions import Evaluation, Predictions

_VALUES_SHOWN = 20
_PREDICTION_COLUMNS = ("entity_name", "other_name", "value", "probability", "expected")
_SCORE_HEADERS = {
    "name": "",
    "auc_micro": "micro AUC",
    "auc_macro": "macro AUC",
    "average_precision": "average precision",
    "accuracy": "accuracy",
    "rmse": "RMSE",
}


def render_predictions(result: Predictions, limit: int) -> RenderableType:
    shown, count = result.predictions[:limit], len(result.predictions)
    if not count:
        return styled(
            f"Nothing to predict: no {result.target} is missing, or none is likely enough."
        )
    columns = [c for c in _PREDICTION_COLUMNS if getattr(result.predictions[0], c) is not None]
    headers = [result.class_name, result.target, *columns[2:]]
    rows = (
        [_figure(getattr(prediction, column), column) for column in columns] for prediction in shown
    )
    parts = [
        styled(f"{counted(count, 'prediction')} by {result.method}", "bold"),
        table(headers, rows),
    ]
    if count > limit:
        parts.append(styled(f"... and {count - limit:,} more: see --limit or --json.", "dim"))
    if result.written:
        parts.append(
            styled("Stored as (entity)-[:KG_PREDICTED]->(:KgPrediction). They are not facts.")
        )
    return Group(*parts, *(styled(note, "yellow") for note in result.notes))


def render_evaluation(result: Evaluation) -> RenderableType:
    records = list(result.records())
    columns = [column for column in _SCORE_HEADERS if column in records[0]]
    cases = counted(result.cases, "case")
    title = f"{result.target} of {result.class_name}: {cases} in {result.folds} folds"
    parts = [
        styled(title, "bold"),
        table(
            [_SCORE_HEADERS[c] for c in columns],
            ([_figure(r[c], c) for c in columns] for r in records),
        ),
    ]
    for end, error in result.rmse_of_means.items():
        parts.append(styled(f"RMSE of the mean per {end}: {error:.3f}"))
    if len(result.values) > 1:
        rows = ([v.value, v.cases, f"{v.auc:.3f}"] for v in result.values[:_VALUES_SHOWN])
        parts += ["", table(["value", "cases", "AUC"], rows)]
    if (more := len(result.values) - _VALUES_SHOWN) > 0:
        parts.append(styled(f"... and {more:,} more: see --json.", "dim"))
    return Group(*parts, *(styled(note, "yellow") for note in result.notes))


def _figure(value: object, column: str) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.3f}" if isinstance(value, float) and column != "value" else value
