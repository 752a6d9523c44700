"""`predict` and `evaluate`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from kgcluster.cli import option_groups as groups
from kgcluster.cli.shared import AsJson, print_result, with_graph

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

app = typer.Typer()

Classes = Annotated[
    list[str],
    typer.Argument(metavar="CLASS...", help="The class asked about; then any to cluster with it."),
]
Target = Annotated[
    str, typer.Option(metavar="NAME", help="A class, attribute, relation or property of a link.")
]


def _method(
    *,
    method: Annotated[
        Literal["ihrm", "hrm", "knn"], typer.Option(help="See docs/ihrm.md.")
    ] = "ihrm",
    k: Annotated[
        list[int] | None,
        typer.Option("--k", "-k", metavar="N", help="hrm: clusters per class. knn: neighbours."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Same seed and data, same result.")] = 0,
) -> None: ...


_with_settings = groups.takes(
    _method, groups.entities, groups.reasoning, groups.features, groups.ihrm, groups.workers
)


@app.command()
@with_graph
@_with_settings
def predict(
    graph: "KnowledgeGraph",
    classes: Classes,
    target: Target,
    entity: Annotated[str | None, typer.Option(metavar="NAME", help="Only for this one.")] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Predictions per entity.")] = 3,
    min_probability: Annotated[
        float, typer.Option(min=0, max=1, metavar="P", help="Leave out the less likely.")
    ] = 0.0,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Rows to print.")] = 30,
    write: Annotated[
        bool, typer.Option("--write", help="Store them in the graph, as predictions.")
    ] = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Rank missing values, terms, links or ratings.

    Example: kgcluster predict Dish --target heat --top 1
    """
    from kgcluster.report.predictions import render_predictions

    settings.update(entity=entity, top=top, min_probability=min_probability, write=write)
    result = graph.predict(*classes, target=target, **settings)
    print_result(result, partial(render_predictions, limit=limit), as_json)


@app.command()
@with_graph
@_with_settings
def evaluate(
    graph: "KnowledgeGraph",
    classes: Classes,
    target: Target,
    folds: Annotated[int, typer.Option(min=2, metavar="N", help="Of the cross-validation.")] = 5,
    compare_ontology: Annotated[
        bool, typer.Option("--compare-ontology", help="Score all three --ontology modes.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the ROC curves in this .svg file.")
    ] = None,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Measure how well a target can be predicted.

    Example: kgcluster evaluate Dish --target heat --output roc.svg
    """
    from kgcluster.report.predictions import render_evaluation

    result = graph.evaluate(
        *classes,
        target=target,
        folds=folds,
        compare_ontology=compare_ontology,
        output=output,
        **settings,
    )
    print_result(result, render_evaluation, as_json)
