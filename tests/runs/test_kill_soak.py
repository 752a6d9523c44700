"""Commands that are killed at seeded points. KGCLUSTER_SOAK=200 runs that many rounds.

The client is killed or interrupted as it starts one of its transactions, or a moment later. In
longer soaks, one round in eleven kills the server instead.
"""

import contextlib
import multiprocessing
import os
import random
import signal
import threading
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import psutil
import pytest
from planted_runs import animals, linked

from kgcluster import KnowledgeGraph
from kgcluster.errors import GraphStateError, KGClusterError, UnknownNameError
from kgcluster.graph.connection import Connection
from kgcluster.server import LocalStore

ROUNDS = int(os.environ.get("KGCLUSTER_SOAK", "6"))
ZOO = animals(10) + "".join(f"eats(cat{n}, bird{n}). eats(bird{n}, fish{n})." for n in range(10))
RULES = """
hunter(X) :- eats(X, _).
feeds(Y, X) :- eats(X, Y).
feeds(Z, X) :- eats(X, Y), feeds(Z, Y), animal(X).
"""
MORE = animals(4, first=10) + "eats(cat10, fish0). tame(cat0)."

# Each starts from the graph that the one before leaves, and the last leaves what the first needs.
COMMANDS: dict[str, Callable[[KnowledgeGraph], Any]] = {
    "cluster": lambda graph: graph.runs() or graph.cluster("animal", k=3, name="run"),
    "load": lambda graph: graph.load_text(MORE, name="more"),
    "reason": lambda graph: graph.reason(),
    "assign": lambda graph: graph.assign("run"),
    "drop": lambda graph: graph.drop("run"),
    "unload": lambda graph: graph.unload("more"),
}


class State(NamedTuple):
    """What a graph holds, apart from ids, tokens and times."""

    nodes: Counter[str]
    links: Counter[str]
    runs: list[Any]


def state_of(graph: KnowledgeGraph) -> State:
    read = graph.connection.read
    nodes = read("MATCH (n) RETURN labels(n), coalesce(n.id, n.name), n.size")
    links = read(
        "MATCH (a)-[r]->(b) RETURN coalesce(a.id, a.name), type(r), coalesce(b.id, b.name), r.score"
    )
    return State(
        Counter(repr([sorted(labels), *rest]) for labels, *rest in nodes),
        Counter(repr(list(link)) for link in links),
        runs_of(graph),
    )


def runs_of(graph: KnowledgeGraph) -> list[Any]:
    return [graph.show(run.name, check=False).clusters for run in graph.runs()]


def answer(graph: KnowledgeGraph) -> list[str]:
    return sorted(map(repr, graph.query("animal(X), (feeds(X, Y); eats(X, Y); Y = X)")))


@contextlib.contextmanager
def before_each_write(act: Callable[[], None]) -> Any:
    def watched(send: Any) -> Any:
        return lambda *arguments, **named: (act(), send(*arguments, **named))[1]

    with pytest.MonkeyPatch.context() as patch:
        for name in ("transaction", "write_in_parts"):
            patch.setattr(Connection, name, watched(getattr(Connection, name)))
        yield


def doomed(
    store: str, command: str, writes: int, delay: float, victim: int | None, sign: int
) -> None:
    """Run a command, and send the signal `delay` seconds after it starts its nth write."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    remaining = iter(range(writes, -(10**9), -1))
    strike = threading.Timer(delay, os.kill, [victim or os.getpid(), sign])

    def count_down() -> None:
        if next(remaining) == 0:
            strike.start()
            if not delay:
                strike.join()

    with contextlib.suppress(KeyboardInterrupt, KGClusterError):
        with before_each_write(count_down), KnowledgeGraph(store=store) as graph:
            COMMANDS[command](graph)
        if strike.is_alive():
            strike.join()


def test_no_kill_leaves_half_a_change_and_repeating_the_command_completes_it(
    graph: KnowledgeGraph, store: LocalStore
) -> None:
    graph.load_text(ZOO + RULES, name="zoo")
    graph.connection.write("CREATE (:Mine {name: 'a'})-[:KNOWS]->(:Mine {name: 'b'})")
    undisturbed, writes, answers = {}, Counter[str](), {}
    for command, run in COMMANDS.items():
        with before_each_write(lambda: writes.update([command])):  # noqa: B023
            run(graph)
        undisturbed[command] = state_of(graph)
        if command != "load":  # asking would leave `reason` nothing to do
            answers[command] = answer(graph)
    answers["load"] = answers["reason"]
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["kgcluster.api", "kgcluster.workflows.runs.making", __name__])
    rng, order = random.Random(0), list(COMMANDS)

    for number in range(ROUNDS):
        command, previous = order[number % len(order)], order[number % len(order) - 1]
        server = psutil.Process(store.status().pid) if number % 11 == 10 else None
        sign = signal.SIGKILL if server or rng.random() < 0.6 else signal.SIGINT
        point = rng.randrange(writes[command]), rng.choice([0, rng.uniform(0, 0.05)])
        story = f"round {number}: {command}, {sign.name} at {point}, server {bool(server)}"
        child = processes.Process(
            target=doomed, args=(store.name, command, *point, server and server.pid, sign)
        )
        child.start()
        child.join()
        assert child.exitcode in (0, -sign), story
        graph.close()  # the next call starts the server again if need be

        before, after, left = undisturbed[previous], undisturbed[command], state_of(graph)
        assert left.runs in (before.runs, after.runs), story
        shown = {c.id: set(c.members.ids) for run in left.runs for c in run if c.members}
        stored = linked(graph.connection)
        assert shown.items() <= stored.items() and bool(shown) == bool(stored), story
        lasting = before.links & after.links
        assert all(link in left.links for link in lasting if "'eats'" in link or "KNOWS" in link), (
            story
        )
        if command != "load":
            with contextlib.suppress(GraphStateError):  # refusing is right while a load is open
                assert answer(graph) in (answers[previous], answers[command]), story
        else:
            with contextlib.suppress(GraphStateError):
                assert len(graph.query("animal(X)")) in (30, 42), story
        with contextlib.suppress(UnknownNameError):  # it was complete
            COMMANDS[command](graph)
        if command != "load":
            assert answer(graph) == answers[command], story
        assert visible(state_of(graph)) == visible(after), story


def visible(state: State) -> State:
    """Without derived facts: when they are brought up to date shows only in the answers."""
    nodes, links = (
        Counter(
            {key: n for key, n in part.items() if "INFERRED" not in key and "KgDeriv" not in key}
        )
        for part in state[:2]
    )
    return State(nodes, links, state.runs)
