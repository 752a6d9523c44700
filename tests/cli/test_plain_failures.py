"""The commonest mistakes each give one message, exit with 1, and write nothing."""

import socket

import pytest


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # bound but not listening, so that nobody else can be there
        yield unused.getsockname()[1]


def test_each_mistake_is_one_message(cli, connection, store, tmp_path, closed_port):
    good, broken = tmp_path / "good.dl", tmp_path / "broken.dl"
    good.write_text("person(ann). person(bob).")
    broken.write_text("person(cy).\nperson(di")
    assert cli("load", good).exit_code == 0
    before = connection.bookmark()

    for arguments, message in [
        (["load", tmp_path / "missing.ttl"], "missing.ttl: no such file"),
        (["load", broken], "broken.dl:2: syntax error"),
        (["cluster", "persn"], "Did you mean person?"),
        (["load", good, "--uri", store.start().uri, "--password", "wrong"], "password"),
        (["cluster", "person", "--uri", f"bolt://127.0.0.1:{closed_port}"], "Cannot reach Neo4j"),
        (["schema", "--uri", f"neo4j://127.0.0.1:{closed_port}"], "Cannot reach Neo4j"),
    ]:
        outcome = cli(*arguments)
        assert (outcome.exit_code, outcome.stdout) == (1, ""), arguments
        assert outcome.stderr.startswith("error: ") and "\nerror" not in outcome.stderr
        assert message in outcome.stderr
    assert connection.bookmark() == before
