"""`report`, `export` and `browse`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from kgcluster.cli.shared import AsJson, print_result, with_graph
from kgcluster.results.presenting import Document, RunFormat, View

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

app = typer.Typer()

RunName = Annotated[str | None, typer.Argument(metavar="RUN", help="Default: the latest.")]


@app.command()
@with_graph
def report(
    graph: "KnowledgeGraph",
    run: RunName = None,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="Where to write it.")
    ] = "report.html",
    evaluate: Annotated[
        list[str] | None,
        typer.Option(metavar="TARGET", help="Add the ROC curves of predicting this. Repeatable."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a run as one HTML page that works offline.

    Example: kgcluster report dish-1 --output dishes.html
    """
    print_result(graph.report(run, output=output, evaluate=evaluate or ()), _written, as_json)


@app.command()
@with_graph
def export(
    graph: "KnowledgeGraph",
    run: RunName = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default: standard output."),
    ] = None,
    format: Annotated[
        RunFormat | None, typer.Option(help="Default: by the file's name, else csv.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Save memberships as CSV, or labels as Datalog or OWL.

    Example: kgcluster export dish-1 --output cuisines.ttl
    """
    document = graph.export(run, output=output, format=format)
    if document.path or as_json:
        print_result(document, _written, as_json)
    elif sys.stdout.isatty():
        print_result(document.text.replace("\r\n", "\n").rstrip(), str, as_json)
    else:
        sys.stdout.write(document.text)


@app.command()
@with_graph
def browse(
    graph: "KnowledgeGraph",
    run: RunName = None,
    view: Annotated[View | None, typer.Option(help="The query to have ready.")] = None,
    cluster: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="Show this cluster's members.")
    ] = None,
    entity: Annotated[
        str | None, typer.Option(metavar="NAME", help="Show this entity's path to the root.")
    ] = None,
    save: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Write the style sheet and all queries.")
    ] = None,
    browser_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Default: port 7474 on NEO4J_URI's host.")
    ] = None,
    launch: Annotated[bool, typer.Option("--open/--no-open", help="Open a web browser.")] = True,
    as_json: AsJson = False,
) -> None:
    """Open Neo4j Browser with a query on a run ready.

    Example: kgcluster browse dish-1 --cluster 3
    """
    import webbrowser

    from kgcluster.report.presenting import render_link

    link = graph.browse(
        run, view=view, cluster=cluster, entity=entity, save=save, browser_url=browser_url
    )
    print_result(link, render_link, as_json)
    if launch and sys.stdout.isatty() and not as_json:
        webbrowser.open(link.url)


def _written(document: Document) -> str:
    return f"Wrote run {document.run} to {document.path}"
