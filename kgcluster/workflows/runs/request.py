"""What a user asks of `cluster`, and what is kept of it with the run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, cast

from kgcluster.errors import InputError
from kgcluster.graph.features.options import FeatureOptions
from kgcluster.logic.terms import local_name
from kgcluster.results.runs import RunHeading
from kgcluster.workflows.methods import Options

_LONGEST_NAME = 200
_LONGEST_STEM = 30
_SEEDS = 2**31


@dataclass(frozen=True)
class Request:
    classes: tuple[str, ...]
    method: str
    seed: int = 0
    where: str | None = None
    entities: str | None = None
    """Where the list of entities came from. A run's scope holds the list itself."""
    hierarchies: tuple[str, ...] = ()
    asserted_only: bool = False
    learner: str = "search"
    committee: str | None = None
    optimise: int | None = None
    optimiser: str = "anneal"
    sample: int | None = None
    features: FeatureOptions = field(default_factory=FeatureOptions)
    method_options: Options = field(default_factory=lambda: Options())

    def __post_init__(self) -> None:
        if not self.classes:
            raise InputError("Name a class to cluster. `kgcluster schema` lists them.")
        if not 0 <= self.seed < _SEEDS:
            raise InputError(f"The seed must be from 0 to {_SEEDS - 1:,}, not {self.seed}.")
        if self.sample is not None and self.sample < 1:
            raise InputError(f"--sample is a number of entities, and cannot be {self.sample}.")
        if self.sample is not None and self.method in ("ihrm", "hrm"):
            raise InputError(
                f"--sample does not apply to {self.method}: a sample keeps too few of the links "
                "between entities. Use hbam-profile, or narrow the class with --where."
            )

    @property
    def has_committee(self) -> bool:
        """If so, having none of the features is an answer, and no reason to be left out."""
        return self.committee is not None or self.optimise is not None

    @property
    def options(self) -> dict[str, Any]:
        """The seed, and whatever differs from the defaults, as JSON."""
        given, usual = self._flat(), Request(self.classes, self.method)._flat()
        changed = {key: value for key, value in given.items() if value != usual.get(key)}
        return {"seed": self.seed} | {key: _plain(value) for key, value in changed.items()}

    @classmethod
    def of(cls, heading: RunHeading) -> Request:
        stored = dict(heading.options)

        def taken(names: Iterable[str]) -> dict[str, Any]:
            return {name: stored.pop(name) for name in names if name in stored}

        features = FeatureOptions(**taken(option.name for option in fields(FeatureOptions)))
        own = taken(option.name for option in fields(cls))
        return cls(
            heading.classes,
            heading.method,
            **own,
            features=features,
            method_options=cast(Options, taken(Options.__annotations__)),
        )

    def _flat(self) -> dict[str, Any]:
        own = asdict(self)
        return own.pop("features") | own.pop("method_options") | own  # type: ignore[no-any-return]


def run_name(wanted: str | None, classes: Sequence[str], taken: Sequence[str]) -> str:
    """The name that was asked for, if it is free; else the classes and the next number."""
    if wanted is None:
        words = re.findall(r"[^\W_]+", " ".join(map(local_name, classes)))
        stem = "-".join(word for word in words if word != "X").lower()[:_LONGEST_STEM].strip("-")
        stem = stem or "run"
        numbers = (re.fullmatch(rf"{re.escape(stem)}-([0-9]+)", name) for name in taken)
        return f"{stem}-{max((int(number[1]) for number in numbers if number), default=0) + 1}"
    if (
        not wanted.strip()
        or "/" in wanted
        or len(wanted) > _LONGEST_NAME
        or not wanted.isprintable()
    ):
        raise InputError(
            f"A run's name has 1 to {_LONGEST_NAME} printable characters, and no slash, since its "
            "clusters are called NAME/1, NAME/2 and so on."
        )
    if wanted in taken:
        raise InputError(f"There is a run {wanted} already. Drop it, or choose another name.")
    return wanted


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.item() if hasattr(value, "item") else value  # numpy's scalars
