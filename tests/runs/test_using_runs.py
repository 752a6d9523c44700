from typing import Any

import numpy as np
import pytest
from planted_runs import animals, assert_labels_are_queries, kind_of, leaf_of, linked

from kgcluster import KnowledgeGraph
from kgcluster.engine.matching import counterparts, shared_rows
from kgcluster.errors import InputError, UnknownNameError


def without(text: str, *entities: str) -> str:
    return "\n".join(
        line for line in text.splitlines() if not any(f"({e})" in line for e in entities)
    )


@pytest.mark.parametrize("method", ["hbam-profile", "ihrm"])
def test_assign_places_the_new_and_the_changed_and_leaves_the_rest(
    graph: KnowledgeGraph, method: str
) -> None:
    graph.load_text(animals(), name="zoo")
    fitted = graph.cluster("animal", method=method)
    assert graph.assign().placed == ()
    chimera = "animal(odd). beak(odd). fins(odd). purrs(odd). animal(ghost).\n"
    turned = "\nanimal(cat1). gills(cat1). fins(cat1). scales(cat1).\n"
    gone = leaf_of(fitted, "bird0").medoid.id
    graph.load_text(
        without(animals(), gone, "cat1") + turned + chimera + animals(2, first=50), name="zoo"
    )
    assert "8 new, 1 changed, 1 gone" in graph.show().changes
    with pytest.raises(UnknownNameError, match="assign"):
        graph.why("fish50")
    preview = graph.assign(write=False)
    assert graph.show(check=False) == fitted

    assignment = graph.assign()

    assert assignment.placed == preview.placed
    assert assignment.removed == (gone,)
    placed = {placing.entity: placing for placing in assignment.placed}
    assert [entity for entity, placing in placed.items() if placing.fits_nowhere] == ["odd"]
    assert placed["ghost"].cluster is None
    assert (placed["cat1"].before, placed["cat1"].cluster) == (
        leaf_of(fitted, "cat0").id,
        leaf_of(fitted, "fish0").id,
    )
    for entity in ("bird50", "cat51", "fish50"):
        assert placed[entity].cluster == leaf_of(fitted, kind_of(entity) + "0").id
        assert graph.why(entity).cluster.id == placed[entity].cluster
    run = graph.show()
    assert run.changes is None
    assert all(leaf.medoid.id in leaf.members.ids for leaf in run.leaves)
    assert all(linked(graph.connection)[leaf.id] == set(leaf.members.ids) for leaf in run.leaves)
    assert_labels_are_queries(graph, run)


def test_show_sees_changes_that_no_stored_feature_does(graph: KnowledgeGraph) -> None:
    graph.load_text(animals(), name="zoo")
    graph.cluster("animal")
    graph.load_text("planet(mars).", name="unrelated")
    assert graph.show().changes is None
    graph.load_text("tame(cat1). tame(cat2). tame(bird3).", name="pets")
    assert "other facts" in graph.show().changes
    graph.unload("zoo")
    assert "have changed" in graph.show().changes


def test_why_cites_true_features_with_proofs_and_flags_exceptions(
    graph: KnowledgeGraph, cli: Any
) -> None:
    rule = "flier(X) :- feathers(X), not gills(X).\n"
    graph.load_text(animals() + rule + "animal(kiwi). beak(kiwi). wings(kiwi).", name="zoo")
    run = graph.cluster("animal", k=3)

    bird = leaf_of(run, "bird0")
    why = graph.why(bird.medoid.id)

    assert why.steps[-1].cluster.id == bird.id
    assert all(step.score > step.runner_up_score for step in why.steps)
    evidence = {item.feature: item for step in why.steps for item in step.evidence if item.present}
    assert evidence.keys() <= {"feathers", "beak", "wings", "nests", "flier"}
    assert [name for name, item in evidence.items() if item.proof] == ["flier"]
    assert f"feathers({bird.medoid.id})" in cli("why", bird.medoid.id).stdout
    covered = {node["id"] for (node,) in graph.connection.read(bird.label.cypher)}
    for entity in ("kiwi", "bird0"):
        assert graph.why(entity).exception == (entity not in covered)


