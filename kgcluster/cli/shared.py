"""What all commands share: the connection options, `--json`, and the printing of a result.

A command module imports nothing heavy at its top, because `--help` imports them all.
"""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, Concatenate, TypeVar

import typer

from kgcluster.errors import InputError
from kgcluster.report.strict_json import json_text

if TYPE_CHECKING:
    from rich.console import RenderableType

    from kgcluster.api import KnowledgeGraph

T = TypeVar("T")


def _connection_option(name: str, metavar: str, help_text: str) -> Any:
    return typer.Option(f"--{name}", metavar=metavar, help=help_text)


AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Store = Annotated[
    str | None,
    _connection_option("store", "NAME", "A local store, by name or path. Or set KGCLUSTER_STORE."),
]
_SERVER_OPTIONS = {
    "uri": ("URI", "A Neo4j server to use instead of a local store. Or set NEO4J_URI."),
    "username": ("NAME", "Or set NEO4J_USERNAME."),
    "password": ("TEXT", "Better set NEO4J_PASSWORD: others can see a command line."),
    "database": ("NAME", "Or set NEO4J_DATABASE."),
}
_CONNECTION_OPTIONS: dict[str, Any] = {
    name: Annotated[str | None, _connection_option(name, *words)]
    for name, words in _SERVER_OPTIONS.items()
} | {"store": Store}


def open_graph(**connection: Any) -> "KnowledgeGraph":
    # The driver imports pandas if it can, which takes a third of a second, and no command needs it.
    hidden = sys.modules.setdefault("pandas", None) is None  # type: ignore[arg-type]
    try:
        import_module("neo4j")
    finally:
        if hidden:
            del sys.modules["pandas"]
    from kgcluster.api import KnowledgeGraph

    return KnowledgeGraph(**connection)


def with_graph(command: Callable[Concatenate["KnowledgeGraph", ...], None]) -> Callable[..., None]:
    """Give a command the connection options, and pass it the open graph as its first argument."""

    @wraps(command)
    def connected(**options: Any) -> None:
        with open_graph(**{name: options.pop(name) for name in _CONNECTION_OPTIONS}) as graph:
            command(graph, **options)

    signature = inspect.signature(command, eval_str=True, locals={"KnowledgeGraph": object})
    _, *parameters = signature.parameters.values()
    parameters += (
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _CONNECTION_OPTIONS.items()
    )
    connected.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    connected.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return connected


def print_result(result: T, render: Callable[[T], "RenderableType"], as_json: bool) -> None:
    """Print a result for people, or as JSON: its `to_json()`, or that of each item of a list."""
    if as_json:
        print(json_text(result, indent=2 if sys.stdout.isatty() else None))
    else:
        from kgcluster.report.text import echo

        echo(render(result))


def confirm(question: str, yes: bool) -> None:
    """Return only if the user agrees, now or with `--yes`."""
    from kgcluster.report.text import safe

    try:
        agreed = yes or typer.confirm(safe(question), err=True)
    except typer.Abort:  # nobody is there to ask
        agreed = False
    if not agreed:
        raise InputError("Nothing was changed. Answer yes, or pass --yes, to go ahead.")
