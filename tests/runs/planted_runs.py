"""Small knowledge bases with known groups, and ways to look at a graph without our own code."""

import random
from collections import Counter
from typing import Any

from kgcluster import KnowledgeGraph
from kgcluster.graph.connection import Connection

TRAITS = {
    "bird": ["feathers", "beak", "wings", "nests"],
    "fish": ["gills", "fins", "scales", "swims"],
    "cat": ["fur", "claws", "whiskers", "purrs"],
}
RULES = "flier(X) :- wings(X), feathers(X).\n"


def animals(each: int = 20, seed: int = 0, first: int = 0) -> str:
    """Each animal has most traits of its kind, and the kind in its name."""
    rng, lines = random.Random(seed), []
    for kind, traits in TRAITS.items():
        for number in range(first, first + each):
            lacking = rng.choice(traits[1:]) if rng.random() < 0.3 else None
            held = ["animal", *(trait for trait in traits if trait != lacking)]
            lines += (f"{trait}({kind}{number})." for trait in held)
    return "\n".join(lines) + "\n"


def kind_of(entity: str) -> str:
    return entity.rstrip("0123456789")


def partition(run: Any) -> set[frozenset[str]]:
    return {frozenset(leaf.members.ids) for leaf in run.leaves}


def leaf_of(run: Any, entity: str) -> Any:
    return next(leaf for leaf in run.leaves if entity in leaf.members.ids)


def linked(connection: Connection, key: str = "id") -> dict[str, set[str]]:
    """The members that each stored cluster has in the graph itself."""
    found = connection.read(
        "MATCH (c:KgCluster)<-[:KG_PART_OF*0..]-()<-[:KG_MEMBER_OF]-(e) "
        "RETURN c.id, collect(e[$key])",
        key=key,
    )
    assert all(len(members) == len(set(members)) for _, members in found)
    return {cluster: set(members) for cluster, members in found}


def census(connection: Connection) -> Counter[tuple[str, ...]]:
    """How many nodes there are of each set of labels, and links of each type."""
    nodes = connection.read("MATCH (n) RETURN labels(n)")
    links = connection.read("MATCH ()-[r]->() RETURN [type(r)]")
    return Counter(tuple(sorted(names)) for (names,) in nodes + links)


def assert_labels_are_queries(graph: KnowledgeGraph, run: Any) -> None:
    """Running a label's Cypher gives its precision and recall."""
    for cluster in run.clusters:
        members = {member for leaf in run.leaves_under(cluster) for member in leaf.members.ids}
        found = [node for (node,) in graph.connection.read(cluster.label.cypher)]
        hits = len(members & {node.get("_key", node["id"]) for node in found})
        assert hits / max(len(found), 1) == cluster.label.precision, cluster.label.text
        assert hits / max(len(members), 1) == cluster.label.recall, cluster.label.text