def test_numbers_persist_and_diff_says_what_happened(graph: KnowledgeGraph, cli: Any) -> None:
    graph.load_text(animals(), name="zoo")
    two, three = graph.cluster("animal", k=2), graph.cluster("animal", k=3)
    ants = "".join(f"animal(ant{n}). digs(ant{n}). tiny(ant{n}). six(ant{n})." for n in range(45))
    turned = "\nanimal(cat1). gills(cat1). fins(cat1). scales(cat1).\n"
    graph.load_text(without(animals(), "cat1") + turned + ants, name="zoo")
    four = graph.cluster("animal", k=4)

    for entity in ("bird0", "cat0", "fish0"):
        assert leaf_of(four, entity).number == leaf_of(three, entity).number
    assert leaf_of(four, "ant0").number > max(cluster.number for cluster in three.clusters)
    assert sorted(c.kind for c in graph.diff(two.name, three.name).changes) == ["kept", "split"]
    assert sorted(c.kind for c in graph.diff(three.name, two.name).changes) == ["kept", "merged"]
    diff = cli("diff", three.name, "--json").json
    assert sorted(change["kind"] for change in diff["changes"]) == ["appeared", *["kept"] * 3]
    assert [(move["entity"], move["after"]) for move in diff["moved"]] == [
        ("cat1", leaf_of(four, "fish0").id)
    ]
    assert (diff["added"]["count"], diff["removed"]["count"]) == (45, 0)
    assert "vanished" in cli("diff", four.name, three.name).stdout


def test_counterparts_are_one_to_one_and_prefer_the_closest() -> None:
    before, after = np.array([1] * 10 + [2] * 10), np.array([4] * 9 + [3] + [1] * 10)

    shared = shared_rows(before, 3, after, 5)

    assert counterparts(np.array([-1, 0, 0]), np.array([-1, 0, 0, 2, 2]), shared).tolist() == [
        0,
        2,
        1,
        -1,
        -1,
    ]


def test_an_adopted_label_is_a_class_until_it_is_unloaded(graph: KnowledgeGraph, cli: Any) -> None:
    known = "".join(f"feline(cat{n})." for n in range(1, 20)) + "feline(fish3)."
    graph.load_text(animals() + known, name="zoo")
    cats = leaf_of(graph.cluster("animal", exclude=["feline"]), "cat0")

    adoption = graph.adopt(cats.id, "moggy")

    assert sorted(row["X"] for row in graph.query("moggy(X)")) == cats.members.ids
    feline = next(match for match in adoption.near_matches if match.class_name == "feline")
    assert [e.id for e in (*feline.only_in_cluster, *feline.only_in_class)] == ["cat0", "fish3"]
    assert "moggy" in {feature.name for feature in graph.features("animal").features}
    for taken in ("moggy", "feline"):
        with pytest.raises(InputError, match="is a class already"):
            graph.adopt(cats.number, taken)
    inner = graph.adopt(graph.cluster(cats.id, k=2).leaves[0].id, "tabby")
    with pytest.raises(InputError, match="adopted:tabby reads a cluster"):
        graph.drop("animal-1")
    graph.unload(inner.source)
    graph.drop("animal-1")
    assert graph.cluster("moggy").heading.entities == 20
    assert cli("unload", adoption.source).exit_code == 0
    with pytest.raises(InputError):
        graph.query("moggy(X)")


def test_a_run_and_its_adopted_label_keep_their_hierarchy_and_entities(
    graph: KnowledgeGraph,
) -> None:
    places = "".join(f"inside(t{n}, c{n % 2}). person(p{n}). born(p{n}, t{n})." for n in range(24))
    graph.load_text(places + "inside(c0, world). inside(c1, world).", name="people")
    listed = [f"p{n}" for n in range(20)]
    run = graph.cluster("person", k=2, hierarchies=["inside"], entities=listed)
    assert graph.show().changes is None

    graph.adopt(leaf_of(run, "p0").id, "native")

    assert {row["X"] for row in graph.query("native(X)")} == set(listed[::2])
