"""Things that go wrong around the local server. Starts are slow, so one story covers several."""

import json
import shutil
import socket
import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest

from kgcluster.errors import InputError, ServerError
from kgcluster.graph.connection import Connection
from kgcluster.server import LocalStore, ServerOptions, process
from kgcluster.server.folder import State, StoreFolder


@pytest.fixture
def own_store(tmp_path):
    local = LocalStore(tmp_path / "mes données & co", ServerOptions(heap="512m"))
    yield local
    local.stop()


def run(store, query):
    address = store.start()
    connection = Connection.open(address.uri, address.username, address.password, None)
    with connection.driver:
        return connection.write(query)


def test_two_first_starts_then_a_crash_then_a_taken_port_then_a_reset(own_store):
    command = [sys.executable, "-m", "kgcluster", "db", "start", "--json", "--store"]
    starts = [subprocess.Popen([*command, own_store.path], stdout=subprocess.PIPE) for _ in "ab"]
    first, second = (json.loads(start.communicate()[0]) for start in starts)
    assert first == second
    assert first["running"]
    run(own_store, "CREATE (:Kept)")

    server = psutil.Process(first["pid"])
    server.kill()
    process.end(server)
    assert not own_store.status().running
    with socket.create_server(("127.0.0.1", urlsplit(first["uri"]).port)):
        address = own_store.start()
    assert address.uri != first["uri"]
    assert address.browser_url == first["browser_url"]
    assert len(run(own_store, "MATCH (n:Kept) RETURN n")) == 1

    # As if the command that launched it had been killed before the server was ready.
    folder, pid = StoreFolder(own_store.path), own_store.status().pid
    known = folder.read_state()
    folder.write_state(State(known.release, known.bolt_port, known.http_port))
    assert own_store.start() == address
    assert own_store.status().pid == pid

    own_store.reset()
    assert not own_store.status().running
    assert not folder.has_data()


def test_a_stranger_with_the_remembered_process_id_is_left_alone(own_store):
    waits = [sys.executable, "-c", "input()", process.home_argument(own_store.path)]
    with subprocess.Popen(waits, stdin=subprocess.PIPE) as stranger:
        folder = StoreFolder(own_store.path)
        folder.create()
        folder.write_state(State("5.26", 1, 2, stranger.pid))

        assert not own_store.status().running
        assert own_store.stop() is False
        own_store.reset()

        stranger.communicate(b"\n")
    assert stranger.returncode == 0


def test_a_folder_with_other_files_is_neither_used_nor_reset(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "thesis.txt").write_text("years of work")

    with pytest.raises(InputError, match="not a kgcluster store"):
        LocalStore(tmp_path).start()
    LocalStore(tmp_path).reset()

    assert [path.name for path in sorted(tmp_path.rglob("*"))] == ["data", "thesis.txt"]


def test_a_full_disk_is_named(own_store, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=4096))
    with pytest.raises(ServerError, match=r"disk that holds .* is full"):
        own_store.start()


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ServerError, match=r"cannot use .*file"):
        LocalStore(tmp_path / "file" / "store").start()


def test_a_start_that_fails_gives_the_reason(tmp_path):
    with pytest.raises(ServerError, match=r"did not start: .*heap"):
        LocalStore(tmp_path, ServerOptions(heap="1m")).start()
    assert not (tmp_path / "arguments").exists()


@pytest.mark.parametrize("options", [{"heap": "lots"}, {"release": "4.4"}])
def test_a_wrong_setting_names_its_variable(options):
    with pytest.raises(InputError, match="Set KGCLUSTER_"):
        ServerOptions(**options)
