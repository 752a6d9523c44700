"""`demo`: the whole job on the bundled example."""

from typing import TYPE_CHECKING, Annotated

import typer

from kgcluster.cli.shared import AsJson, open_graph, print_result

if TYPE_CHECKING:
    from rich.console import RenderableType

app = typer.Typer()

_NEXT = ("why ramen --run {run}", "report {run}", "db stop")


@app.command()
def demo(
    store: Annotated[
        str, typer.Option(metavar="NAME", help="A local store, by name or path.")
    ] = "demo",
    as_json: AsJson = False,
) -> None:
    """Load a small example, cluster it, and show the result.

    It uses the local store named demo, whatever NEO4J_URI and KGCLUSTER_STORE say.

    Example: kgcluster demo
    """
    from kgcluster.demo import FILES
    from kgcluster.report import presenting, runs, text
    from kgcluster.server import LocalStore

    def say(*parts: "RenderableType") -> None:
        for part in () if as_json else parts:
            text.echo(part)

    local = LocalStore(store)
    with open_graph(store=local) as graph:
        graph.load(*FILES)
        say(
            "Loaded a food market: dishes, their ingredients, and the stalls that serve them.",
            "Its ontology sorts dishes by course. No file says where a dish comes from.",
            "",
            text.styled("$ kgcluster cluster Dish", "bold"),
        )
        dishes = graph.cluster("Dish")
        say(
            runs.render_run(dishes),
            "\nBesides desserts, it found cuisines, which the ontology lacks.",
            "A second method groups dishes and stalls together, by who serves what.\n",
            text.styled("$ kgcluster cluster Dish Stall --method ihrm", "bold"),
        )
        market = graph.cluster("Dish", "Stall", method="ihrm")
        link = graph.browse(dishes)
    say(
        runs.render_run(market),
        "",
        text.styled("Try next:", "bold"),
        *(f"  {local.command(words.format(run=dishes.name))}" for words in _NEXT),
        "",
        presenting.render_link(link),
    )
    if as_json:
        print_result({"runs": [dishes, market], "browser": link}, str, as_json)
