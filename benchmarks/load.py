"""Loading RDF, beside rdflib-neo4j and n10s. Each loader gets a freshly started server.

    python benchmarks/load.py [--triples 1000000] [--peers rdflib-neo4j n10s] [--heap 512m]

The input is generated from a seed, in the proportions of a university graph: about six triples an
entity, half of them links. Each result is counted in the server and must be the same graph size.
"""

import argparse
import io
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import neo4j
import psutil

from kgcluster import KnowledgeGraph
from kgcluster.logic.vocabulary import TYPE
from kgcluster.server import LocalStore, ServerOptions, jars

N10S = "org.neo4j:neosemantics:5.1.0.0"
VOCABULARY = "http://example.org/campus#"
URI_CONSTRAINT = "CREATE CONSTRAINT n10s_unique_uri FOR (r:Resource) REQUIRE r.uri IS UNIQUE"


def department(number: int, rng: random.Random) -> Iterator[str]:
    home = f"http://department{number}.university{number // 15}.example.org"

    def entity(kind: str, index: int, values: list[str], **links: list[str]) -> Iterator[str]:
        subject = f"<{home}/{kind}{index}>"
        yield f"{subject} <{TYPE.name}> <{VOCABULARY}{kind}> .\n"
        for key in values:
            text = f"{kind}{index}" if key == "name" else f"{key} {rng.randrange(10**9)}"
            yield f'{subject} <{VOCABULARY}{key}> "{text}" .\n'
        for relation, targets in links.items():
            yield from (f"{subject} <{VOCABULARY}{relation}> <{home}/{t}> .\n" for t in targets)

    def some(kind: str, total: int, most: int) -> list[str]:
        return [f"{kind}{index}" for index in rng.sample(range(total), rng.randint(1, most))]

    person, unit = ["name", "email", "telephone"], ["Department0"]
    yield from entity("Department", 0, ["name"])
    for index in range(110):
        yield from entity("Course", index, ["name"])
    for index in range(35):
        yield from entity("Professor", index, person, worksFor=unit, teaches=some("Course", 110, 4))
    for index in range(520):
        courses, advisor = some("Course", 110, 6), some("Professor", 35, 1)
        yield from entity("Student", index, person, memberOf=unit, takes=courses, advisor=advisor)
    for index in range(400):
        authors = some("Professor", 35, 1) + some("Student", 520, 2)
        yield from entity("Publication", index, ["name"], author=authors)


def write_triples(path: Path, triples: int, seed: int) -> int:
    """Returns how many of the triples are links."""
    rng = random.Random(seed)
    lines = list(islice((line for number in count() for line in department(number, rng)), triples))
    path.write_text("".join(lines), encoding="utf-8")
    return sum(line.endswith("> .\n") and TYPE.name not in line for line in lines)


def with_kgcluster(store: LocalStore, driver: neo4j.Driver, path: Path) -> None:
    with KnowledgeGraph(store=store.name) as graph:
        graph.load(path)


def with_rdflib_neo4j(store: LocalStore, driver: neo4j.Driver, path: Path) -> None:
    import rdflib
    from rdflib_neo4j import HANDLE_VOCAB_URI_STRATEGY, Neo4jStore, Neo4jStoreConfig

    driver.execute_query(URI_CONSTRAINT)
    config = Neo4jStoreConfig(
        handle_vocab_uri_strategy=HANDLE_VOCAB_URI_STRATEGY.IGNORE, batching=True
    )
    graph = rdflib.Graph(store=Neo4jStore(config=config, neo4j_driver=driver))
    graph.parse(path, format="nt")
    graph.close(commit_pending_transaction=True)


def with_n10s(store: LocalStore, driver: neo4j.Driver, path: Path) -> None:
    driver.execute_query(URI_CONSTRAINT)
    driver.execute_query("CALL n10s.graphconfig.init({handleVocabUris: 'IGNORE'})")
    driver.execute_query("CALL n10s.rdf.import.fetch($url, 'N-Triples')", url=path.as_uri())


Loader = Callable[[LocalStore, neo4j.Driver, Path], None]
PEERS: dict[str, Loader] = {"rdflib-neo4j": with_rdflib_neo4j, "n10s": with_n10s}


class Cost(NamedTuple):
    """`cpu` adds up the client and the server, and so depends less on what else runs."""

    seconds: float
    cpu: float


def measure(loader: Loader, folder: Path, triples: int, seed: int, heap: str) -> Cost:
    path = folder / "campus.nt"
    links = write_triples(path, triples, seed)
    plugins = [jars.download(N10S, folder / "jars")] if loader is with_n10s else []
    store = LocalStore(str(folder / "store"), ServerOptions(heap=heap, plugins=plugins))
    address = store.start()
    try:
        auth = address.username, address.password
        with neo4j.GraphDatabase.driver(address.uri, auth=auth, telemetry_disabled=True) as driver:
            driver.execute_query("RETURN 1")
            server = psutil.Process(store.status().pid)

            def now() -> Cost:
                return Cost(time.perf_counter(), time.process_time() + sum(server.cpu_times()[:2]))

            start = now()
            with redirect_stdout(io.StringIO()):  # rdflib-neo4j prints as it goes
                loader(store, driver, path)
            cost = Cost(*(after - before for before, after in zip(start, now(), strict=True)))
            found = driver.execute_query("MATCH ()-[r]->() RETURN count(r)").records[0][0]
        if found != links:
            raise SystemExit(f"{loader.__name__} wrote {found:,} links, not {links:,}")
        return cost
    finally:
        store.reset()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--triples", type=int, default=1_000_000)
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--heap", default="2g")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    runs = [("kgcluster", with_kgcluster, arguments.triples)]
    runs += [("kgcluster", with_kgcluster, arguments.triples // 10)]
    runs += [(peer, PEERS[peer], arguments.triples) for peer in arguments.peers]
    print(f"{'loader':<14}{'triples':>11}{'seconds':>9}{'CPU s':>8}  time, against the first row")
    first = None
    with tempfile.TemporaryDirectory() as folder:
        for name, loader, triples in runs:
            cost = measure(loader, Path(folder), triples, arguments.seed, arguments.heap)
            first = first or cost
            ratio = cost.seconds / first.seconds
            print(
                f"{name:<14}{triples:>11,}{cost.seconds:>9.1f}{cost.cpu:>8.1f}  {ratio:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
