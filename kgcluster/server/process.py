"""Find and end the server of one store. A process id alone proves nothing, as ids are reused."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

from kgcluster.server.options import RELEASES

_STOP_SECONDS = 120
POLL_SECONDS = 0.05


def home_argument(home: Path) -> str:
    """The argument that tells a server its store, and by which we recognise it later."""
    return f"--home-dir={home}"


def with_id(pid: int | None, home: Path) -> psutil.Process | None:
    """The process with this id, if it is the server of this store."""
    with suppress(psutil.Error):
        if pid is not None and _serves(process := psutil.Process(pid), home):
            return process
    return None


def search(home: Path) -> psutil.Process | None:
    """The server of this store, even if the command that launched it died before noting its id."""
    return next((process for process in psutil.process_iter() if _serves(process, home)), None)


def is_alive(process: psutil.Process) -> bool:
    try:
        # Linux reports a zombie while other threads still hold the ports and the store's lock.
        ended = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return bool(process.is_running() and not ended)
    except psutil.NoSuchProcess:
        return False


def end(process: psutil.Process) -> None:
    """Ask the server to stop, and insist if it does not. Neo4j recovers from either."""
    with suppress(psutil.NoSuchProcess):
        for signal in (process.terminate, process.kill):
            signal()
            deadline = time.monotonic() + _STOP_SECONDS
            while time.monotonic() < deadline:
                if not is_alive(process):
                    return
                time.sleep(POLL_SECONDS)


def _serves(process: psutil.Process, home: Path) -> bool:
    try:
        arguments = process.cmdline()
    except psutil.Error:
        return False
    return home_argument(home) in arguments and any(
        release.main_class in arguments for release in RELEASES.values()
    )
