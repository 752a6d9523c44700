"""The `kgcluster` command: gathers the command modules, and turns a failure into one message."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from kgcluster.cli.help_layout import SectionedCommand
from kgcluster.errors import KGClusterError

# Modules of kgcluster.cli, in the order of --help. Each has an `app` that holds its commands.
_MODULES = [
    "demo",
    "loading",
    "cluster",
    "runs",
    "similar",
    "predictions",
    "reasoning",
    "labels",
    "presenting",
    "db",
]

app = typer.Typer(
    name="kgcluster",
    help="Find the groups in a knowledge graph, and say what they mean.\n\nTry: kgcluster demo",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, a password among them
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _module in _MODULES:
    _commands = import_module(f"kgcluster.cli.{_module}").app
    for _command in _commands.registered_commands:
        _command.cls = SectionedCommand
    app.add_typer(_commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kgcluster {version('kgcluster')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    from kgcluster.cli import feedback

    context.with_resource(feedback.on_stderr())


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command and exit: 0, 1 for a fault in input or connection, 2 for wrong usage."""
    if arguments is None:  # the process is ours, and short-lived: collect little, and not at exit
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(args=arguments, prog_name="kgcluster")
    except KGClusterError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except MemoryError:
        _fail("This machine ran out of memory. Try fewer entities or features.")


def _fail(message: str) -> None:
    from kgcluster.report.text import echo

    echo(f"error: {message}", stderr=True)
    sys.exit(1)
