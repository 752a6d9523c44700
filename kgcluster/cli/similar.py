"""The `similar` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from kgcluster.cli.shared import AsJson, print_result, with_graph

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

app = typer.Typer()


@app.command()
@with_graph
def similar(
    graph: "KnowledgeGraph",
    entity: Annotated[str, typer.Argument(help="An id, or a name that only one entity has.")],
    run: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the latest.")] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")] = 10,
    as_json: AsJson = False,
) -> None:
    """List the entities most like one, and what they share.

    Example: kgcluster similar ramen --top 5
    """
    from kgcluster.report.similar import render_similar

    print_result(graph.similar(entity, run, top=top), render_similar, as_json)
