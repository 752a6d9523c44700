"""The `features` and `learn` commands."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kgcluster.cli import option_groups as groups
from kgcluster.cli.shared import AsJson, print_result, with_graph

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

app = typer.Typer()

_LISTED = 40


@app.command()
@with_graph
@groups.takes(groups.entities, groups.reasoning, groups.features, groups.committee)
def features(
    graph: "KnowledgeGraph",
    class_name: Annotated[str, typer.Argument(metavar="CLASS", help="A class, term or goal in X.")],
    seed: Annotated[int, typer.Option(help="For --optimise.")] = 0,
    every: Annotated[bool, typer.Option("--all", help="List every feature.")] = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Show the features that a run would use.

    Example: kgcluster features Dish --exclude minutes --depth 2
    """
    from kgcluster.report.labels import render_committee

    found = graph.features(class_name, seed=seed, **options)
    print_result(found, partial(render_committee, most=None if every else _LISTED), as_json)


@app.command()
@with_graph
@groups.takes(groups.reasoning, groups.features, groups.labels)
def learn(
    graph: "KnowledgeGraph",
    positive: Annotated[
        Path, typer.Option(metavar="FILE", help="Names, one a line, or ILP example facts.")
    ],
    negative: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, the rest of the class.")
    ] = None,
    among: Annotated[
        str | None,
        typer.Option("--class", metavar="CLASS", help="By default, one that the examples share."),
    ] = None,
    name: Annotated[str, typer.Option("--as", metavar="NAME", help="The rule's head.")] = "learned",
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Learn a description from your own examples.

    Example: kgcluster learn --positive aunts.txt --negative others.txt --as aunt
    """
    from kgcluster.report.labels import render_label

    label = graph.learn(positive, negative, among=among, name=name, **options)
    print_result(label, render_label, as_json)
