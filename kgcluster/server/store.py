"""A local store: one folder, one graph, and at most one server, which stays up between commands."""

import logging
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from kgcluster import progress
from kgcluster.errors import InputError, ServerError
from kgcluster.results.server import Status
from kgcluster.server import process
from kgcluster.server.folder import State, StoreFolder
from kgcluster.server.options import DEFAULT_RELEASE, LOOPBACK, RELEASES, ServerOptions

log = logging.getLogger("kgcluster")

_DEFAULT_STORE = "default"
_PORT_ATTEMPTS = 3
USERNAME = "neo4j"


@dataclass(frozen=True)
class Address:
    """How to reach a running server."""

    uri: str
    username: str
    password: str = field(repr=False)
    browser_url: str


class LocalStore:
    """A Neo4j of one's own, on loopback only.

    `name_or_path` is a name, for a folder among the user's data, or a path. It defaults to
    `KGCLUSTER_STORE`, and then to the name `default`.
    """

    def __init__(
        self,
        name_or_path: str | os.PathLike[str] | None = None,
        options: ServerOptions | None = None,
    ) -> None:
        chosen = name_or_path or os.environ.get("KGCLUSTER_STORE") or _DEFAULT_STORE
        self.name = os.fspath(chosen)
        self.options = options or ServerOptions()
        self._folder = StoreFolder(chosen)

    @property
    def path(self) -> Path:
        return self._folder.home

    def command(self, words: str) -> str:
        """A kgcluster command for this store, as the user would type it."""
        implied = self.name == (os.environ.get("KGCLUSTER_STORE") or _DEFAULT_STORE)
        return f"kgcluster {words}" + ("" if implied else f" --store {shlex.quote(self.name)}")

    def start(self) -> Address:
        """Make sure that the server runs, fetching Neo4j and creating the store if need be."""
        with self._plain_errors():
            state = self._folder.read_state()
            self._release(state)
            if not process.with_id(state.pid, self.path):
                self._folder.create()
                with self._locked():
                    state = self._bring_up()
            return Address(_uri(state), USERNAME, self._folder.read_password(), _browser_url(state))

    def stop(self) -> bool:
        """Stop the server, and tell whether one was running. The graph is kept."""
        with self._plain_errors():
            if not self._folder.exists():
                return False
            with self._locked():
                return self._end()

    def reset(self) -> None:
        """Stop the server and delete the graph. The ports and the password stay."""
        with self._plain_errors():
            if self._folder.exists():
                with self._locked():
                    self._end()
                    self._folder.delete_data()
                    self._folder.write_state(replace(self._folder.read_state(), release=None))

    def status(self) -> Status:
        with self._plain_errors():
            state = self._folder.read_state()
            server = process.with_id(state.pid, self.path) or process.search(self.path)
            password = self._folder.password
            return Status(
                running=server is not None,
                uri=_uri(state) if server else None,
                browser_url=_browser_url(state) if server else None,
                pid=server.pid if server else None,
                password_file=str(password) if password.exists() else None,
                path=str(self.path),
                release=state.release,
            )

    def _bring_up(self) -> State:
        from kgcluster.server import launch

        state = self._folder.read_state()
        if process.with_id(state.pid, self.path):  # another command started it while we waited
            return state
        release = RELEASES[self._release(state)]
        server = process.search(self.path)
        if server and not state.bolt_port:  # the note of its ports is lost
            process.end(server)
            server = None
        with progress.task("Starting Neo4j"):
            for attempts_left in reversed(range(_PORT_ATTEMPTS)):
                if server is None:
                    bolt_port, http_port = launch.free_ports(state.bolt_port, state.http_port)
                    state = State(release.name, bolt_port, http_port)
                    self._folder.write_state(state)
                    server = launch.launch(
                        self._folder, release, self.options, bolt_port, http_port
                    )
                try:
                    launch.await_ready(self._folder, server)
                except launch.PortTakenError:
                    if not attempts_left:
                        raise
                    server = None
                else:
                    state = replace(state, pid=server.pid)
                    break
        self._folder.write_state(state)
        log.info("Started a local Neo4j. It stays up until you run: %s", self.command("db stop"))
        return state

    def _release(self, state: State) -> str:
        """Neo4j upgrades a database in place and cannot go back, so a store keeps its release."""
        made_by = state.release if self._folder.has_data() else None
        if made_by and self.options.release not in (None, made_by):
            raise InputError(
                f"The store {self.name} was made by Neo4j {made_by}, not {self.options.release}. "
                "Unset KGCLUSTER_NEO4J, or choose another store with --store."
            )
        return made_by or self.options.release or DEFAULT_RELEASE

    def _end(self) -> bool:
        state = self._folder.read_state()
        server = process.with_id(state.pid, self.path) or process.search(self.path)
        if server:
            with suppress(OSError):  # a full disk must not keep the server from stopping
                self._folder.write_state(replace(state, pid=None))  # others now wait for the lock
            with progress.task("Stopping Neo4j"):
                process.end(server)
        return server is not None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(self._folder.lock):
            yield

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ServerError(
                f"The local server cannot use {error.filename or self.path}: "
                f"{error.strerror or error}. Put that right, or choose another place with --store "
                "(for the graph) or KGCLUSTER_CACHE (for Neo4j itself)."
            ) from error


def _uri(state: State) -> str:
    return f"bolt://{LOOPBACK}:{state.bolt_port}"


def _browser_url(state: State) -> str:
    return f"http://{LOOPBACK}:{state.http_port}/browser/"
