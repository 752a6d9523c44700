"""Where work runs: in this process, or on the workers of a Dask scheduler."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from kgcluster.errors import InputError, ServerError
from kgcluster.workflows.base import Workflow

T = TypeVar("T")
Opener = Callable[[], Workflow]
"""Opens the same graph in another process. It holds no password."""

_PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    opener: Opener | None
    client: Any = None
    """A `distributed.Client`, or None for this process alone."""

    @classmethod
    @contextmanager
    def at(cls, scheduler: str | None, opener: Opener | None) -> Iterator[Workers]:
        if scheduler is None:
            yield cls(opener)
            return
        try:
            import distributed
        except ImportError:
            raise InputError("--scheduler needs Dask: pip install 'kgcluster[dask]'.") from None
        try:
            client = distributed.Client(scheduler, timeout=_PATIENCE_SECONDS)  # type: ignore[no-untyped-call]
        except (OSError, ValueError):
            raise ServerError(
                f"No Dask scheduler answers at {scheduler}. Give its address as tcp://host:8786."
            ) from None
        with client:
            try:
                client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            except TimeoutError:
                raise ServerError(f"The Dask scheduler at {scheduler} has no workers.") from None
            try:
                yield cls(opener, client)
            except (distributed.KilledWorker, distributed.CancelledError) as error:
                raise ServerError(f"Dask gave up, and no run was stored: {error}") from None

    def computing(self) -> AbstractContextManager[Any]:
        """Inside it, the chains and refits that a method hands to joblib go to the workers."""
        if self.client is None:
            return nullcontext()
        from joblib import parallel_config

        return parallel_config(backend="dask")  # type: ignore[no-any-return]

    def each(self, work: Callable[[Any, Any], T], common: Any, items: Sequence[Any]) -> Iterator[T]:
        """`work(common, item)` on the workers, in order. Dask repeats what a dead worker lost."""
        import dask

        shared = dask.delayed(common, traverse=False)  # type: ignore[attr-defined]
        tasks = [dask.delayed(work, pure=False)(shared, item) for item in items]  # type: ignore[attr-defined]
        futures = self.client.compute(tasks)[::-1]
        while futures:
            yield futures.pop().result()
