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


Int = int | None
Float = float | None
Word = str | None
Words = list[str] | None


def option(metavar: str | None, help_text: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help_text, **limits)


AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Store = Annotated[
    Word, option("NAME", "A local store, by name or path. Or set KGCLUSTER_STORE.", "--store")
]
_SERVER_OPTIONS = {
    "uri": ("URI", "A Neo4j server to use instead of a local store. Or set NEO4J_URI."),
    "username": ("NAME", "Or set NEO4J_USERNAME."),
    "password": ("TEXT", "Better set NEO4J_PASSWORD: others can see a command line."),
    "database": ("NAME", "Or set NEO4J_DATABASE."),
}
_CONNECTION_OPTIONS: dict[str, Any] = {
    name: Annotated[Word, option(*words, f"--{name}")] for name, words in _SERVER_OPTIONS.items()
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

    _, *parameters = inspect.signature(command).parameters.values()
    parameters += (
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in _CONNECTION_OPTIONS.items()
    )
    return with_parameters(connected, parameters)


def with_parameters(
    command: Callable[..., None], parameters: list[inspect.Parameter]
) -> Callable[..., None]:
    """Make Typer see these parameters, whatever the function itself declares."""
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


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
