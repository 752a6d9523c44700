"""What the clustering workflow asks of a method, and the options that methods take.

A family of methods is one module of this package with the members of `Family`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypedDict, cast

from kgcluster.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from scipy import sparse

    from kgcluster.engine.tree import Decision, Indices, Model, Placement, Tree
    from kgcluster.graph.features.table import FeatureTable
    from kgcluster.graph.knowledge import Knowledge
    from kgcluster.logic.terms import Body, Predicate

DEFAULT_METHOD = "hbam-profile"
_FAMILIES = {"hbam-profile": "hbam", "hbam": "hbam", "ihrm": "ihrm", "hrm": "ihrm"}


class Options(TypedDict, total=False):
    """The methods' options, named as on the command line. docs/hbam.md and ihrm.md explain them.

    Only those that the user gave are present. They are stored with the run, as JSON.
    """

    k: int | Sequence[int]

    fine: bool
    min_size: int
    stability: int

    p: float
    unique_names: bool
    max_iterations: int
    threshold: float
    search: Literal["alternate", "anneal"]
    distance: Literal["plain", "herbrand"]

    chains: int
    sweeps: int
    alpha: float
    strength: float
    link_strength: float
    prior: Literal["fitted", "neutral"]
    ontology: Literal["specific", "enhanced", "conditioned"]
    absent: Literal["no", "unknown"]
    symmetric: Sequence[str]


class Population(NamedTuple):
    """The entities of one class that have some feature, in an order that the data alone decides."""

    name: str
    scope: Body
    table: FeatureTable


@dataclass(frozen=True)
class Job:
    """A request to a method. There is at least one population, and none is empty."""

    method: str
    populations: Sequence[Population]
    knowledge: Knowledge
    excluded: frozenset[Predicate]
    """What `--exclude` dropped from the tables. A method that reads more facts skips these too."""
    seed: int
    options: Options


class NodeBlock(NamedTuple):
    """A block of a relation. Each end is (position of the population, node of its tree)."""

    relation: str
    source: tuple[int, int]
    target: tuple[int, int]
    probability: float
    links: int
    value: str | None = None


@dataclass(frozen=True)
class Fitted:
    """Sequences run parallel to the job's populations."""

    trees: Sequence[Tree]
    models: Sequence[Model]
    soft: Sequence[sparse.csr_array] = ()
    """Rows by tree nodes: the probability of each leaf. Empty if memberships are hard."""
    blocks: Sequence[NodeBlock] = ()
    notes: Sequence[str] = ()
    link_features: Sequence[Sequence[str]] = ()
    """English for what `explain` may cite beyond a table: column F + i is entry i.

    "{3}" or "{1:3}" in it stands for the cluster at node 3, of this population or of population 1.
    """


class Placed(NamedTuple):
    """Per population: where all its rows go, and the model with which to explain them."""

    placements: Sequence[Placement]
    models: Sequence[Model]


class Family(Protocol):
    OPTIONS: Mapping[str, frozenset[str]]
    """Per method, the keys of `Options` that it takes. Others are refused before any work."""

    def fit(self, job: Job) -> Fitted:
        """Cluster every population. Bad option values raise InputError."""

    def place(self, job: Job, models: Sequence[Model], settled: Sequence[Indices]) -> Placed:
        """Place today's entities in fitted clusters. The tables have the fitted columns.

        `settled` has, per row, the leaf in which an unchanged entity stays, or -1. The workflow
        reads a placement only at the rows with -1.
        """

    def explain(
        self, model: Model, features: sparse.csr_array, row: int, leaf: int
    ) -> list[Decision]:
        """The steps from the root to `leaf`, for one row of the table last fitted or placed.

        `features` is that row alone. Nothing is read from the graph.
        """


def family_of(method: str, options: Options | None = None) -> Family:
    """The module that implements a method. Refuses options that the method would ignore."""
    if method not in _FAMILIES:
        raise InputError(
            f"There is no method {method}.{did_you_mean(method, _FAMILIES)} "
            f"The methods are {', '.join(_FAMILIES)}."
        )
    family = cast(Family, import_module(f"{__name__}.{_FAMILIES[method]}"))
    for option in options or {}:
        if option not in family.OPTIONS[method]:
            takers = [other for other in _FAMILIES if option in family_of(other).OPTIONS[other]]
            remedy = f"It belongs to {' and '.join(takers)}." if takers else "No method takes it."
            raise InputError(f"--{option.replace('_', '-')} does not apply to {method}. {remedy}")
    return family
