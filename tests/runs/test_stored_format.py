"""Graphs that earlier releases wrote must stay readable. Never rewrite a fixture.

A release that changes the format adds its own, by running this file on an empty store:
`python tests/runs/test_stored_format.py`.
"""

import base64
import gzip
import json
from pathlib import Path
from typing import Any

import pytest
from planted_runs import animals, assert_labels_are_queries, leaf_of

from kgcluster import KnowledgeGraph
from kgcluster.errors import GraphStateError
from kgcluster.graph.connection import Connection
from kgcluster.graph.model import FORMAT_VERSION

FIXTURES = Path(__file__).with_name("formats")
FACTS = animals(8) + "".join(
    f'eats(cat{n}, bird{n}). weight(cat{n}, {n + 2.5}). seen(fish{n}, pond, "May").'
    for n in range(8)
)


def write_fixture(graph: KnowledgeGraph) -> None:
    assert not graph.connection.read("MATCH (n) RETURN n LIMIT 1"), "the store must be empty"
    graph.load_text(FACTS, name="zoo")
    graph.load_text("hunter(X) :- eats(X, _). prey(Y, X) :- eats(X, Y), animal(X).", name="rules")
    for method in ("hbam", "ihrm", "hbam-profile"):
        run = graph.cluster("animal", method=method, name=method, k=None if method == "ihrm" else 3)
    graph.adopt(leaf_of(run, "fish0").id, "swimmer")
    dump = {
        "nodes": graph.connection.read("MATCH (n) RETURN id(n), labels(n), properties(n)"),
        "links": graph.connection.read(
            "MATCH (a)-[r]->(b) RETURN id(a), type(r), id(b), properties(r)"
        ),
    }
    text = json.dumps(dump, default=lambda data: {"base64": base64.b64encode(data).decode()})
    FIXTURES.mkdir(exist_ok=True)
    with gzip.open(FIXTURES / f"format-{FORMAT_VERSION}.json.gz", "xt") as file:
        file.write(text)


def restore(connection: Connection, path: Path) -> None:
    """With other node ids than it had, as after an export and an import."""

    def with_bytes(value: dict[str, Any]) -> Any:
        return base64.b64decode(value["base64"]) if "base64" in value else value

    dump = json.loads(gzip.decompress(path.read_bytes()), object_hook=with_bytes)
    created = connection.write(
        "UNWIND $nodes AS row CREATE (n:$(row[1])) SET n = row[2] RETURN row[0], id(n)",
        nodes=dump["nodes"][::-1],
    )
    new = dict(map(tuple, created))
    connection.write(
        "UNWIND $links AS row MATCH (a) WHERE id(a) = row[0] MATCH (b) WHERE id(b) = row[2] "
        "CREATE (a)-[r:$(row[1])]->(b) SET r = row[3]",
        links=[[new[a], kind, new[b], values] for a, kind, b, values in dump["links"]],
    )


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_graph_in_each_format_so_far_can_be_used(graph: KnowledgeGraph, version: int) -> None:
    restore(graph.connection, FIXTURES / f"format-{version}.json.gz")

    assert [len(graph.query(goal)) for goal in ("hunter(X)", "swimmer(X)", "seen(X, Y, Z)")] == [
        8
    ] * 3
    assert [run.name for run in graph.runs()] == ["hbam", "ihrm", "hbam-profile"]
    assert_labels_are_queries(graph, graph.show(check=False))
    graph.load_text("animal(carp). gills(carp). fins(carp). scales(carp). swims(carp).", name="new")
    graph.reason()
    for name in ("hbam", "ihrm", "hbam-profile"):
        fishes = leaf_of(graph.show(name, check=False), "fish0").id
        assert graph.why("fish0", name).cluster.id == fishes
        assert [(p.entity, p.cluster) for p in graph.assign(name, write=False).placed] == [
            ("carp", fishes)
        ]
    graph.drop("ihrm")
    graph.unload("adopted:swimmer", "rules", "zoo")
    assert [row["X"] for row in graph.query("animal(X)")] == ["carp"]


def test_a_newer_format_is_refused(graph: KnowledgeGraph) -> None:
    graph.connection.write("CREATE (:KgMeta {name: 'kgcluster', format: $f})", f=FORMAT_VERSION + 1)

    for call in (graph.runs, graph.show, lambda: graph.cluster("animal"), lambda: graph.drop("a")):
        with pytest.raises(GraphStateError, match="newer kgcluster"):
            call()


if __name__ == "__main__":
    with KnowledgeGraph() as opened:
        write_fixture(opened)
