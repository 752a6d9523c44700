"""What is true of the local server while it runs."""

import os
import stat
from pathlib import Path

import psutil
import pytest

from kgcluster.errors import InputError, ServerError
from kgcluster.graph.connection import Connection
from kgcluster.server import LocalStore, ServerOptions
from kgcluster.server.options import RELEASES


def test_it_is_the_release_that_was_asked_for(connection):
    versions = connection.read(
        "CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN versions"
    )
    assert versions[0]["versions"][0].startswith(os.environ.get("KGCLUSTER_NEO4J", "5.26"))


def test_it_has_no_socket_beyond_loopback(store):
    sockets = psutil.Process(store.status().pid).net_connections("inet")

    assert sum(socket.status == psutil.CONN_LISTEN for socket in sockets) == 2
    assert {socket.laddr.ip.removeprefix("::ffff:") for socket in sockets} == {"127.0.0.1"}


def test_it_reports_to_nobody(connection):
    settings = connection.read(
        "SHOW SETTINGS YIELD name, value "
        "WHERE name =~ '.*(telemetry|usage_report|fleet_.*)([.]enabled)?' AND value = 'true' "
        "RETURN name"
    )
    assert settings == []


def test_the_password_is_in_one_private_file_and_nowhere_else(store, cli):
    address, status = store.start(), store.status()
    server = psutil.Process(status.pid)
    shown = [repr(address), *server.cmdline(), *server.environ().values()]
    shown += [cli("db", "status").stdout, cli("db", "status", "--json").stdout]
    files = [path for path in store.path.rglob("*") if path.is_file() and "data" not in path.parts]

    assert not any(address.password in text for text in shown)
    holders = [path for path in files if address.password.encode() in path.read_bytes()]
    assert holders == [Path(status.password_file)]
    if os.name == "posix":
        assert stat.S_IMODE(holders[0].stat().st_mode) == 0o600
        assert stat.S_IMODE(store.path.stat().st_mode) == 0o700


def test_the_factory_password_does_not_work(store):
    with pytest.raises(ServerError, match="refused the user name or password"):
        Connection.open(store.start().uri, "neo4j", "neo4j", None)


def test_a_store_is_never_opened_by_another_release(store):
    other = next(name for name in RELEASES if name != store.status().release)
    with pytest.raises(InputError, match="was made by Neo4j"):
        LocalStore(store.path, ServerOptions(release=other)).start()


def test_reset_asks_first_and_never_applies_to_neo4j_uri(store, cli, connection, monkeypatch):
    connection.write("CREATE (:Precious)")

    assert cli("db", "reset").exit_code == 1
    assert cli("db", "reset", stdin="n\n").exit_code == 1
    monkeypatch.setenv("NEO4J_URI", store.start().uri)
    refused = cli("db", "reset", "--yes")

    assert (refused.exit_code, "NEO4J_URI is set" in refused.stderr) == (1, True)
    assert len(connection.read("MATCH (n:Precious) RETURN n")) == 1
