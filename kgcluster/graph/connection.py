"""One database: reads sent as reads, retried transactions, plain errors and the writers' lock."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from kgcluster import cypher
from kgcluster.errors import GraphStateError, KGClusterError, LimitError, ReadOnlyError, ServerError
from kgcluster.graph.interrupts import hanging_up_on_interrupt
from kgcluster.graph.model import FORMAT_VERSION

T = TypeVar("T")
log = logging.getLogger("kgcluster")

_PATIENCE_SECONDS = 2.0
_RETRY_SECONDS = (1, 2, 4)


class ServerMemoryError(LimitError):
    """One transaction needed more memory than the server allows; a smaller batch may pass."""


class Connection:
    """A driver and a database. Every read sees the writes that were made through it before."""

    def __init__(
        self, driver: neo4j.Driver, database: str | None = None, address: str = "the server"
    ) -> None:
        self.driver = driver
        self.database = database
        self.address = address
        self.read_only = False
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self.holds_lock = False

    @classmethod
    def open(
        cls, uri: str, username: str, password: str | None, database: str | None
    ) -> "Connection":
        """Connect, or say in one sentence why not."""
        address = uri.rpartition("@")[2]  # credentials in a URI stay out of messages
        try:
            driver = neo4j.GraphDatabase.driver(
                uri,
                auth=None if password is None else (username, password),
                connection_timeout=10,
                max_transaction_retry_time=15,
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError):
            raise ServerError(
                f"{address} is not a Neo4j address. Write it as neo4j://host:7687, and give the "
                "user and password in NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        connection = cls(driver, database, address)
        try:
            with connection._session(neo4j.READ_ACCESS) as session:
                session.run("RETURN 1").consume()  # not retried, so a dead server fails at once
        except KGClusterError:
            driver.close()
            raise
        return connection

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run a query in a read transaction, in which the server refuses any write."""
        with self._session(neo4j.READ_ACCESS) as session:
            return session.execute_read(lambda work: list(work.run(query, parameters)))

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self.transaction(lambda work: list(work.run(query, parameters)))

    def transaction(self, steps: Callable[[neo4j.ManagedTransaction], T]) -> T:
        """Run several statements that take effect together. `steps` may be called again."""
        self._require_writable()
        with self._session(neo4j.WRITE_ACCESS) as session:
            return session.execute_write(steps)

    def write_in_parts(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run a write `IN TRANSACTIONS`, which the driver cannot retry. It must bear repeating."""
        for pause in _RETRY_SECONDS:
            try:
                return self.run(query, parameters, write=True)[1]
            except ServerError as error:
                cause = error.__cause__
                if not (isinstance(cause, exceptions.Neo4jError) and cause.is_retryable()):
                    raise
            time.sleep(pause)
        return self.run(query, parameters, write=True)[1]

    def run(
        self, query: str, parameters: dict[str, Any], *, write: bool
    ) -> tuple[list[str], list[neo4j.Record]]:
        """Run any statement once, and return its columns and records."""
        if write:
            self._require_writable()
        access = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        with self._session(access) as session:
            result = session.run(query, parameters)
            return list(result.keys()), list(result)

    def bookmark(self) -> frozenset[str]:
        """Equal bookmarks mean that nobody wrote to the database in between."""
        with self._session(neo4j.READ_ACCESS) as session:
            session.execute_read(lambda work: work.run("RETURN 1").consume())
            return session.last_bookmarks().raw_values

    def is_prepared(self) -> bool:
        """Whether kgcluster has written to this graph. Refuses a format that it cannot read."""
        formats = [record["format"] for record in self.read(cypher.query("graph/format"))]
        if formats and formats[0] > FORMAT_VERSION:
            raise GraphStateError(
                f"This graph was written in format {formats[0]} by a newer kgcluster; this one "
                f"reads format {FORMAT_VERSION}. Upgrade kgcluster. Nothing was changed."
            )
        return bool(formats)

    @contextmanager
    def without_writes(self) -> Iterator[None]:
        """Send only read transactions inside the block."""
        before, self.read_only = self.read_only, True
        try:
            yield
        finally:
            self.read_only = before

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other kgcluster commands waiting, on any machine. Re-entrant.

        The lock is an open transaction, so the server releases it when its holder dies.
        """
        if self.holds_lock:
            yield
            return
        self._require_writable()
        if not self.is_prepared():
            self.write(cypher.query("graph/unique_meta"))
            self.write(cypher.query("graph/prepare"), format=FORMAT_VERSION)
        notice = threading.Timer(
            _PATIENCE_SECONDS, log.warning, ["Waiting for another kgcluster command on this graph."]
        )
        notice.daemon = True
        with self._session(neo4j.WRITE_ACCESS) as session:
            holder = session.begin_transaction()
            notice.start()
            try:
                holder.run(cypher.query("graph/lock")).consume()
                notice.cancel()
                self.holds_lock = True
                yield
            finally:
                notice.cancel()
                self.holds_lock = False

    def _require_writable(self) -> None:
        if self.read_only:
            raise ReadOnlyError("This needs to write to the graph, and writing is turned off.")

    @contextmanager
    def _session(self, access: str) -> Iterator[neo4j.Session]:
        with (
            hanging_up_on_interrupt(),
            self._plain_errors(),
            self.driver.session(
                database=self.database,
                default_access_mode=access,
                bookmark_manager=self._bookmarks,
                fetch_size=-1,
                notifications_min_severity="OFF",
            ) as session,
        ):
            yield session

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError:
            raise ServerError(
                f"Neo4j at {self.address} refused the user name or password. "
                "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        except exceptions.Neo4jError as error:
            raise _explained(error) from error
        except (exceptions.DriverError, OSError) as error:
            raise ServerError(
                f"Cannot reach Neo4j at {self.address}. Check that it runs and that the address "
                "is right, then repeat the command."
            ) from error


def _explained(error: exceptions.Neo4jError) -> KGClusterError:
    code = error.code or ""
    if "Memory" in code:
        return ServerMemoryError(f"Neo4j ran out of memory: {error.message}")
    if code.endswith(("AccessMode", "Forbidden", "ReadOnlyDatabase")):
        return ReadOnlyError(f"Neo4j refused to write: {error.message}")
    return ServerError(f"Neo4j refused the request: {error.message}")
