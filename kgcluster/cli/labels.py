"""The `features` and `learn` commands."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgcluster.cli import committee_options
from kgcluster.cli import feature_options as choose
from kgcluster.cli.shared import AsJson, print_result, with_graph

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

app = typer.Typer()

_LISTED = 40


@app.command()
@with_graph
def features(
    graph: "KnowledgeGraph",
    class_name: Annotated[str, typer.Argument(metavar="CLASS", help="A class, term or goal in X.")],
    where: choose.Where = None,
    entities: choose.Entities = None,
    only: choose.Only = None,
    exclude: choose.Exclude = None,
    depth: choose.Depth = 1,
    paths: choose.Paths = None,
    under: choose.Under = None,
    slim: choose.Slim = None,
    hierarchies: choose.Hierarchies = None,
    asserted_only: choose.AssertedOnly = False,
    committee: committee_options.Committee = None,
    optimise: committee_options.Optimise = None,
    optimiser: committee_options.Optimiser = "anneal",
    save_committee: committee_options.SaveCommittee = None,
    seed: Annotated[int, typer.Option(help="For --optimise.")] = 0,
    every: Annotated[bool, typer.Option("--all", help="List every feature.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the features that a run would use.

    Example: kgcluster features Dish --exclude minutes --depth 2
    """
    from kgcluster.report.labels import render_committee

    found = graph.features(
        class_name,
        where=where,
        entities=entities,
        only=only or (),
        exclude=exclude or (),
        depth=depth,
        paths=paths or (),
        under=under or (),
        slim=slim,
        hierarchies=hierarchies or (),
        asserted_only=asserted_only,
        committee=committee,
        optimise=optimise,
        optimiser=optimiser,
        save_committee=save_committee,
        seed=seed,
    )
    print_result(found, partial(render_committee, most=None if every else _LISTED), as_json)


@app.command()
@with_graph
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
    learner: choose.Learner = "search",
    only: choose.Only = None,
    exclude: choose.Exclude = None,
    depth: choose.Depth = 1,
    paths: choose.Paths = None,
    under: choose.Under = None,
    slim: choose.Slim = None,
    hierarchies: choose.Hierarchies = None,
    asserted_only: choose.AssertedOnly = False,
    as_json: AsJson = False,
) -> None:
    """Learn a description from your own examples.

    Example: kgcluster learn --positive aunts.txt --negative others.txt --as aunt
    """
    from kgcluster.report.labels import render_label

    label = graph.learn(
        positive,
        negative,
        among=among,
        name=name,
        learner=learner,
        only=only or (),
        exclude=exclude or (),
        depth=depth,
        paths=paths or (),
        under=under or (),
        slim=slim,
        hierarchies=hierarchies or (),
        asserted_only=asserted_only,
    )
    print_result(label, render_label, as_json)
