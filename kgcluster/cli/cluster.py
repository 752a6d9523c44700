"""`cluster`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import typer

from kgcluster.cli import committee_options as committees
from kgcluster.cli import feature_options as choose
from kgcluster.cli import ihrm_options as model
from kgcluster.cli.help_layout import SectionedCommand
from kgcluster.cli.shared import AsJson, print_result, with_graph

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

app = typer.Typer()


def _option(metavar: str | None, help_text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help_text)


Int = int | None
Float = float | None
Word = str | None


class _InSections(SectionedCommand):
    sections: ClassVar[dict[str, str]] = {
        "method": "The run",
        "where": "Entities and reasoning",
        "only": "Features and labels",
        "fine": "Options of hbam-profile",
        "p": "Options of hbam",
        "chains": "Options of ihrm and hrm",
        "sample": "Large graphs",
    }


@app.command(cls=_InSections)
@with_graph
def cluster(
    graph: "KnowledgeGraph",
    classes: Annotated[
        list[str], typer.Argument(metavar="CLASS...", help="A class, term, cluster or goal in X.")
    ],
    method: Annotated[
        Literal["hbam-profile", "hbam", "ihrm", "hrm"], _option(None, "See docs/hbam.md, ihrm.md.")
    ] = "hbam-profile",
    k: Annotated[
        list[int] | None,
        _option("N", "How many clusters; once, or once for each class.", "--k", "-k"),
    ] = None,
    seed: Annotated[int, _option("N", "Same seed and data, same clusters.")] = 0,
    name: Annotated[
        Word, _option("NAME", "The run's name. Default: the class and a number.", "--name")
    ] = None,
    no_write: Annotated[
        bool, _option(None, "Send only reads, and store nothing.", "--no-write")
    ] = False,
    output: Annotated[
        Path | None, _option("FILE", "Also save it: .json, .html, .csv, .dl or .ttl.")
    ] = None,
    as_json: AsJson = False,
    where: choose.Where = None,
    entities: choose.Entities = None,
    hierarchies: choose.Hierarchies = None,
    asserted_only: choose.AssertedOnly = False,
    only: choose.Only = None,
    exclude: choose.Exclude = None,
    depth: choose.Depth = 1,
    paths: choose.Paths = None,
    under: choose.Under = None,
    slim: choose.Slim = None,
    committee: committees.Committee = None,
    optimise: committees.Optimise = None,
    optimiser: committees.Optimiser = "anneal",
    save_committee: committees.SaveCommittee = None,
    learner: choose.Learner = "search",
    fine: Annotated[
        bool, _option(None, "All the clusters that the data supports.", "--fine")
    ] = False,
    min_size: Annotated[Int, _option("N", "The fewest members of a cluster.")] = None,
    stability: Annotated[Int, _option("N", "Also for hbam: compare with N further seeds.")] = None,
    p: Annotated[
        Float, _option("NUMBER", "The exponent of the distance. Default: 1.", "--p")
    ] = None,
    distance: Annotated[
        Literal["plain", "herbrand"] | None, _option(None, "Default: plain.")
    ] = None,
    unique_names: Annotated[
        bool, _option(None, "Two entities always differ, by their names.", "--unique-names")
    ] = False,
    threshold: Annotated[Float, _option("NUMBER", "Stop when no cluster is looser.")] = None,
    max_iterations: Annotated[
        Int, _option("N", "Of medoids, for each split. Default: 100.")
    ] = None,
    search: Annotated[
        Literal["alternate", "anneal"] | None, _option(None, "For medoids. Default: alternate.")
    ] = None,
    chains: model.Chains = None,
    sweeps: model.Sweeps = None,
    alpha: model.Alpha = None,
    strength: model.Strength = None,
    link_strength: model.LinkStrength = None,
    prior: model.Prior = None,
    ontology: model.Ontology = None,
    absent: model.Absent = None,
    symmetric: model.Symmetric = None,
    sample: Annotated[
        Int, _option("N", "Fit on N entities, and place the others in shares.")
    ] = None,
    scheduler: Annotated[
        Word, _option("ADDRESS", "Spread the work over this Dask cluster.")
    ] = None,
) -> None:
    """Find the groups in a class, and say what they mean.

    Needs nothing but the class. The run is stored in the graph, for show, why, report and browse.

    Example: kgcluster cluster Dish --k 6 --exclude minutes
    """
    from kgcluster.report.runs import render_run

    options: dict[str, Any] = {
        "k": k[0] if k and len(k) == 1 else k,
        "fine": fine or None,
        "min_size": min_size,
        "stability": stability,
        "p": p,
        "distance": distance,
        "unique_names": unique_names or None,
        "threshold": threshold,
        "max_iterations": max_iterations,
        "search": search,
        "chains": chains,
        "sweeps": sweeps,
        "alpha": alpha,
        "strength": strength,
        "link_strength": link_strength,
        "prior": prior,
        "ontology": ontology,
        "absent": absent,
        "symmetric": symmetric,
    }
    run = graph.cluster(
        *classes,
        method=method,
        seed=seed,
        name=name,
        write=not no_write,
        output=output,
        where=where,
        entities=entities,
        hierarchies=hierarchies or (),
        asserted_only=asserted_only,
        only=only or (),
        exclude=exclude or (),
        depth=depth,
        paths=paths or (),
        under=under or (),
        slim=slim,
        committee=committee,
        optimise=optimise,
        optimiser=optimiser,
        save_committee=save_committee,
        learner=learner,
        sample=sample,
        scheduler=scheduler,
        **options,
    )
    print_result(run, render_run, as_json)
