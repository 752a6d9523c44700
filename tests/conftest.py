"""One real Neo4j for the whole session, and fixtures that give each test an empty graph on it."""

import io
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import pytest
from hypothesis import settings

from kgcluster import cypher
from kgcluster.graph.connection import Connection
from kgcluster.server import LocalStore, ServerOptions

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_graph_only(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Whatever the developer's shell points at, tests and their subprocesses use the test store."""
    home = os.environ.get("KGCLUSTER_TEST_STORE") or str(tmp_path_factory.mktemp("store"))
    with pytest.MonkeyPatch.context() as environment:
        for variable in [name for name in os.environ if name.startswith("NEO4J_")]:
            environment.delenv(variable)
        environment.setenv("KGCLUSTER_STORE", home)
        yield
        if "KGCLUSTER_TEST_STORE" not in os.environ:
            LocalStore(home).stop()
            shutil.rmtree(home)


@pytest.fixture(scope="session")
def store(_own_graph_only: None) -> LocalStore:
    """The running test store. KGCLUSTER_TEST_STORE names one to reuse; it is emptied."""
    local = LocalStore(options=ServerOptions(heap=os.environ.get("KGCLUSTER_HEAP", "1g")))
    local.start()
    return local


def _open_emptied(store: LocalStore) -> Connection:
    address = store.start()
    opened = Connection.open(address.uri, address.username, address.password, None)
    opened.write_in_parts("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS")
    opened.write_in_parts("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 20000 ROWS")
    # Ours stay: dropping and rebuilding them would cost each test a second of query planning.
    for kind, listing in (
        ("CONSTRAINT", "SHOW CONSTRAINTS YIELD name"),
        ("INDEX", "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP'"),
    ):
        for record in opened.read(listing):
            if not record["name"].startswith("kgcluster_"):
                opened.write(f"DROP {kind} {cypher.name(record['name'])}")
    return opened


@pytest.fixture
def connection(store: LocalStore) -> Iterator[Connection]:
    """A connection to the test store, which holds no nodes."""
    opened = _open_emptied(store)
    with opened.driver:
        yield opened


@pytest.fixture
def graph(store: LocalStore, connection: Connection) -> Iterator["KnowledgeGraph"]:
    from kgcluster.api import KnowledgeGraph

    with KnowledgeGraph(store=store.name) as opened:
        yield opened


@pytest.fixture(scope="module")
def module_graph(store: LocalStore) -> Iterator["KnowledgeGraph"]:
    """Emptied once for a module, whose tests then use none of `graph`, `connection`, `cli`."""
    from kgcluster.api import KnowledgeGraph

    _open_emptied(store).driver.close()
    with KnowledgeGraph(store=store.name) as opened:
        yield opened


@dataclass(frozen=True)
class Outcome:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        assert self.exit_code == 0, self.stderr
        return json.loads(self.stdout)


class Cli:
    """Runs the real command line in this process: `cli("runs", "--json").json`."""

    def __call__(self, *arguments: object, stdin: str = "") -> Outcome:
        from kgcluster.cli.main import main

        with (
            redirect_stdout(io.StringIO()) as stdout,
            redirect_stderr(io.StringIO()) as stderr,
            patch("sys.stdin", io.StringIO(stdin)),
            pytest.raises(SystemExit) as exited,
        ):
            main([str(argument) for argument in arguments])
        return Outcome(int(exited.value.code or 0), stdout.getvalue(), stderr.getvalue())


@pytest.fixture
def cli(connection: Connection) -> Cli:
    """The command line, on the emptied test store."""
    return Cli()


@pytest.fixture(scope="session")
def bare_cli() -> Cli:
    """The command line, without starting or emptying anything first."""
    return Cli()


@pytest.fixture(scope="session")
def data_dir() -> Path:
    """The folder of real data sets that docs/benchmarks.md describes."""
    if not os.environ.get("KGCLUSTER_DATA"):
        pytest.skip("set KGCLUSTER_DATA to run the tests on real data")
    return Path(os.environ["KGCLUSTER_DATA"])
