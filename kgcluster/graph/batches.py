"""Long reads and writes as bounded transactions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar, cast

from numpy.typing import NDArray

from kgcluster import progress
from kgcluster.graph.connection import Connection, ServerMemoryError
from kgcluster.graph.facts import NodeIds

T = TypeVar("T")
R = TypeVar("R")

S = TypeVar("S", bound=Sequence[Any] | NDArray[Any])

ROWS = 10_000
_READERS = 2
_BYTES = 4 << 20


def batched(rows: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """Batches of bounded length and bounded size, since one row may be a megabyte."""
    batch: list[T] = []
    total = 0
    for row in rows:
        batch.append(row)
        total += size(row)
        if len(batch) >= ROWS or total >= _BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def chunks(rows: S, length: int = ROWS) -> Iterator[S]:
    return (cast(S, rows[start : start + length]) for start in range(0, len(rows), length))


def in_chunks(
    connection: Connection, query: str, nodes: NodeIds, **parameters: Any
) -> Iterator[tuple[int, Any]]:
    """Each record of a query over `$nodes`, after the offset of its chunk."""

    def read(start: int, end: int) -> list[tuple[int, Any]]:
        try:
            records = connection.read(query, nodes=nodes[start:end].tolist(), **parameters)
            return [(start, record) for record in records]
        except ServerMemoryError:
            if end - start < 2:
                raise
            return read(start, (start + end) // 2) + read((start + end) // 2, end)

    starts = range(0, len(nodes), ROWS)
    if len(starts) <= 1:
        yield from read(0, len(nodes)) if starts else ()
        return
    with ThreadPoolExecutor(_READERS) as readers, progress.task("Reading", len(starts)) as advance:
        for found in readers.map(lambda at: read(at, min(at + ROWS, len(nodes))), starts):
            yield from found
            advance(1)


def send_all(
    batches: Iterable[Sequence[T]], send: Callable[[Sequence[T]], list[R]], writers: int = 1
) -> Iterator[list[R]]:
    """What `send` returns for each batch, in order. The next is made while the server works."""
    with ThreadPoolExecutor(writers) as pool:
        running: list[Future[list[R]]] = []
        for batch in batches:
            if len(running) == writers:
                yield running.pop(0).result()
            running.append(pool.submit(_halving, batch, send))
        for future in running:
            yield future.result()


def _halving(batch: Sequence[T], send: Callable[[Sequence[T]], list[R]]) -> list[R]:
    try:
        return send(batch)
    except ServerMemoryError:
        if len(batch) == 1:
            raise
        middle = len(batch) // 2
        return _halving(batch[:middle], send) + _halving(batch[middle:], send)
