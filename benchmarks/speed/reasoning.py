"""The reasoner beside owlrl, reasonable and clingo.

`reason` is timed right after `load`, on a freshly started server (cold) and again after the graph
was cleaned and loaded anew (warm). Peers are timed on triples that are already in memory.
"""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import Row, Settings, UnavailableError, fresh_graph, seconds, timed, versus

from kgcluster import KnowledgeGraph

QUERIES = Path(__file__).with_name("lubm_queries.txt").read_text().splitlines()
UNIVERSITY = re.compile(r"University\d+(?=\.edu)")
COUNT = "N = count { T, A : above(T, A) }"
CLOSURE = """
up(T, P) :- is_a(T, P).  up(T, P) :- part_of(T, P).
above(T, A) :- up(T, A).  above(T, A) :- up(T, P), above(P, A).
"""


def data_of(settings: Settings) -> Path:
    if settings.data is None:
        raise UnavailableError("--data")
    return settings.data


def lubm_files(data: Path) -> list[Path]:
    return [data / "lubm/univ-bench.owl", *sorted((data / "lubm/university0").glob("*.rdf"))]


def reason_after_load(graph: KnowledgeGraph, files: list[Path]) -> float:
    graph.clean()
    graph.load(*files)
    return timed(graph.reason)[0]


def in_memory(files: list[Path]):
    import rdflib

    triples = rdflib.Graph()
    for path in files:
        triples.parse(path, format="xml")
    return triples


def beside_owlrl(settings: Settings) -> Iterator[Row]:
    import owlrl

    files, ours = lubm_files(data_of(settings)), {}
    with fresh_graph() as graph:
        for server in ("cold", "warm"):
            reason = reason_after_load(graph, files)
            queries, _ = timed(lambda: [graph.query(goal) for goal in QUERIES])
            ours[f"`reason` on LUBM(1), {server}"] = reason
            ours[f"the same with its 14 queries, {server}"] = reason + queries
    triples = in_memory(files)
    theirs, _ = timed(lambda: owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(triples))
    yield from (versus(job, took, "owlrl", theirs) for job, took in ours.items())


def beside_reasonable(settings: Settings) -> Iterator[Row]:
    import reasonable

    ontology, *departments = lubm_files(data_of(settings))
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
        theirs, _ = timed(peer.reason)
    yield versus("`reason` on ten copies of LUBM, cold", cold, "reasonable", theirs)
    yield versus("the same, warm", warm, "reasonable", theirs)
    yield Row("one copy, warm", seconds(one), "", f"ten take {warm / one:.1f} times as long")


def beside_clingo(settings: Settings) -> Iterator[Row]:
    import clingo

    ontology = data_of(settings) / "yeast-go/go-basic.obo.gz"
    with fresh_graph() as graph:
        graph.load(ontology)
        graph.load_text(CLOSURE, name="closure")
        links = "".join(
            f'{name}("{row["T"]}", "{row["P"]}").\n'
            for name in ("is_a", "part_of")
            for row in graph.query(f"{name}(T, P)")
        )
        ours = [timed(lambda: graph.query(COUNT)[0]["N"]) for _ in range(2)]
    control = clingo.Control()
    theirs, _ = timed(lambda: (control.add("base", [], links + CLOSURE), control.ground()))
    pairs = sum(1 for _ in control.symbolic_atoms.by_signature("above", 2))
    jobs = f"count the {pairs:,} ancestor pairs of the Gene Ontology", "the same, again"
    for job, (took, counted) in zip(jobs, ours, strict=True):
        if counted != pairs:
            raise SystemExit(f"clingo finds {pairs:,} pairs, and kgcluster {counted:,}")
        yield versus(job, took, "clingo", theirs)
