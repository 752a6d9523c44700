"""What every workflow has: a connection, opened on first use, and the graph as predicates."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Self

import neo4j

from kgcluster.errors import GraphStateError, InputError, ReadOnlyError
from kgcluster.graph.connection import Connection
from kgcluster.graph.contents import Contents
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.reasoning.fixpoint import Limits

if TYPE_CHECKING:
    from kgcluster.server import LocalStore


class Workflow:
    def __init__(
        self,
        uri: str | None = None,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
        store: "str | os.PathLike[str] | LocalStore | None" = None,
        driver: neo4j.Driver | None = None,
    ) -> None:
        if sum(choice is not None for choice in (uri, store, driver)) > 1:
            raise InputError("Give only one of a server's URI, a local store and a driver.")
        environment = {} if store is not None or driver is not None else os.environ
        self._uri = uri or environment.get("NEO4J_URI")
        self._username = username or environment.get("NEO4J_USERNAME") or "neo4j"
        self._password = password or environment.get("NEO4J_PASSWORD")
        self._database = database or (environment.get("NEO4J_DATABASE") if self._uri else None)
        self._store, self._driver = store, driver
        self._last: tuple[object, Knowledge] | None = None
        self.limits = Limits()
        """How much the reasoner may derive. Replace it to change that."""

    @cached_property
    def store(self) -> "LocalStore | None":
        """The local store, unless the graph is on another server."""
        if self._uri or self._driver:
            return None
        from kgcluster.server import LocalStore

        return self._store if isinstance(self._store, LocalStore) else LocalStore(self._store)

    @cached_property
    def connection(self) -> Connection:
        if self._driver:
            return Connection(self._driver, self._database)
        if self.store:
            address = self.store.start()
            return Connection.open(address.uri, address.username, address.password, self._database)
        assert self._uri is not None
        return Connection.open(self._uri, self._username, self._password, self._database)

    def close(self) -> None:
        """Close the connection. A driver that was passed in stays open, as does a local server."""
        connection = self.__dict__.pop("connection", None)
        self._last = None
        if connection and not self._driver:
            connection.driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _knowledge(
        self, hierarchies: Iterable[str] = (), asserted_only: bool = False
    ) -> Iterator[Knowledge]:
        """The graph as predicates. No other kgcluster command changes it inside the block."""
        connection = self.connection
        with ExitStack() as stack:
            locked = connection.is_prepared() and not connection.read_only
            if locked:
                try:
                    stack.enter_context(connection.exclusive())
                except ReadOnlyError:  # the account may only read
                    stack.enter_context(connection.without_writes())
                    locked = False
            options = tuple(hierarchies), asserted_only, self.limits
            # What was read and checked last time still holds if nobody has written since.
            state = connection.bookmark(), connection.read_only, options
            last, self._last = self._last, None
            knowledge = last[1] if last and last[0] == state else Knowledge(connection, *options)
            yield knowledge
            if not locked and connection.bookmark() != state[0]:
                _require_same_sources(knowledge.contents)
            self._last = state, knowledge


def _require_same_sources(before: Contents) -> None:
    """A reader that cannot take the lock must not pass off half a load as an answer."""
    if Contents.of(before.connection).sources != before.sources:
        raise GraphStateError("Files were loaded or unloaded while this command ran. Repeat it.")
