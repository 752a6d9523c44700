import json
import random
from pathlib import Path
from typing import Any

import pytest
from planted_runs import (
    RULES,
    animals,
    assert_labels_are_queries,
    census,
    kind_of,
    leaf_of,
    linked,
    partition,
)

from kgcluster import KnowledgeGraph
from kgcluster.errors import InputError

METHODS = ["hbam-profile", "hbam", "ihrm", "hrm"]


@pytest.mark.parametrize("method", METHODS)
def test_a_run_finds_the_groups_and_is_stored_as_it_is_returned(
    graph: KnowledgeGraph, method: str
) -> None:
    graph.load_text(animals() + RULES + "animal(ghost).", name="zoo")

    run = graph.cluster("animal", method=method, k=None if method == "ihrm" else 3)

    assert sorted([*{kind_of(e) for e in group}] for group in partition(run)) == [
        ["bird"],
        ["cat"],
        ["fish"],
    ]
    assert run.nothing_known["animal"].ids == ["ghost"]
    assert_labels_are_queries(graph, run)
    members = {
        c.id: {e for leaf in run.leaves_under(c) for e in leaf.members.ids} for c in run.clusters
    }
    assert linked(graph.connection) == members | {"animal-1/unknown": {"ghost"}}
    assert graph.show() == run
    medoids = graph.connection.read("MATCH (c)-[:KG_MEDOID]->(e) RETURN c.id, e.id")
    assert {c: e for c, e in medoids} == {c.id: c.medoid.id for c in run.clusters}  # noqa: C416
    for leaf in run.leaves:
        assert graph.why(leaf.medoid.id).cluster.id == leaf.id


def test_the_command_line_from_cluster_to_drop(cli: Any, connection: Any, tmp_path: Path) -> None:
    (tmp_path / "zoo.dl").write_text(animals())
    cli("load", tmp_path / "zoo.dl")
    before = census(connection)

    tree = cli("cluster", "animal").stdout
    assert tree.startswith("run animal-1: 60 animal, 12 features, hbam-profile, 3 clusters\n├─ #1")
    assert cli("show").stdout == tree
    clusters = cli("show", "--json").json["clusters"]
    assert [("members" in c) for c in clusters] == [
        all(o["parent"] != c["id"] for o in clusters) for c in clusters
    ]
    assert {"text", "datalog", "cypher", "precision", "recall"} <= clusters[1]["label"].keys()
    assert clusters[1]["label"]["cypher"] in cli("show", "animal-1/1").stdout
    assert "no cluster animal-1/9" in cli("show", "animal-1/9").stderr
    coarse = cli("show", "--k", 2, "--json").json["clusters"]
    assert sorted(len(c["members"]) for c in coarse if "members" in c) == [20, 40]
    assert [run["run"] for run in cli("runs", "--json").json] == ["animal-1"]
    assert "Did you mean animal-1?" in cli("drop", "animal1").stderr
    assert cli("drop", "animal-1").exit_code == 0
    assert census(connection) == before


def test_refusals_write_nothing(cli: Any, connection: Any, tmp_path: Path) -> None:
    connection.write(
        "UNWIND range(1, 9) AS n CREATE (:Movie {id: n, kind: toString(n % 2)}), (:Bare)"
    )
    (tmp_path / "mine.json").write_text("[]")
    before = connection.bookmark()

    for arguments, words in [
        (["Moive"], "Did you mean Movie"),
        (["Bare"], "no entity has a feature"),
        (["Movie", "--where", "id(X, N), N > 99"], "nothing to cluster"),
        (["Movie", "--p", 2], "It belongs to hbam"),
        (["Movie", "--k", 0], "at least 1"),
        (["Movie", "--seed", -1], "seed"),
        (["Movie", "--name", "a/b"], "no slash"),
        (["Movie", "--output", tmp_path / "mine.json"], "exists"),
    ]:
        outcome = cli("cluster", *arguments)
        assert (outcome.exit_code, outcome.stdout) == (1, "")
        assert words in outcome.stderr
    saved = tmp_path / "run.json"
    run = cli("cluster", "Movie", "--k", 2, "--no-write", "--output", saved, "--json").json

    assert json.loads(saved.read_text()) == run
    assert sorted(c["members"] for c in run["clusters"][1:]) == [list("13579"), list("2468")]
    assert connection.bookmark() == before


