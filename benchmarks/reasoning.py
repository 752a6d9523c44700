"""The reasoner beside owlrl, reasonable and clingo.

    python benchmarks/reasoning.py --data FOLDER [lubm] [copies] [closure]

`reason` is timed right after `load`, on a freshly started server (cold) and again after the graph
was cleaned and loaded anew (warm). Peers are timed on triples that are already in memory.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kgcluster import KnowledgeGraph
from kgcluster.server import LocalStore

QUERIES = Path(__file__).with_name("lubm_queries.txt").read_text().splitlines()
UNIVERSITY = re.compile(r"University\d+(?=\.edu)")
CLOSURE = """
up(T, P) :- is_a(T, P).  up(T, P) :- part_of(T, P).
above(T, A) :- up(T, A).  above(T, A) :- up(T, P), above(P, A).
"""


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextmanager
def fresh_graph() -> Iterator[KnowledgeGraph]:
    with tempfile.TemporaryDirectory() as folder:
        store = LocalStore(Path(folder) / "store")
        try:
            with KnowledgeGraph(store=store) as graph:
                yield graph
        finally:
            store.stop()


def lubm_files(data: Path) -> list[Path]:
    return [data / "lubm/univ-bench.owl", *sorted((data / "lubm/university0").glob("*.rdf"))]


def reason_after_load(graph: KnowledgeGraph, files: list[Path]) -> float:
    graph.clean()
    graph.load(*files)
    return timed(graph.reason)


def in_memory(files: list[Path]):
    import rdflib

    triples = rdflib.Graph()
    for path in files:
        triples.parse(path, format="xml")
    return triples


def lubm(data: Path) -> None:
    import owlrl

    files, ours = lubm_files(data), {}
    with fresh_graph() as graph:
        for server in ("cold", "warm"):
            reason = reason_after_load(graph, files)
            ours[server] = reason, reason + timed(lambda: [graph.query(goal) for goal in QUERIES])
    triples = in_memory(files)
    theirs = timed(lambda: owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(triples))
    print(f"LUBM(1), owlrl: {theirs:.1f} s")
    for server, (reason, total) in ours.items():
        print(f"LUBM(1), {server}: reason {reason:.2f} s ({theirs / reason:.0f} times as fast),")
        print(f"  with the 14 queries {total:.2f} s ({theirs / total:.0f} times)")


def copies(data: Path) -> None:
    import reasonable

    ontology, *departments = lubm_files(data)
    with tempfile.TemporaryDirectory() as folder:
        files = [ontology]
        for copy in range(10):
            for path in departments:
                files.append(Path(folder) / f"{copy}-{path.name}")
                files[-1].write_text(UNIVERSITY.sub(rf"\g<0>-{copy}", path.read_text()))
        with fresh_graph() as graph:
            cold = reason_after_load(graph, files)
            one = reason_after_load(graph, files[: 1 + len(departments)])
            students = len(graph.query("Student(X)"))
            warm = reason_after_load(graph, files)
            if len(graph.query("Student(X)")) != 10 * students or not students:
                raise SystemExit("ten copies do not have ten times the students of one")
        peer = reasonable.PyReasoner()
        peer.from_graph(in_memory(files))
        theirs = timed(peer.reason)
    print(f"Ten copies, reasonable: {theirs:.1f} s")
    print(f"Ten copies, cold: {cold:.1f} s ({theirs / cold:.1f} times as fast)")
    print(f"Ten copies, warm: {warm:.1f} s ({theirs / warm:.1f} times as fast),")
    print(f"  {warm / one:.1f} times the {one:.2f} s of one copy")


def closure(data: Path) -> None:
    import clingo

    with fresh_graph() as graph:
        graph.load(data / "yeast-go/go-basic.obo.gz")
        graph.load_text(CLOSURE, name="closure")
        links = "".join(
            f'{name}("{row["T"]}", "{row["P"]}").\n'
            for name in ("is_a", "part_of")
            for row in graph.query(f"{name}(T, P)")
        )
        counts = []
        first, again = (
            timed(lambda: counts.append(graph.query("N = count { T, A : above(T, A) }")[0]["N"]))
            for _ in range(2)
        )
    control = clingo.Control()
    theirs = timed(lambda: (control.add("base", [], links + CLOSURE), control.ground()))
    pairs = sum(1 for _ in control.symbolic_atoms.by_signature("above", 2))
    if counts != [pairs, pairs]:
        raise SystemExit(f"clingo finds {pairs:,} pairs, and kgcluster {counts}")
    print(f"GO, {pairs:,} pairs: clingo {theirs:.2f} s; ours {first:.2f} s, then {again:.2f} s")


def main() -> None:
    jobs = {job.__name__: job for job in (lubm, copies, closure)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(jobs))
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    for name in arguments.jobs or jobs:
        jobs[name](arguments.data)


if __name__ == "__main__":
    main()
