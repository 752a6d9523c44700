"""`db`: the local server, and the removal of what kgcluster added to any graph."""

import logging
import os
from typing import TYPE_CHECKING

import typer

from kgcluster.cli.shared import AsJson, Store, Yes, confirm, print_result, with_graph
from kgcluster.errors import InputError
from kgcluster.report.server import render_status

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph
    from kgcluster.server import LocalStore

app = typer.Typer(name="db", help="Run the local Neo4j, or clean a graph.", no_args_is_help=True)


@app.command()
def start(store: Store = None, as_json: AsJson = False) -> None:
    """Start the local server. Any command that needs it does so too.

    Example: kgcluster db start --store genes
    """
    local = _local(store)
    local.start()
    print_result(local.status(), render_status, as_json)


@app.command()
def stop(store: Store = None, as_json: AsJson = False) -> None:
    """Stop the local server. Its graph is kept.

    Example: kgcluster db stop --store demo
    """
    local = _local(store)
    words = "Stopped the local server." if local.stop() else "The local server was not running."
    print_result(local.status(), lambda _: words, as_json)


@app.command()
def status(store: Store = None, as_json: AsJson = False) -> None:
    """Show whether the local server runs, and how to reach it.

    Example: kgcluster db status --json
    """
    print_result(_local(store).status(), render_status, as_json)


@app.command()
def reset(store: Store = None, yes: Yes = False, as_json: AsJson = False) -> None:
    """Stop the local server and delete its whole graph. Never applies to NEO4J_URI.

    Example: kgcluster db reset --store demo --yes
    """
    if _points_elsewhere(store):
        raise InputError(
            "NEO4J_URI is set, and reset applies only to a local store. Name one with --store, "
            "or use `db clean` to remove what kgcluster added to that server. Nothing was changed."
        )
    local = _local(store)
    confirm(f"Delete the whole graph in {local.path}?", yes)
    local.reset()
    print_result(local.status(), lambda now: f"The store in {now.path} is empty.", as_json)


@app.command()
@with_graph
def clean(graph: "KnowledgeGraph", yes: Yes = False, as_json: AsJson = False) -> None:
    """Remove all that kgcluster added to a graph: loaded data, derived facts, runs and indexes.

    Example: kgcluster db clean --uri neo4j://localhost:7687
    """
    confirm(f"Remove all that kgcluster added to the graph at {graph.connection.address}?", yes)
    graph.clean()
    print_result({"cleaned": True}, lambda _: "Removed all that kgcluster added.", as_json)


def _points_elsewhere(store: str | None) -> bool:
    return store is None and bool(os.environ.get("NEO4J_URI"))


def _local(store: str | None) -> "LocalStore":
    from kgcluster.server import LocalStore

    if _points_elsewhere(store):
        logging.getLogger("kgcluster").warning(
            "This is about the local store. Other commands use NEO4J_URI while it is set."
        )
    return LocalStore(store)
