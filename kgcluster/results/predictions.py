"""What `predict` and `evaluate` return."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from kgcluster.results.tabular import Tabular


@dataclass(frozen=True, slots=True)
class Prediction:
    """A fact that the graph lacks, and its probability."""

    entity: str
    entity_name: str
    probability: float
    value: str | int | float | bool | None = None
    """For an attribute or a rating, the value. A binned number is its range, as text."""
    other: str | None = None
    """For a link, a term or a rating, the id of the node at the other end."""
    other_name: str | None = None
    expected: float | None = None
    """For a number, its mean under the model."""


@dataclass(frozen=True)
class Predictions(Tabular):
    """Best first: by probability or, for ratings, by the expected value."""

    class_name: str
    target: str
    method: str
    predictions: tuple[Prediction, ...]
    written: bool = False
    notes: tuple[str, ...] = ()

    def records(self) -> Iterator[dict[str, Any]]:
        for prediction in self.predictions:
            yield {key: value for key, value in asdict(prediction).items() if value is not None}

    def to_json(self) -> dict[str, Any]:
        about = {"class": self.class_name, "target": self.target, "method": self.method}
        return about | {
            "predictions": list(self.records()),
            "written": self.written,
            "notes": self.notes,
        }


@dataclass(frozen=True)
class Curve:
    """A ROC curve averaged vertically over the folds, with a 95% interval for each mean."""

    false_positive_rate: tuple[float, ...]
    true_positive_rate: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]


@dataclass(frozen=True)
class Scores:
    """Means over the folds. Micro pools all values; macro is the mean of each value's own AUC."""

    name: str
    auc_micro: float
    auc_macro: float
    average_precision: float
    roc: Curve
    accuracy: float | None = None
    """Where each case has exactly one value: how often the likeliest is right."""
    rmse: float | None = None


@dataclass(frozen=True)
class ValueScore:
    value: str
    cases: int
    auc: float


@dataclass(frozen=True)
class Evaluation(Tabular):
    class_name: str
    target: str
    folds: int
    cases: int
    """The entities or pairs whose answers were hidden, each in one fold."""
    models: tuple[Scores, ...]
    """The model asked for; then the other readings of the ontology, if they are compared."""
    baseline: Scores
    values: tuple[ValueScore, ...] = ()
    """Under the first model, most frequent first."""
    rmse_of_means: dict[str, float] = field(default_factory=dict)
    """For ratings, the error of predicting the mean of each end."""
    held_out: tuple[tuple[str, ...], ...] = ()
    """For an attribute, the ids of the entities of each fold."""
    notes: tuple[str, ...] = ()

    def records(self) -> Iterator[dict[str, Any]]:
        for scores in (*self.models, self.baseline):
            yield {k: v for k, v in vars(scores).items() if k != "roc" and v is not None}

    def to_json(self) -> dict[str, Any]:
        figures = {key: value for key, value in next(self.records()).items() if key != "name"}
        rest = {k: v for k, v in asdict(self).items() if k not in ("class_name", "held_out")}
        return {"class": self.class_name} | figures | rest
