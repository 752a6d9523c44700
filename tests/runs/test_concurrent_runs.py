"""Other writers at work while a run is made."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import pytest
from planted_runs import animals, linked

from kgcluster import KnowledgeGraph, progress
from kgcluster.errors import GraphStateError
from kgcluster.graph.connection import Connection


@contextmanager
def meanwhile(task: str, act: Callable[[], None]) -> Iterator[None]:
    """Act as another client would, just as a piece of work is announced."""

    @contextmanager
    def display(description: str, total: int | None) -> Iterator[progress.Advance]:
        if description == task:
            act()
        yield lambda steps: None

    token = progress.display.set(display)
    try:
        yield
    finally:
        progress.display.reset(token)


@pytest.mark.parametrize("key", ["id", "serial"], ids=["with ids", "without"])
def test_a_node_in_a_deleted_ones_place_gets_no_membership(
    graph: KnowledgeGraph, connection: Connection, key: str, caplog: pytest.LogCaptureFixture
) -> None:
    connection.write(
        f"UNWIND range(0, 19) AS n CREATE (:Part {{{key}: 'p' + n, kind: 'k' + n % 2}})"
    )

    def replace_nodes() -> None:
        # Just what a reused node id looks like; when Neo4j reuses one cannot be controlled.
        connection.write(f"MATCH (n:Part {{{key}: 'p0'}}) SET n = {{{key}: 'new', kind: 'k1'}}")
        connection.write(f"MATCH (n:Part {{{key}: 'p1'}}) SET n = {{}}, n:Stranger REMOVE n:Part")
        connection.write(f"MATCH (n:Part {{{key}: 'p2'}}) DELETE n")

    with meanwhile("Labelling clusters", replace_nodes):
        run = graph.cluster("Part", k=2)

    assert linked(connection, key)[run.roots[0].id] == {f"p{n}" for n in range(3, 20)}
    touched = connection.read("MATCH (n:Part|Stranger)--() RETURN count(DISTINCT n)")
    assert touched[0][0] == 17
    assert "3 of the entities were deleted or replaced" in caplog.text


def test_a_run_is_invisible_until_it_is_whole(graph: KnowledgeGraph, store: Any) -> None:
    graph.load_text(animals(), name="zoo")
    seen = []

    def look() -> None:
        with KnowledgeGraph(store=store.name) as other:
            seen.append((other.runs(), linked(other.connection)))

    with meanwhile("Storing memberships", look):
        graph.cluster("animal")
    with meanwhile("Removing old memberships", look):
        graph.drop("animal-1")

    assert seen == [([], {}), ([], {})]


def test_commands_at_once_all_succeed(graph: KnowledgeGraph, store: Any) -> None:
    graph.load_text(animals(), name="zoo")
    graph.cluster("animal", name="old")

    def command(act: Callable[[KnowledgeGraph], Any]) -> Any:
        with KnowledgeGraph(store=store.name) as own:
            return act(own)

    acts = [
        lambda own: own.cluster("animal"),
        lambda own: own.load_text(animals(5, first=20), name="more"),
        lambda own: own.cluster("animal"),
        lambda own: own.drop("old"),
    ]
    with ThreadPoolExecutor(len(acts)) as pool:
        first, _, second, _ = pool.map(command, acts)

    assert sorted(run.name for run in graph.runs()) == ["animal-1", "animal-2"]
    for run in (first, second):
        assert run.heading.entities in (60, 75)
        assert len(linked(graph.connection)[run.roots[0].id]) == run.heading.entities


def test_a_run_is_kept_if_the_draft_that_replaces_it_is_lost(
    graph: KnowledgeGraph, connection: Connection
) -> None:
    graph.load_text(animals(), name="zoo")
    run = graph.cluster("animal")
    graph.load_text(animals(1, first=20), name="more")

    def sweep() -> None:
        connection.write("MATCH (draft:KgDraft {slot: -1}) DETACH DELETE draft")

    with meanwhile("Storing memberships", sweep), pytest.raises(GraphStateError, match="Repeat"):
        graph.assign()

    assert graph.show(check=False) == run
    assert len(graph.assign().placed) == 3
