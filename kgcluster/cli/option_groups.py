"""Options that several commands share. Each group is the signature of a function.

A command lists its groups in `@takes`, and passes what the user gave on to the public API.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from kgcluster.cli.shared import Float, Int, Word, Words, option, with_parameters

Command = Callable[..., None]


def takes(*groups: Command) -> Callable[[Command], Command]:
    """Show the groups' options in place of a command's `**options`, which gets the given ones."""
    shared = {name: p for g in groups for name, p in inspect.signature(g).parameters.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_given(*arguments: Any, **values: Any) -> None:
            unset = {name for name in shared if values[name] == shared[name].default}
            command(*arguments, **{name: values[name] for name in values.keys() - unset})

        *own, _ = inspect.signature(command).parameters.values()
        return with_parameters(with_given, [*own, *shared.values()])

    return decorate


def entities(
    *,
    where: Annotated[Word, option("GOAL", "Keep to the entities X of this Datalog goal.")] = None,
    entities: Annotated[
        Path | None, option("FILE", "Keep to the entities listed in this file.")
    ] = None,
) -> None: ...


def reasoning(
    *,
    hierarchies: Annotated[
        Words, option("NAME", "Read this relation as child to parent. Repeatable.", "--hierarchy")
    ] = None,
    asserted_only: Annotated[
        bool, option(None, "Use hierarchies, but derive nothing by rules.", "--asserted-only")
    ] = False,
) -> None: ...


def features(
    *,
    only: Annotated[
        Words, option("NAME", "Use only this predicate or family of features. Repeatable.")
    ] = None,
    exclude: Annotated[
        Words,
        option("NAME", "Drop this family, or all that depends on this predicate. Repeatable."),
    ] = None,
    depth: Annotated[int, option("N", "How many facts in a row a feature may follow.", min=1)] = 1,
    paths: Annotated[
        Words,
        option("R/S", "Add the features of what these relations lead to. Repeatable.", "--path"),
    ] = None,
    under: Annotated[
        Words, option("TERM", "Use only the ontology terms below this one. Repeatable.")
    ] = None,
    slim: Annotated[
        Word, option("NAME", "Use only the terms of this ontology subset, class or goal.")
    ] = None,
) -> None: ...


def committee(
    *,
    committee: Annotated[
        Path | None, option("FILE", "Use the unary predicates of this Datalog file as features.")
    ] = None,
    optimise: Annotated[
        Int, option("N", "Search for a committee of at most N features.", min=1)
    ] = None,
    optimiser: Annotated[
        Literal["anneal", "genetic"], option(None, "How --optimise searches.")
    ] = "anneal",
    save_committee: Annotated[
        Path | None, option("FILE", "Save the features as a file for --committee.")
    ] = None,
) -> None: ...


def labels(
    *,
    learner: Annotated[
        str, option("search|lgg", "Search for short clauses, or take the least general one.")
    ] = "search",
) -> None: ...


def hbam(
    *,
    fine: Annotated[
        bool, option(None, "All the clusters that the data supports.", "--fine")
    ] = False,
    min_size: Annotated[Int, option("N", "The fewest members of a cluster.")] = None,
    stability: Annotated[Int, option("N", "Also for hbam: compare with N further seeds.")] = None,
    p: Annotated[
        Float, option("NUMBER", "The exponent of the distance. Default: 1.", "--p")
    ] = None,
    distance: Annotated[
        Literal["plain", "herbrand"] | None, option(None, "Default: plain.")
    ] = None,
    unique_names: Annotated[
        bool, option(None, "Two entities always differ, by their names.", "--unique-names")
    ] = False,
    threshold: Annotated[Float, option("NUMBER", "Stop when no cluster is looser.")] = None,
    max_iterations: Annotated[Int, option("N", "Of medoids, for each split. Default: 100.")] = None,
    search: Annotated[
        Literal["alternate", "anneal"] | None, option(None, "For medoids. Default: alternate.")
    ] = None,
) -> None: ...


def ihrm(
    *,
    chains: Annotated[Int, option("N", "Independent chains. Default: 4; to predict, 8.")] = None,
    sweeps: Annotated[Int, option("N", "Of each chain. Default: 24.")] = None,
    alpha: Annotated[Float, option("NUMBER", "The concentration. Default: fitted.")] = None,
    strength: Annotated[
        Float, option("NUMBER", "Of the attributes' prior. Default: fitted.")
    ] = None,
    link_strength: Annotated[
        Float, option("NUMBER", "Of the links' prior. Default: fitted.")
    ] = None,
    prior: Annotated[
        Literal["fitted", "neutral"] | None,
        option(None, "Centred on the base rates (the default), or flat as in the paper."),
    ] = None,
    ontology: Annotated[
        Literal["specific", "enhanced", "conditioned"] | None,
        option(None, "Most specific terms; with ancestors (the default); or given their parents."),
    ] = None,
    absent: Annotated[
        Literal["no", "unknown"] | None,
        option(None, "What a missing link means. Default: no, but unknown for ratings."),
    ] = None,
    symmetric: Annotated[
        Words, option("NAME", "This relation has no direction. Repeatable.")
    ] = None,
) -> None: ...


def workers(
    *,
    scheduler: Annotated[Word, option("ADDRESS", "Spread the work over this Dask cluster.")] = None,
) -> None: ...


def sampling(
    *,
    sample: Annotated[Int, option("N", "Fit on N entities, and place the rest in shares.")] = None,
) -> None: ...
