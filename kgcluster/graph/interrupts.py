"""Ctrl-C while the driver waits for the server."""

import signal
import threading
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


class _Cancelled(KeyboardInterrupt, CancelledError):
    """After a mere KeyboardInterrupt the driver reads on: it waits for the query to end, and may
    trip over half a message. After a CancelledError it hangs up, so the server stops the query.
    """


def _cancel(*_: object) -> NoReturn:
    raise _Cancelled


@contextmanager
def hanging_up_on_interrupt() -> Iterator[None]:
    """A program's own signal handler is left alone."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    try:
        signal.signal(signal.SIGINT, _cancel)
        yield
    except _Cancelled:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
