"""Progress of long work. Silent unless a display is installed, as the CLI does."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]


@contextmanager
def _silent(description: str, total: int | None) -> Iterator[Advance]:
    yield lambda steps: None


display: ContextVar[Display] = ContextVar("display", default=_silent)


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce a piece of work; call what it yields with the number of steps just done."""
    return display.get()(description, total)
