"""`schema`, `reason`, `query` and `cypher`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kgcluster.cli import option_groups as groups
from kgcluster.cli.shared import AsJson, print_result, with_graph

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

app = typer.Typer()

Everything = Annotated[bool, typer.Option("--all", help="Do not shorten long lists.")]
MaxFacts = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="Stop past N derived facts (5 million).")
]
MaxRounds = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Stop past N rounds of arithmetic (1,000).")
]


@app.command()
@with_graph
def schema(
    graph: "KnowledgeGraph", everything: Everything = False, as_json: AsJson = False
) -> None:
    """List the classes, relations, attributes, rules and sources.

    Example: kgcluster schema
    """
    from kgcluster.report.reasoning import render_schema

    print_result(graph.schema(), lambda found: render_schema(found, everything), as_json)


@app.command()
@with_graph
def reason(
    graph: "KnowledgeGraph",
    max_facts: MaxFacts = None,
    max_rounds: MaxRounds = None,
    everything: Everything = False,
    as_json: AsJson = False,
) -> None:
    """Derive all that follows, and report inconsistencies. Other commands derive what they need.

    Example: kgcluster reason
    """
    from kgcluster.report.reasoning import render_reasoning

    _set_limits(graph, max_facts=max_facts, max_rounds=max_rounds)
    print_result(graph.reason(), lambda result: render_reasoning(result, everything), as_json)


@app.command()
@with_graph
@groups.takes(groups.reasoning)
def query(
    graph: "KnowledgeGraph",
    goal: Annotated[
        str, typer.Argument(help="Conditions, joined by commas. Variables are capitalised.")
    ],
    cypher: Annotated[
        bool, typer.Option("--cypher", help="Print the goal as Cypher instead.")
    ] = False,
    proof: Annotated[bool, typer.Option("--proof", help="Show how one answer follows.")] = False,
    no_write: Annotated[
        bool, typer.Option("--no-write", help="Send only read transactions.")
    ] = False,
    max_facts: MaxFacts = None,
    max_rounds: MaxRounds = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Answer a Datalog goal.

    Example: kgcluster query 'Student(X), advisor(X, Y)'
    """
    from kgcluster.report.reasoning import render_answers, render_proof
    from kgcluster.report.text import safe_lines

    if cypher and proof:
        raise typer.BadParameter("give only one of --cypher and --proof.")
    _set_limits(graph, max_facts=max_facts, max_rounds=max_rounds)
    if cypher:
        print_result(graph.compile(goal, write=not no_write, **options), safe_lines, as_json)
    elif proof:
        print_result(graph.prove(goal, write=not no_write, **options), render_proof, as_json)
    else:
        print_result(graph.query(goal, write=not no_write, **options), render_answers, as_json)


@app.command("cypher")
@with_graph
def run_cypher(
    graph: "KnowledgeGraph",
    query: Annotated[str, typer.Argument(help="One Cypher statement.")],
    write: Annotated[bool, typer.Option("--write", help="Allow it to change the graph.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run a Cypher query, read-only unless --write.

    Example: kgcluster cypher 'MATCH (c:KgCluster) RETURN c.id, c.size'
    """
    from kgcluster.report.reasoning import render_rows

    print_result(graph.cypher(query, write=write), render_rows, as_json)


def _set_limits(graph: "KnowledgeGraph", **limits: int | None) -> None:
    graph.limits = replace(graph.limits, **{k: v for k, v in limits.items() if v is not None})
