"""Fetching and checking jars, against a mirror on loopback."""

import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from kgcluster.errors import ServerError
from kgcluster.server import jars
from kgcluster.server.options import RELEASES

CONTENT = b"the whole jar"


@pytest.fixture
def published(tmp_path, monkeypatch):
    """The one jar of a made-up release, as the mirror holds it."""
    jar = tmp_path / "mirror/org/example/core/1.0/core-1.0-linux.jar"
    jar.parent.mkdir(parents=True)
    jar.write_bytes(CONTENT)
    sums = {"org.example:core:1.0:linux": hashlib.sha256(CONTENT).hexdigest()}
    monkeypatch.setattr(jars, "pinned_sums", lambda release: sums)
    monkeypatch.setenv("KGCLUSTER_CACHE", str(tmp_path / "cache"))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with HTTPServer(("127.0.0.1", 0), handler) as mirror:
        monkeypatch.setenv("KGCLUSTER_MAVEN_MIRROR", f"http://127.0.0.1:{mirror.server_port}/")
        threading.Thread(target=mirror.serve_forever, args=[0.01]).start()
        yield jar
        mirror.shutdown()


def test_a_truncated_jar_is_fetched_again_and_a_stray_one_removed(published):
    [jar] = jars.ensure_jars("1.0").glob("*.jar")
    jar.write_bytes(CONTENT[:5])
    jar.with_name("stray.jar").touch()

    assert list(jars.ensure_jars("1.0").glob("*.jar")) == [jar]
    assert jar.read_bytes() == CONTENT


def test_sound_jars_need_no_network(published):
    folder = jars.ensure_jars("1.0")
    published.unlink()
    assert jars.ensure_jars("1.0") == folder


def test_an_altered_download_is_refused_and_not_kept(published, tmp_path):
    published.write_bytes(b"something else")
    with pytest.raises(ServerError, match="SHA-256"):
        jars.ensure_jars("1.0")
    assert list((tmp_path / "cache").rglob("*.jar")) == []


def test_no_network_is_one_message_without_the_mirrors_password(published, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("KGCLUSTER_MAVEN_MIRROR", address)
        with pytest.raises(ServerError, match="needs a network") as refusal:
            jars.ensure_jars("1.0")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("release", RELEASES)
def test_each_release_pins_the_server_and_browser(release):
    sums = jars.pinned_sums(release)

    assert any(jar.startswith(f"org.neo4j:neo4j:{release}.") for jar in sums)
    assert any(jar.startswith("org.neo4j.client:neo4j-browser:") for jar in sums)
    assert {len(bytes.fromhex(digest)) for digest in sums.values()} == {32}
