"""What the speed benchmarks share: clocks, fresh servers, and the rows of the table."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from kgcluster import KnowledgeGraph, progress
from kgcluster.server import LocalStore, ServerOptions


class Settings(NamedTuple):
    seed: int
    data: Path | None
    java: Path | None
    graph_tool: Path | None


class Row(NamedTuple):
    job: str
    ours: str
    peer: str = ""
    ratio: str = ""


class UnavailableError(Exception):
    """A job lacks its data or its peer. The others still run."""


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def seconds(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 3 else 2 if value >= 0.1 else 3}f} s"


def faster(ours: float, theirs: float) -> str:
    ratio = max(ours, theirs) / min(ours, theirs)
    return f"{ratio:.{int(ratio < 10)}f} times as {'fast' if ours <= theirs else 'slow'}"


def versus(
    job: str, ours: float, peer: str, theirs: float, our_note: str = "", their_note: str = ""
) -> Row:
    return Row(
        job, seconds(ours) + our_note, f"{peer} {seconds(theirs)}{their_note}", faster(ours, theirs)
    )


@contextmanager
def fresh_graph(options: ServerOptions | None = None) -> Iterator[KnowledgeGraph]:
    """An empty graph on a server that has just started. Its store's parent is free for files."""
    with tempfile.TemporaryDirectory() as folder:
        store = LocalStore(Path(folder, "store"), options)
        try:
            store.start()
            with KnowledgeGraph(store=store) as graph:
                yield graph
        finally:
            store.stop()


@contextmanager
def profiled() -> Iterator[None]:
    """Prints the seconds of each piece of work that is announced inside the block."""
    spent: dict[str, float] = {}

    @contextmanager
    def display(description: str, total: int | None) -> Iterator[progress.Advance]:
        start = time.perf_counter()
        yield lambda steps: None
        spent[description] = spent.get(description, 0) + time.perf_counter() - start

    token = progress.display.set(display)
    yield
    progress.display.reset(token)
    if spent:
        pieces = (f"{name.lower()} {took:.2f}" for name, took in spent.items())
        print(*pieces, sep=", ", file=sys.stderr)
