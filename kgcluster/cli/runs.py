"""The commands that use a stored run."""

from typing import TYPE_CHECKING, Annotated

import typer

from kgcluster.cli.shared import AsJson, print_result, with_graph

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

app = typer.Typer()

_LATEST = "A stored run. Default: the latest."


@app.command()
@with_graph
def runs(graph: "KnowledgeGraph", as_json: AsJson = False) -> None:
    """List the stored runs.

    Example: kgcluster runs --json
    """
    from kgcluster.report.runs import render_headings

    print_result(graph.runs(), render_headings, as_json)


@app.command()
@with_graph
def show(
    graph: "KnowledgeGraph",
    run: Annotated[
        str | None,
        typer.Argument(metavar="[RUN]", help="A run, or one of its clusters. Default: the latest."),
    ] = None,
    k: Annotated[
        int | None, typer.Option("--k", "-k", metavar="N", min=1, help="Cut it at N clusters.")
    ] = None,
    check: Annotated[bool, typer.Option(help="Whether to look for changes in its inputs.")] = True,
    as_json: AsJson = False,
) -> None:
    """Show a stored run, or one cluster in detail.

    Example: kgcluster show dish-1/3
    """
    from kgcluster.report.runs import render_cluster, render_run

    name, _, number = (run or "").partition("/")
    found = graph.show(name or None, cluster=number or None, k=k, check=check)
    if number:
        print_result(found, lambda _: render_cluster(found, found.clusters[0]), as_json)
    else:
        print_result(found, render_run, as_json)


@app.command()
@with_graph
def why(
    graph: "KnowledgeGraph",
    entity: Annotated[str, typer.Argument(metavar="ENTITY", help="Its id or name.")],
    run: Annotated[str | None, typer.Option("--run", metavar="RUN", help=_LATEST)] = None,
    as_json: AsJson = False,
) -> None:
    """Say which features put an entity in its cluster.

    Example: kgcluster why ramen
    """
    from kgcluster.report.run_uses import render_explanation

    print_result(graph.why(entity, run), render_explanation, as_json)


@app.command()
@with_graph
def assign(
    graph: "KnowledgeGraph",
    run: Annotated[str | None, typer.Argument(metavar="[RUN]", help=_LATEST)] = None,
    no_write: Annotated[bool, typer.Option("--no-write", help="Only say where they go.")] = False,
    as_json: AsJson = False,
) -> None:
    """Place new and changed entities in a run, without refitting.

    Example: kgcluster assign dish-1
    """
    from kgcluster.report.run_uses import render_assignment

    print_result(graph.assign(run, write=not no_write), render_assignment, as_json)


@app.command()
@with_graph
def adopt(
    graph: "KnowledgeGraph",
    cluster: Annotated[
        str, typer.Argument(metavar="CLUSTER", help="Its id, or its number in the latest run.")
    ],
    name: Annotated[str, typer.Option("--as", metavar="NAME", help="The name of the new class.")],
    as_json: AsJson = False,
) -> None:
    """Make a cluster's label a rule of the knowledge base.

    Example: kgcluster adopt dish-1/3 --as japanese
    """
    from kgcluster.report.run_uses import render_adoption

    print_result(graph.adopt(cluster, name), render_adoption, as_json)


@app.command()
@with_graph
def diff(
    graph: "KnowledgeGraph",
    before: Annotated[str, typer.Argument(metavar="RUN", help="The earlier run.")],
    after: Annotated[str | None, typer.Argument(metavar="[RUN]", help=_LATEST)] = None,
    as_json: AsJson = False,
) -> None:
    """Show what split, merged, appeared or moved between two runs.

    Example: kgcluster diff dish-1 dish-2
    """
    from kgcluster.report.run_uses import render_diff

    print_result(graph.diff(before, after), render_diff, as_json)


@app.command()
@with_graph
def drop(
    graph: "KnowledgeGraph",
    run: Annotated[str, typer.Argument(metavar="RUN", help="A stored run.")],
    as_json: AsJson = False,
) -> None:
    """Remove a run from the graph.

    Example: kgcluster drop dish-1
    """
    from kgcluster.report.text import safe

    graph.drop(run)
    print_result({"dropped": run}, lambda _: f"Dropped run {safe(run)}.", as_json)
