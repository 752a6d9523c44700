"""`cluster`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from kgcluster.cli import option_groups as groups
from kgcluster.cli.shared import AsJson, Word, option, print_result, with_graph

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

app = typer.Typer()


@app.command()
@with_graph
@groups.takes(
    groups.entities,
    groups.reasoning,
    groups.features,
    groups.committee,
    groups.labels,
    groups.hbam,
    groups.ihrm,
    groups.workers,
    groups.sampling,
)
def cluster(
    graph: "KnowledgeGraph",
    classes: Annotated[
        list[str], typer.Argument(metavar="CLASS...", help="A class, term, cluster or goal in X.")
    ],
    method: Annotated[
        Literal["hbam-profile", "hbam", "ihrm", "hrm"], option(None, "See docs/hbam.md, ihrm.md.")
    ] = "hbam-profile",
    k: Annotated[
        list[int] | None,
        option("N", "How many clusters; once, or once for each class.", "--k", "-k"),
    ] = None,
    seed: Annotated[int, option("N", "Same seed and data, same clusters.")] = 0,
    name: Annotated[
        Word, option("NAME", "The run's name. Default: the class and a number.", "--name")
    ] = None,
    no_write: Annotated[
        bool, option(None, "Send only reads, and store nothing.", "--no-write")
    ] = False,
    output: Annotated[
        Path | None, option("FILE", "Also save it: .json, .html, .csv, .dl or .ttl.")
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Find the groups in a class, and say what they mean.

    Needs nothing but the class. The run is stored in the graph, for show, why, report and browse.

    Example: kgcluster cluster Dish --k 6 --exclude minutes
    """
    from kgcluster.report.runs import render_run

    options["k"] = k[0] if k and len(k) == 1 else k
    run = graph.cluster(
        *classes, method=method, seed=seed, name=name, write=not no_write, output=output, **options
    )
    print_result(run, render_run, as_json)