def test_neither_file_order_nor_an_earlier_run_changes_the_result(graph: KnowledgeGraph) -> None:
    lines = animals().splitlines()
    graph.load_text("\n".join(lines), name="zoo")
    first, second = graph.cluster("animal", k=5, name="a"), graph.cluster("animal", k=5, name="b")
    with pytest.raises(InputError, match="already"):
        graph.cluster("animal", name="a")
    graph.clean()
    graph.load_text("\n".join(random.Random(1).sample(lines, len(lines))), name="zoo")

    assert graph.cluster("animal", k=5, name="a").clusters == first.clusters
    assert second.heading.features == first.heading.features
    assert [(c.number, c.members) for c in second.clusters] == [
        (c.number, c.members) for c in first.clusters
    ]


def test_a_label_includes_where_and_a_stored_cluster_is_a_class(graph: KnowledgeGraph) -> None:
    graph.load_text(animals(), name="zoo")

    narrowed = graph.cluster("animal", where="not gills(X)", k=2)
    inside = graph.cluster(leaf_of(narrowed, "cat0").id, k=2)

    assert {kind_of(row["entity"]) for row in narrowed.records()} == {"bird", "cat"}
    assert {kind_of(row["entity"]) for row in inside.records()} == {"cat"}
    assert_labels_are_queries(graph, narrowed)
    assert_labels_are_queries(graph, inside)


@pytest.mark.parametrize("columns", [2, 10])
def test_random_tables_have_no_structure(cli: Any, tmp_path: Path, columns: int) -> None:
    rng = random.Random(columns)
    cells = [lambda: f"{rng.random():.4f}", lambda: rng.choice("abcd")] * (columns // 2)
    rows = [",".join(cell() for cell in cells) for _ in range(300)]
    (tmp_path / "noise.csv").write_text("\n".join([",".join("stuvwxyzpq"[:columns]), *rows]))
    cli("load", tmp_path / "noise.csv", "--class", "Row")

    output = cli("cluster", "Row").stdout

    assert "1 cluster\n" in output
    assert "No structure" in output


def test_degenerate_data_ends_well_for_every_method(graph: KnowledgeGraph) -> None:
    graph.load_text(
        'one(a). colour(a, "red"). bare(b1). bare(b2). none(X) :- one(X), bare(X).\n'
        + "".join(f'alike(c{n}). colour(c{n}, "red").' for n in range(6))
        + "few(d1). few(d2). few(d3). tall(d1). tall(d2). wide(d2). wide(d3).",
        name="odd",
    )
    for method in METHODS:
        options: Any = {"method": method, "write": False} | ({} if method == "ihrm" else {"k": 9})
        for class_name in ("none", "bare"):
            with pytest.raises(InputError, match="nothing to cluster"):
                graph.cluster(class_name, **options)
        assert partition(graph.cluster("alike", **options)) == {
            frozenset(f"c{n}" for n in range(6))
        }
        assert partition(graph.cluster("one", **options)) == {frozenset("a")}
        few = partition(graph.cluster("few", **options))
        assert sorted(entity for group in few for entity in group) == ["d1", "d2", "d3"]
        assert all(few)


def test_odd_text_stays_text(cli: Any, connection: Any) -> None:
    odd = ["[bold]`x`\\u0060'\"", "=1+1\x1b[31m\n</script>"]
    connection.write(
        "UNWIND range(0, 11) AS n CREATE (:`A b` {id: $odd[n % 2] + n, `k y`: $odd[n % 2]})",
        odd=odd,
    )

    outputs = [cli("cluster", "A b", "--k", 2, "--name", "[red]`r'").stdout]
    outputs += [
        cli("show", "[red]`r'/1").stdout,
        cli("why", odd[1] + "1").stdout,
        cli("runs").stdout,
    ]

    assert all("[red]`r'" in output and "\x1b" not in output for output in outputs)
    assert sorted(map(len, linked(connection).values())) == [6, 6, 12]
