"""Progress bars and warnings. They go to standard error, so that results can be piped."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from kgcluster import progress
from kgcluster.report.text import console, safe, safe_lines


@contextmanager
def on_stderr() -> Iterator[None]:
    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )
    log, notes = logging.getLogger("kgcluster"), _Notes(bars)
    log.setLevel(logging.INFO)
    log.addHandler(notes)
    # The driver logs each retry, and then raises the error that we explain.
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
    shown = progress.display.set(partial(_bar, bars)) if sys.stderr.isatty() else None
    try:
        yield
    finally:
        log.removeHandler(notes)
        if shown:
            progress.display.reset(shown)


@contextmanager
def _bar(bars: Progress, description: str, total: int | None) -> Iterator[progress.Advance]:
    task = bars.add_task(safe(description), total=total)
    bars.start()
    try:
        yield partial(bars.advance, task)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


class _Notes(logging.Handler):
    """Prints through the bars' console, which keeps a note above a bar that is showing."""

    def __init__(self, bars: Progress) -> None:
        super().__init__()
        self._console = bars.console

    def emit(self, record: logging.LogRecord) -> None:
        message = safe_lines(record.getMessage())
        if record.levelno >= logging.WARNING:
            note = Text.assemble(("warning: ", "yellow"), message)
        else:
            note = Text(message, "dim")
        self._console.print(note, soft_wrap=True)
